// One schedule's runs and edits, what changed from run to run, and a chart of its data over time.

import { conversationUrl, get, keepLooking, path } from "../lib/api.js";
import { button, empty, notice } from "../lib/controls.js";
import { h, redraw, set } from "../lib/dom.js";
import { moment, named, shown, t } from "../lib/words.js";
import { bar } from "../sidebar.js";
import { row, rows } from "./parts.js";

/**
 * @typedef {import("../lib/types.js").Schedule} Schedule
 * @typedef {import("../lib/types.js").Value} Value
 * @typedef {{title: string, added: number, removed: number, changed: number, addedRows: string[], removedRows: string[],
 *   cells: {row: string, column: string, before: Value, after: Value}[]}} Changes
 * @typedef {{number: number, at: number, kind: string, run: import("../lib/types.js").RunSummary | null, error: string | null,
 *   fields: string[], changes: Changes[] | null, matched: number | null, sent: string[]}} Entry
 */

const PAGE = 50;
const EXAMPLES = 5;

/** @param {AbortSignal} signal @param {string} id @param {(schedule: Schedule, withHistory: boolean) => HTMLElement} scheduleRow */
export async function historyPage(signal, id, scheduleRow) {
  const route = path`schedules/${id}`;
  const [top, trend, list] = [h("div"), h("div", "trend"), h("div", "form")];
  let pages = 1;
  const more = () => {
    pages += 1;
    return look();
  };
  async function look() {
    /** @type {[Schedule, Entry[]]} */
    const [schedule, entries] = await Promise.all([get(route), history(route, pages)]);
    redraw(top, schedule, () => [rows([scheduleRow(schedule, false)])]);
    const completed = entries.filter(({ run }) => run?.status === "completed");
    redraw(trend, completed[1] && completed[0].number, () => [completed[1] && chart(route, completed[0].number)]);
    redraw(list, entries, () => [
      rows(entries.map((entry) => entryRow(entry, schedule.timeZone))) || empty("clock", t("noHistory")),
      entries.length === pages * PAGE && button(t("more"), more, { kind: "quiet" }),
    ]);
    return schedule;
  }
  const { name } = await look();
  keepLooking(look, signal);
  return h("div", "page", bar(t("historyOf", { name })), h("div", "scroller", h("div", "sheet", top, trend, list)));
}

/** @param {string} route @param {number} pages */
async function history(route, pages) {
  /** @type {Entry[]} */
  const entries = [];
  for (let page = 0; page < pages && entries.length === page * PAGE; page++) {
    entries.push(...(await get(`${route}/history?limit=${PAGE}${page ? `&before=${entries.at(-1)?.number}` : ""}`)));
  }
  return entries;
}

/** Data without numbers has no chart. @param {string} route @param {number} newest */
function chart(route, newest) {
  const picture = h("img", { src: `api/v1/${route}/chart?newest=${newest}`, alt: t("trend"), onerror: () => picture.remove() });
  return picture;
}

/** @param {Entry} entry @param {string} zone */
function entryRow({ number, at, kind, run, error, fields, changes, matched, sent }, zone) {
  const edited = kind === "edit" && t("edited", { fields: fields.map((name) => named("edited", name)).join(", ") });
  const told = sent.length > 0 && t("notified", { by: sent.map((name) => named("edited", name)).join(", ") });
  const about = [edited, kind === "skipped" && t("skipped"), kind === "run" && !run && t("runDeleted"), matched !== null && t("matched", { count: matched }), told];
  const href = run && conversationUrl(run.sessionId);
  const item = row(moment(at, zone), about.filter(Boolean).join(" · "), run && h("a", { class: `badge ${run.status}`, href }, t(`status.${run.status}`)));
  set(item, { "data-key": number });
  item.append(...(changes ?? []).map(changeList), ...(error ? [notice("bad", error)] : []));
  return item;
}

/** @param {Changes} changes */
function changeList({ title, added, removed, changed, cells, addedRows, removedRows }) {
  const examples = [
    ...cells.map(({ row, column, before, after }) => ({ row, text: `${[row, column].filter(Boolean).join(", ")}: ${shown(before)} → ${shown(after)}` })),
    ...addedRows.map((text) => ({ row: Symbol(), text: `＋ ${text}` })),
    ...removedRows.map((text) => ({ row: Symbol(), text: `－ ${text}` })),
  ];
  const listed = examples.slice(0, EXAMPLES);
  const rest = added + removed + changed - new Set(listed.map(({ row }) => row)).size;
  const end = rest > 0 ? t("andMore", { count: rest }) : examples.length > EXAMPLES && "…";
  const head = added + removed + changed ? t("changeCounts", { title, changed, added, removed }) : t("noChange", { title });
  return h("div", "changes", h("p", {}, head), h("ul", {}, ...listed.map(({ text }) => h("li", {}, text)), end && h("li", {}, end)));
}
