// The few things below the window that the next step is likely to need.

import { isShown } from "./dom.js";
import { rowCount } from "./groups.js";
import { isField, nameOf } from "./names.js";
import { pagerAfter } from "./pagers.js";
import { textOf } from "./text.js";

/** @typedef {import("./walk.js").Mark} Mark */

const SENDERS = "button:not([type=button],[type=reset]),input[type=submit]";
const MOST_SENDERS = 3;
const MOST_TABLES = 6;
const MOST_TABLES_TRIED = 100;

/** @param {Element} element */
function isBelow(element) {
  return element.getBoundingClientRect().top >= innerHeight && isShown(element);
}

/** @param {Element} element @param {Partial<Mark>} rest @returns {Mark} */
function markBelow(element, rest) {
  const rect = element.getBoundingClientRect();
  const common = { element, face: element, rect, clip: rect, fixed: false, size: {}, label: "" };
  return { ...common, kind: "control", role: element.localName, ...rest };
}

/** The largest tables, in the page's order. */
function tablesBelow() {
  const tables = Array.prototype.slice
    .call(document.getElementsByTagName("table"), 0, MOST_TABLES_TRIED)
    .filter((table) => table.rows.length > 2 && !table.closest("nav,footer,[role=navigation]"))
    .filter((table) => isBelow(table) && rowCount(table));
  const largest = [...tables].sort((a, b) => b.rows.length - a.rows.length).slice(0, MOST_TABLES);
  return tables.filter((table) => largest.includes(table));
}

/** Pagers of the lists in sight, buttons that send the forms in sight, and tables. @param {Mark[]} marks */
export function marksBelow(marks) {
  const inSight = marks.filter((mark) => mark.role && mark.rect.top < innerHeight);
  const pagers = inSight
    .filter((mark) => mark.kind === "region" && mark.role !== "scrollable")
    .slice(0, 8)
    .flatMap((mark) => pagerAfter(mark.element) ?? []);
  const forms = new Set(
    inSight.flatMap(({ element }) => (isField(element) && element.closest("form")) || []),
  );
  const senders = [...forms].flatMap((form) =>
    [...form.querySelectorAll(SENDERS)].slice(-8).filter(isBelow).slice(0, MOST_SENDERS),
  );
  const controls = new Set([...pagers.filter(isBelow), ...senders]);
  return [
    ...[...controls].map((control) => markBelow(control, { label: nameOf(control) })),
    ...tablesBelow().map((table) =>
      markBelow(table, { kind: "region", size: { rows: String(rowCount(table)) } }),
    ),
  ];
}

/**
 * What a table's rows in sight do not tell, once its top has scrolled away.
 * @param {Element} table @param {number} top @returns {Record<string, string>}
 */
export function scrolledPast(table, top) {
  if (!(table instanceof HTMLTableElement)) return {};
  const { rows } = table;
  let [low, high] = [0, rows.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle].getBoundingClientRect().bottom <= top) low = middle + 1;
    else high = middle;
  }
  if (!low) return {};
  const headers = [...rows[0].cells].filter((cell) => table.tHead || cell.localName === "th");
  const columns = headers.map((cell) => textOf(cell, 30)).join(" | ");
  return { rows_above: String(low), ...(columns && { columns }) };
}
