// Where a cell or a figure came from, with the text around it as it stood.

import { get, path } from "../lib/api.js";
import { dialog, facts, notice } from "../lib/controls.js";
import { fill, h, outLink } from "../lib/dom.js";
import { moment, shown, t } from "../lib/words.js";

/** @typedef {import("../lib/types.js").Cell} Cell */
/** @typedef {import("../run/feed.js").Feed} Feed */

const AROUND = 120;
const LINES_AROUND = 2;
const MOST_PLACES = 5000;
const LONGEST_LINE = 5000;
const NEIGHBOURS = 2;

/** Why a reader should not take the cell on trust, if there is a reason. @param {Cell} cell */
export function caution({ dataset, row, column }) {
  const [source, , verified] = dataset.receipts[row][column];
  const { kind } = dataset.sources[source];
  if (kind === "model" || kind === "user") return kind;
  return verified ? null : "unverified";
}

/** @param {Feed} feed @param {Cell[]} cells */
export function showReceipts(feed, cells) {
  dialog(t("whereFrom"), ...cells.map((cell) => receipt(feed, cell)));
}

/** A figure of an answer: its state, how it was calculated, and each cell or passage behind it.
 * @param {Feed} feed @param {import("../run/figures.js").Figure} figure */
export async function showFigure(feed, { text, state, reason, receipt: behind }) {
  const sections = await Promise.all([
    ...(behind?.cells ?? []).map(async ({ dataset: id, row, column }) => {
      const dataset = await feed.dataset(id);
      return row === null ? wholeColumn(dataset, column) : receipt(feed, { dataset, row, column });
    }),
    ...(behind?.passages ?? []).map((address) => passage(feed, address)),
  ]);
  const verdict = state === "confirmed" ? null : notice(state === "flagged" ? "warn" : "info", `${text}: ${reason}`);
  const result = behind?.formula && h("section", "receipt", h("small", "muted", behind.formula), h("strong", {}, behind.value));
  dialog(t("whereFrom"), verdict, result, ...sections);
}

/** @param {import("../lib/types.js").Dataset} dataset @param {number} column */
function wholeColumn({ title, columns, rows, sources }, column) {
  const [first] = sources;
  const origin = first && (first.kind === "query" ? t("source.query") : outLink(first.location, first.title || first.location));
  const what = t("wholeColumn", { title, name: columns[column].name, n: rows.length });
  return h("section", "receipt", h("small", "muted", what), facts([[t("source"), origin]]));
}

/** @param {Feed} feed @param {{snapshot: string, start: number, end: number}} address */
async function passage(feed, { snapshot, start, end }) {
  const { text, title, location, fetchedAt } = await get(feed.route + path`/snapshots/${snapshot}`);
  // The offsets count code points, which a string's own indexes do not.
  const points = [...text.slice(0, end * 2)];
  const [from, to] = [start, end].map((offset) => points.slice(0, offset).join("").length);
  const origin = h("span", {}, outLink(location, title || location), title && h("small", "address", location));
  const about = facts([
    [t("source"), origin],
    [t("fetched"), moment(fetchedAt)],
  ]);
  return h("section", "receipt", h("strong", {}, text.slice(from, to)), about, quote(h("blockquote", {}), text, from, to));
}

/** @param {Feed} feed @param {Cell} cell */
function receipt(feed, cell) {
  const { dataset, row, column } = cell;
  const [index, original] = dataset.receipts[row][column];
  const { kind, location, title, fetchedAt, snapshot, inputs } = dataset.sources[index];
  const { name, unit, note } = dataset.columns[column];
  const label = dataset.rows[row].find((value, n) => n !== column && typeof value === "string");
  const doubt = caution(cell);
  const excerpt = h("blockquote", { hidden: true });
  if (snapshot && original && !doubt) {
    get(feed.route + path`/snapshots/${snapshot}`).then(
      ({ text }) => {
        const at = placeOf(text, cell);
        if (at >= 0) quote(excerpt, text, at, at + original.length);
      },
      () => null,
    );
  }
  const isQuery = kind === "query";
  const origin = isQuery ? t("source.query") : outLink(location, title || location || t(`source.${kind}`));
  const inputTitles = inputs.map((id) => feed.run.datasets.find((each) => each.id === id)?.title ?? id);
  return h(
    "section",
    "receipt",
    h("small", "muted", [label, name].filter(Boolean).join(" · ")),
    h("strong", {}, shown(dataset.rows[row][column]) || "—", unit && h("small", {}, ` ${unit}`)),
    doubt && notice("warn", t(`caution.${doubt}`)),
    inItsRow(cell),
    facts([
      [t("source"), h("span", {}, origin, !isQuery && title && h("small", "address", location))],
      ["SQL", isQuery && h("code", {}, location)],
      [t("inputs"), inputTitles.join(", ")],
      [t("original"), !isQuery && original],
      [t("fetched"), moment(fetchedAt)],
      [t("remark"), note],
    ]),
    excerpt,
  );
}

/** The cell among its neighbours, under their headers. @param {Cell} cell */
function inItsRow({ dataset, row, column }) {
  const places = [...dataset.columns.keys()].filter((n) => n === 0 || Math.abs(n - column) <= NEIGHBOURS);
  /** @param {number} n */
  const value = (n) => h(n === column ? "mark" : "span", {}, shown(dataset.rows[row][n]).slice(0, 40) || "—");
  const headers = h("tr", {}, ...places.map((n) => h("th", { scope: "col" }, dataset.columns[n].name)));
  const values = h("tr", {}, ...places.map((n) => h("td", {}, value(n))));
  return places.length > 1 && h("div", { class: "cells", tabindex: 0 }, h("table", {}, headers, values));
}

/** Where the cell stands in its source's text, or -1 if that is not certain.
 * @param {string} text @param {Cell} cell */
function placeOf(text, { dataset, row, column }) {
  const texts = dataset.receipts[row].map(([, original]) => original);
  const original = texts[column];
  let best = { score: -1, line: -1, places: /** @type {number[]} */ ([]) };
  let at = text.indexOf(original);
  for (let n = 0; at >= 0 && n < MOST_PLACES; n++, at = text.indexOf(original, at + 1)) {
    const end = at + original.length;
    if (/[\d-]$|\d[.,]$/.test(text.slice(Math.max(0, at - 2), at)) || /^[.,]?\d/.test(text.slice(end, end + 2))) continue;
    const line = text.lastIndexOf("\n", at) + 1;
    const [near, own] = [text.slice(Math.max(0, at - AROUND), end + AROUND), lineAt(text, line)];
    const score = texts.reduce((sum, other) => sum + Number(near.includes(other)) + 2 * Number(own.includes(other)), 0);
    if (line === best.line) best.places.push(at);
    else if (score > best.score) best = { score, line, places: [at] };
  }
  if (best.places.length <= 1) return best.places[0] ?? -1;
  // Equal values in one row: the header's place says which is meant, or else their order does.
  const fields = fieldsOf(lineAt(text, best.line));
  const headers = text.slice(0, best.line).split("\n").map(fieldsOf);
  const { name } = dataset.columns[column];
  const under = headers.findLast((each) => each.length === fields.length && each.includes(name))?.indexOf(name);
  const fieldOf = (/** @type {number} */ place) => text.slice(best.line, place).split("|").length - 1;
  if (under !== undefined) return best.places.find((place) => fieldOf(place) === under) ?? -1;
  const whole = best.places.filter((place) => fields[fieldOf(place)] === original);
  const equal = [...texts.keys()].filter((n) => texts[n] === original);
  const isAsRead = dataset.sources.every(({ kind }) => kind !== "query");
  return whole.length === 1 ? whole[0] : isAsRead && equal.length === whole.length ? whole[equal.indexOf(column)] : -1;
}

/** @param {string} text @param {number} start */
const lineAt = (text, start) => text.slice(start, start + LONGEST_LINE).split("\n")[0];

/** @param {string} line */
const fieldsOf = (line) => line.split("|").map((field) => field.trim());

/** @param {HTMLElement} into @param {string} text @param {number} start @param {number} end */
function quote(into, text, start, end) {
  const before = text.slice(Math.max(0, start - AROUND), start).split("\n").slice(-LINES_AROUND - 1);
  const after = text.slice(end, end + AROUND).split("\n").slice(0, LINES_AROUND + 1);
  const marked = h("mark", {}, text.slice(start, end));
  fill(into, h("small", {}, t("asItStood")), before.join("\n"), marked, after.join("\n")).hidden = false;
  return into;
}
