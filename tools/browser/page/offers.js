// Which of the data behind a page is offered: a few lines, for what lies nearest to the screen.

import { contextOfFeed, currentFeeds } from "./feeds.js";
import { idOf } from "./registry.js";

/**
 * @typedef {import("./walk.js").Walk} Walk
 * @typedef {import("./feeds.js").Feed} Feed
 */

const MOST_OFFERS = 4;
const MOST_CHART_OFFERS = 8;
const MOST_UNRELATED = 2;
const MOST_NAMED_FIELDS = 12;

/** The values of a feed that are long enough not to turn up by chance. @param {Feed} feed */
export function tellingValues({ sample }) {
  const isTelling = (/** @type {string} */ value) =>
    value.length > (/[\u3400-\u9fff]/.test(value) ? 1 : 2) && !/^(true|false)$/.test(value);
  return new Set(sample.rows.flat().filter(isTelling).slice(0, 400));
}

/** From 0 to 2, by the share and the number of its values that are in sight. @param {Feed} feed @param {string} screen */
function nearness(feed, screen) {
  const values = [...tellingValues(feed)];
  const shown = values.filter((value) =>
    screen.includes(value.replace(/[\s,]/g, "").slice(0, 20)),
  ).length;
  return shown && shown / values.length + Math.min(shown, 20) / 20;
}

/** @param {Walk} walk */
export function offersFor(walk) {
  const feeds = currentFeeds(walk.charts);
  if (!feeds.length) return [];
  const isInSight = (/** @type {Feed} */ { element }) => !!element && walk.charts.has(element);
  const charts = feeds.filter(isInSight).slice(0, MOST_CHART_OFFERS);
  const texts = walk.pieces.map((piece) =>
    typeof piece === "object" && "text" in piece ? piece.text : "",
  );
  const screen = [...texts, ...charts.flatMap(({ sample }) => sample.rows.flat())]
    .join("\0")
    .replace(/[\s,]/g, "");
  const drawn = walk.marks.some((mark) => mark.kind === "surface");
  const route = location.pathname + location.hash;
  const ranked = feeds
    .filter((feed) => !isInSight(feed))
    .reverse()
    .map((feed) => {
      const near = nearness(feed, screen);
      // A canvas shows no text, so any figures may be the ones that it draws.
      const plotted = drawn && feed.sample.rows[0]?.some((value) => /^-?[\d.]+$/.test(value));
      const rank =
        near +
        Number(plotted || feed.kind === "chart") / 2 +
        Math.min(feed.version.records.length, 20) / 400;
      return { feed, near, rank, related: near > 0 || plotted || feed.kind === "chart" };
    })
    .filter(({ feed, near }) => near || feed.route === route || feed.kind === "chart")
    .filter(({ feed }) => feed.version.records.length > 1 || offered.has(feed))
    .sort((a, b) => b.rank - a.rank)
    .filter(({ related }, at) => related || at < MOST_UNRELATED)
    .slice(0, Math.max(MOST_OFFERS - charts.length, 1));
  return [...charts, ...ranked.map(({ feed }) => feed)].map((feed) => lineFor(feed, feeds));
}

/** Once offered, a feed stays on offer when a filter leaves it one record or none. */
const offered = new WeakSet();

/** @param {Feed} feed @param {Feed[]} all */
function lineFor(feed, all) {
  offered.add(feed);
  const { name, version, sample } = feed;
  const shared = all.some((other) => other.name === name && other.identity !== feed.identity);
  const title = [name, shared && version.path, contextOfFeed(feed)].filter(Boolean).join(" ");
  const fields = [
    ...sample.fields.slice(0, MOST_NAMED_FIELDS),
    ...(sample.fields[MOST_NAMED_FIELDS] ? ["…"] : []),
  ];
  const rows = String(version.records.length);
  const total = (version.total ?? 0) > version.records.length && { total: String(version.total) };
  const part = {
    id: idOf(feed),
    role: "data",
    label: `${title}: ${fields.join(", ")}`,
    state: { rows, ...total },
  };
  return { rank: 0, parts: [part] };
}
