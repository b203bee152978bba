// A job that does one sub-task for every row: its progress, its approval, and trying again.

import { button, facts } from "../lib/controls.js";
import { h, prose } from "../lib/dom.js";
import { t } from "../lib/words.js";

/** @typedef {import("../lib/types.js").RunEvent} RunEvent */

/** The sub-task of one row has the id of its job, a dash, and more. @param {string} [task] */
export function jobOf(task = "") {
  return task.split("-")[0];
}

/** The counts and the time left. @param {RunEvent} event */
export function rowsProgress(event) {
  const { total, done, failed, unknown } = event.data;
  const bar = h("progress", { max: total, value: done + failed + unknown, "aria-label": t("rowsProgress") });
  return [bar, h("span", {}, prose(event).textContent)];
}

/** What the one card for all remaining rows covers. @param {any} details @param {import("./timeline.js").Show} show */
export function rowsToApprove({ site, form, mapping, unplaced, columns, rows, count, dataset }, show) {
  /** @param {string} tag @param {string[]} cells */
  const line = (tag, cells) => h("tr", {}, ...cells.map((cell) => h(/** @type {"td"} */ (tag), {}, cell)));
  const table = h("table", {}, h("thead", {}, line("th", columns)), h("tbody", {}, ...rows.map((/** @type {string[]} */ row) => line("td", row))));
  const placed = Object.entries(mapping).map(([field, from]) => `${from.join(" + ")} → ${field}`);
  return [
    h("p", {}, t("approveRows", { count })),
    facts([[t("site"), site], [t("target"), form], [t("columnsGo"), [...placed, ...unplaced].join("; ")]]),
    h("div", { class: "rows-to-approve", tabindex: 0, role: "region", "aria-label": t("rows", { count }) }, table),
    rows.length < count && h("p", {}, t("firstRowsShown", { shown: rows.length, count })),
    h("p", {}, button(t("seeWholeTable"), () => show("data", dataset), { kind: "quiet", icon: "table" })),
  ];
}

/** Offered if the run's last job has rows that failed. @param {import("./feed.js").Feed} feed */
export function retryButton(feed) {
  const { failed } = feed.events.findLast((event) => event.subType === "rows_progress")?.data ?? {};
  const retry = () => feed.dispatchEvent(new CustomEvent("followup", { detail: t("retryRowsMessage") }));
  return failed > 0 && button(t("retryRows"), retry, { kind: "quiet", icon: "reload" });
}
