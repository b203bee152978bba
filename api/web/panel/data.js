// A run's datasets. Every cell opens its receipt.

import { isActive, path } from "../lib/api.js";
import { button, empty, notice, reason } from "../lib/controls.js";
import { fill, h, redraw, set } from "../lib/dom.js";
import { shown, t } from "../lib/words.js";
import { caution, showReceipts } from "./receipt.js";

/** @typedef {import("../run/feed.js").Feed} Feed */

const PAGE = 200;
/** @type {Record<string, [number, number]>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {Feed} feed @param {AbortSignal} signal @param {string} [chosen] */
export function dataTab(feed, signal, chosen) {
  const choice = h("select", { "aria-label": t("tab.data") });
  const links = h("span", "tools");
  const top = h("div", "toolbar", choice, h("small", "muted", t("clickACell")), links);
  const view = h("div", "preview");
  let holder = h("div", "grid");
  const update = () => {
    const { datasets } = feed.run;
    const id = (datasets.find((each) => each.id === chosen) ?? datasets.at(-1))?.id;
    top.hidden = !id;
    redraw(choice, datasets, () =>
      datasets.map((each) => h("option", { value: each.id }, `${each.title || each.id} · ${t("rows", { count: each.rowCount })}`)),
    );
    choice.value = id ?? "";
    redraw(links, id, () =>
      Object.entries({ xlsx: "Excel", csv: "CSV" }).map(([format, name]) =>
        h("a", { class: "button quiet", href: path`api/v1/runs/${feed.run.id}/datasets/${id ?? ""}/export?format=${format}` }, name)),
    );
    // A job's rows grow while it runs. A long table is drawn again only once it has grown by a tenth.
    const count = datasets.find((each) => each.id === id)?.rowCount ?? 0;
    const growth = count < PAGE ? count : Math.round(Math.log(count) / Math.log(1.1)) + PAGE;
    redraw(view, [id, growth, isActive(feed.run.status) || !id?.endsWith("-rows")], () => {
      if (!id) return [empty("table", t("noData"))];
      if (holder.dataset.id !== id) holder = h("div", { class: "grid", "data-id": id });
      const target = holder;
      feed.dataset(id).then(
        (dataset) => fill(target, ...grid(feed, dataset)),
        (error) => fill(target, empty("warning", reason(error))),
      );
      return [holder];
    });
  };
  choice.addEventListener("change", () => {
    chosen = choice.value;
    update();
  });
  feed.watch(update, signal);
  return h("div", "tab", top, view);
}

/** @param {Feed} feed @param {import("../lib/types.js").Dataset} dataset */
function grid(feed, dataset) {
  const { columns, rows, notes, complete } = dataset;
  const body = h("tbody");
  /** @param {number} row @param {number} column */
  const cell = (row, column) => {
    const at = { dataset, row, column };
    // The table is one stop for Tab, and arrow keys move within it.
    const attributes = { type: "button", tabindex: row + column ? -1 : 0, onclick: () => showReceipts(feed, [at]) };
    const kind = `${columns[column].type === "number" ? "numeric" : ""} ${caution(at) === "unverified" ? "doubtful" : ""}`;
    return h("td", kind, h("button", attributes, shown(rows[row][column]) || "—"));
  };
  const extend = () => {
    const start = body.rows.length;
    body.append(...rows.slice(start, start + PAGE).map((values, n) => h("tr", {}, ...values.map((_, c) => cell(start + n, c)))));
    more.hidden = body.rows.length === rows.length;
  };
  const more = button(t("more"), extend, { kind: "quiet" });
  extend();
  body.addEventListener("keydown", (event) => {
    const from = /** @type {HTMLElement} */ (event.target);
    const [move, td, tr] = [MOVES[event.key], from.closest("td"), from.closest("tr")];
    const to = move && td && tr && body.rows[tr.sectionRowIndex + move[0]]?.cells[td.cellIndex + move[1]]?.querySelector("button");
    if (!to) return;
    event.preventDefault();
    set(from, { tabindex: -1 });
    set(to, { tabindex: 0 });
    to.focus();
  });
  const heads = columns.map(({ name, type, unit }) => h("th", { class: type === "number" && "numeric", scope: "col" }, name, unit && h("small", {}, ` ${unit}`)));
  const remarks = notes.length > 0 && notice(complete ? "info" : "warn", notes.join(" "));
  return [remarks, h("table", {}, h("thead", {}, h("tr", {}, ...heads)), body), more];
}
