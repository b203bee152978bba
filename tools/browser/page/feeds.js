// The data behind a page: what it fetched, embeds or handed to a chart, as it stands now.

import { isCredential, withoutCredentials } from "./credentials.js";
import { askFor, tidy } from "./dom.js";
import { givenName, headingOf } from "./names.js";
import { flatten, listsIn, parseJson } from "./records.js";

/**
 * @typedef {import("./records.js").RecordList} RecordList
 * @typedef {import("./among/replies.js").Reply} Reply
 * @typedef {RecordList & {url: string}} Version
 */

export const CHARTS = "[_echarts_instance_],.js-plotly-plot,[data-highcharts-chart],canvas";
const MOST_FEEDS = 60;
const MOST_LISTS_OF_A_SOURCE = 12;
const MOST_KEPT_CHARACTERS = 16_000_000;
const LONGEST_SCRIPT = 4_000_000;
const MOST_CHARTS = 30;
const SAMPLE = 40;
const PAGING_TERM =
  /^(p|pn|page_?(no|num|number|index)?|current(_?page)?|offset|start|skip|cursor|after)=/i;
const CLOCK_TERM = /=(\d{10,13}|0\.\d{8,})$|^draw=/;

/** One list of records. It stays the same feed while filters and pages change what it holds. */
export class Feed {
  isConnected = true;
  /** The request's parameters. @type {string[]} */
  terms = [];
  turn = 0;
  route = "";
  /** Of the reply or script that it came from, which its other lists share. */
  source = { size: 0 };
  /** The pages that came since `collect` last looked; null unless it is following. @type {Version[] | null} */
  unread = null;
  /** @type {Element | null} */
  element = null;

  /** @param {"fetched" | "embedded" | "chart"} kind @param {string} name @param {Version} version */
  constructor(kind, name, version) {
    this.kind = kind;
    this.name = name;
    this.version = version;
    this.sample = sampleOf(version.records);
  }

  /** @param {Version} version */
  update(version) {
    const { fields } = this.sample;
    this.version = version;
    this.sample = sampleOf(version.records);
    if (!version.records.length) this.sample.fields = fields;
  }

  /** What names it from one day, filter or page to the next. */
  get identity() {
    const name = this.kind === "fetched" ? withoutIds(this.name) : this.name;
    return `${name} ${this.kind === "chart" ? "" : this.version.path}`.trim();
  }

  get beganLate() {
    return this.terms.some(
      (term) =>
        /^(p|pn|page|current)\w*=(?![01]$)|^(offset|start|skip)=(?![01]$)\d|^(cursor|after)=(?!null$|0$)./i.test(
          term,
        ) && PAGING_TERM.test(term),
    );
  }
}

/** Oldest first. @type {Set<Feed>} */
const feeds = new Set();
/** What each script or chart held when it was last read. @type {WeakMap<Element, string>} */
const lastRead = new WeakMap();

/** @param {import("./records.js").Fields[]} records */
function sampleOf(records) {
  const step = Math.ceil(records.length / SAMPLE);
  return flatten(records.filter((_, at) => at < SAMPLE / 2 || at % step === 0));
}

/** @param {string} path */
function withoutIds(path) {
  return path.replace(/(?<![a-z\d])([\da-f-]{16,}|\d+)(?![a-z\d])/gi, "*");
}

/** @param {Feed} feed */
function drop(feed) {
  feed.isConnected = false;
  feeds.delete(feed);
}

/** @param {RecordList[]} lists */
function largest(lists) {
  const filled = lists.filter(({ records }) => records.length);
  return filled
    .sort((a, b) => b.records.length - a.records.length)
    .slice(0, MOST_LISTS_OF_A_SOURCE);
}

/** @param {Reply} reply */
function termsOf({ url, sent }) {
  const pairs = [...sent.matchAll(/"([^"]+)"\s*:\s*(?:"([^"]*)"|([\w.-]+))/g)];
  const body = pairs.length
    ? pairs.map(([, key, text, bare]) => `${key}=${text ?? bare}`)
    : sent.split("&");
  const { pathname, search } = new URL(withoutCredentials(url));
  const page = /\bpage[-/_]?(\d+)/.exec(pathname);
  const terms = [page ? `page=${page[1]}` : pathname, ...search.slice(1).split("&"), ...body];
  return terms.filter((term) => term && !CLOCK_TERM.test(term));
}

/** How far apart two requests are. Another page, or one more letter typed, is no distance. @param {string[]} a @param {string[]} b */
function distance(a, b) {
  const lone = (/** @type {string[]} */ own, /** @type {string[]} */ other) =>
    own.filter((term) => {
      const typed = (/** @type {string} */ each) =>
        /\D$/.test(term + each) && (each.startsWith(term) || term.startsWith(each));
      return !PAGING_TERM.test(term) && !other.includes(term) && !other.some(typed);
    });
  return lone(a, b).length + lone(b, a).length;
}

/** A reply replaces the like of it, unless one action asked for both, as a dashboard's panels do. @param {Reply} reply */
function takeIn(reply) {
  if (!/^https?:/.test(reply.url)) return;
  const url = withoutCredentials(reply.url);
  const [name, terms] = [new URL(url).pathname, termsOf(reply)];
  const lists = listsIn(parseJson(reply.text));
  const kin = [...feeds]
    .filter((feed) => feed.kind === "fetched" && withoutIds(feed.name) === withoutIds(name))
    .filter((feed) => feed.turn !== reply.turn || !distance(feed.terms, terms))
    .sort((a, b) => distance(a.terms, terms) - distance(b.terms, terms));
  const filled = largest(lists);
  // A search that finds nothing often answers without its list. So does one too long to keep.
  const vanished = kin
    .slice(0, filled.length || reply.sent ? 0 : 1)
    .map((feed) => ({ path: feed.version.path, records: [] }));
  const source = { size: reply.text.length };
  for (const list of [...filled, ...lists.filter(({ records }) => !records.length), ...vanished]) {
    const version = { ...list, url };
    const fresh = new Feed("fetched", name, version);
    const { fields } = fresh.sample;
    const fits = (/** @type {Feed} */ { version: { path }, sample, source: from }) =>
      from !== source &&
      path === list.path &&
      fields.filter((field) => sample.fields.includes(field)).length * 2 >= fields.length;
    const feed = kin.find(fits) ?? (fields.length ? fresh : null);
    if (!feed) continue;
    if (`${feed.terms}` !== `${terms}`) feed.unread?.push(version);
    if (feed !== fresh) feed.update(version);
    Object.assign(feed, { name, terms, source, turn: reply.turn, route: reply.route });
    feeds.delete(feed);
    feeds.add(feed);
  }
}

/** The lists of a script or a chart, which may have changed. @param {Element} element @param {Feed["kind"]} kind @param {string} name @param {RecordList[]} lists */
function replaceLists(element, kind, name, lists) {
  const earlier = [...feeds].filter((feed) => feed.element === element);
  const source = { size: lastRead.get(element)?.length ?? 0 };
  for (const list of largest(lists)) {
    const version = { ...list, url: withoutCredentials(location.href) };
    const known = earlier.find((feed) => feed.version.path === list.path);
    const feed = known ?? new Feed(kind, name, version);
    known?.update(version);
    known?.unread?.push(version);
    Object.assign(feed, { name, element, source, route: location.pathname + location.hash });
    if (feed.sample.fields.length) feeds.add(feed);
  }
  for (const feed of earlier) if (feed.source !== source) drop(feed);
}

/** @param {Element} element @param {string} text */
function hasChanged(element, text) {
  const changed = lastRead.get(element) !== text;
  lastRead.set(element, text);
  return changed && text.length <= LONGEST_SCRIPT;
}

function readScripts() {
  const scripts = [...document.scripts].filter((script) => !script.src);
  const linked = scripts.filter((script) => script.type === "application/ld+json");
  if (linked.length && hasChanged(linked[0], linked.map((script) => script.text).join())) {
    replaceLists(linked[0], "embedded", "JSON-LD", listsIn(byType(linked)));
  }
  for (const script of scripts) {
    const typed = script.type.includes("json");
    if (linked.includes(script) || /importmap|speculation/.test(script.type)) continue;
    if ((!typed && lastRead.has(script)) || !hasChanged(script, script.text)) continue;
    const assigned = typed
      ? null
      : /^\s*(?:window\.|(?:var|let|const) )([\w$]+)\s*=\s*(?=[[{])/.exec(script.text);
    const text = assigned
      ? script.text.slice(assigned[0].length).replace(/[\s;]{1,9}$/, "")
      : script.text;
    const name = assigned?.[1] ?? (script.id ? `#${script.id}` : "JSON script");
    if (typed || assigned) replaceLists(script, "embedded", name, listsIn(parseJson(text)));
  }
}

/** Each product of a page often has a script of its own. @param {HTMLScriptElement[]} scripts */
function byType(scripts) {
  const things = scripts
    .flatMap((script) => parseJson(script.text) ?? [])
    .flatMap((thing) => thing?.["@graph"] ?? thing ?? []);
  /** @type {Record<string, unknown[]>} */
  const groups = Object.create(null);
  for (const thing of things) {
    const type = `${thing?.["@type"] ?? "Thing"}`;
    groups[type] = [...(groups[type] ?? []), thing];
  }
  return Object.fromEntries(
    Object.entries(groups).map(([type, all]) => [type, all.length > 1 ? all : all[0]]),
  );
}

/** Series over one axis become columns; any others are listed one after another. @param {import("./among/charts.js").Chart} chart */
function recordsOfChart({ axis, series, table }) {
  const filled = series.filter(({ points }) => points.length);
  if (!filled.length) return largest(listsIn(table))[0]?.records ?? [];
  const across = axis || "x";
  const names = filled.map(
    ({ name }, at) => `${name || (filled.length > 1 ? `series ${at + 1}` : "value")}`,
  );
  const isPlain = (/** @type {typeof series[0]} */ { points }) =>
    points.every(
      (point) => "x" in point && Object.keys(point).every((key) => key === "x" || key === "y"),
    ) && new Set(points.map(({ x }) => `${x}`)).size === points.length;
  if (filled.every(isPlain) && new Set([across, ...names]).size > names.length) {
    /** @type {Map<string, import("./records.js").Fields>} */
    const rows = new Map();
    for (const [at, { points }] of filled.entries()) {
      for (const { x, y } of points)
        rows.set(`${x}`, Object.assign(rows.get(`${x}`) ?? { [across]: x }, { [names[at]]: y }));
    }
    return [...rows.values()];
  }
  return filled.flatMap(({ points }, at) =>
    points.map(({ x, ...rest }) => ({
      ...(filled.length > 1 && { series: names[at] }),
      [across]: x,
      ...rest,
    })),
  );
}

/** Whether the data of a chart is on offer. @param {Element} element */
export function readChart(element) {
  const [chart] = askFor("chart", element);
  if (chart && hasChanged(element, JSON.stringify(chart))) {
    const title =
      tidy(`${chart.title ?? ""}`.replace(/<[^>]*>/g, " ")) ||
      givenName(element) ||
      headingOf(element);
    const list = { path: `${chart.library} series`, records: recordsOfChart(chart) };
    replaceLists(element, "chart", `${title} chart`.trim(), [list]);
  }
  return !!chart && [...feeds].some((feed) => feed.element === element);
}

/** Brings the feeds up to date, and returns them, oldest first. @param {Set<Element>} [known] Charts that have just been read. */
export function currentFeeds(known) {
  for (const reply of askFor("replies")) takeIn(reply);
  readScripts();
  const charts = [...document.querySelectorAll(CHARTS)].filter((element) =>
    element.checkVisibility(),
  );
  for (const element of charts.slice(0, MOST_CHARTS)) if (!known?.has(element)) readChart(element);
  const isGone = (/** @type {Feed} */ { element, kind }) =>
    element && (!element.isConnected || (kind === "chart" && !element.checkVisibility()));
  const sources = new Set();
  let [size, count] = [0, 0];
  for (const feed of [...feeds].reverse()) {
    if (!sources.has(feed.source)) size += feed.source.size;
    sources.add(feed.source);
    if (isGone(feed) && feed.element) lastRead.delete(feed.element);
    if (isGone(feed) || size > MOST_KEPT_CHARACTERS || ++count > MOST_FEEDS) drop(feed);
  }
  return [...feeds];
}

/** What tells a feed from others of its identity; "" if there are none. @param {Feed} feed */
export function contextOfFeed(feed) {
  const twins = [...feeds].filter((other) => other !== feed && other.identity === feed.identity);
  if (!twins.length) return "";
  const isOwn = (/** @type {string} */ term) => !twins.every((twin) => twin.terms.includes(term));
  const terms = feed.terms.filter(
    (term) => isOwn(term) && !PAGING_TERM.test(term) && !isCredential(term.split("=")[0], term),
  );
  return (terms.length ? terms : feed.sample.fields).slice(0, 3).join(" ");
}
