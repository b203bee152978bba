// HTML tables and ARIA grids: their rows and cells, and the elements that together draw one.

import { lineage, parentOf } from "../../page/dom.js";
import { drawnChildren, drawnWithin } from "../../page/visible.js";
import { wordsOf } from "./values.js";

const TABLE = "table, [role=table], [role=grid], [role=treegrid]";
export const CELL = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";

/** Plain boxes that hold a table's rows, with how many cells a row has. @type {WeakMap<Element, number>} */
const bareBodies = new WeakMap();

/** @param {Element} element */
export function isTable(element) {
  return element.matches(TABLE);
}

/**
 * A table's own visible rows, in the order in which they are drawn.
 * @param {Element} table
 */
export function rowsOf(table) {
  const width = bareBodies.get(table);
  if (width) {
    // A row that has been opened is wrapped, together with its details.
    return drawnChildren(table).flatMap((row) =>
      drawnChildren(row).length === width ? [row] : drawnChildren(row),
    );
  }
  const rows = drawnWithin(table, (element) => element.matches("tr, [role=row]")).filter(
    // Some grids measure their columns with a row that has no height.
    (row) =>
      getComputedStyle(row).visibility !== "collapse" && !(row.ariaHidden && row.clientHeight < 2),
  );
  const place = (/** @type {Element} */ row) =>
    ({ thead: 0, tfoot: 2 })[row.parentElement?.localName ?? ""] ??
    Number(row.localName === "tr" || !row.querySelector("[role=columnheader]"));
  const index = (/** @type {Element} */ row) => Number(row.getAttribute("aria-rowindex"));
  const indexed = rows.every(index);
  return rows
    .map((row) => ({ row, place: place(row), index: indexed ? index(row) : 0 }))
    .sort((a, b) => a.place - b.place || a.index - b.index)
    .map(({ row }) => row);
}

/** @param {Element} row */
export function cellsOf(row) {
  const found = drawnWithin(row, (element) => element.matches(CELL) || isTable(element));
  const cells = found.filter((element) => !isTable(element));
  return cells.length ? cells : drawnChildren(row);
}

/** @param {Element} row */
export function isHeaderRow(row) {
  if (row.parentElement?.localName === "thead") return true;
  const cells = cellsOf(row);
  return cells.length > 0 && cells.every((cell) => cell.matches("th, [role=columnheader]"));
}

/**
 * The text of a table's header, by which it is known again; empty if it has none.
 * @param {Element} table
 */
export function headerOf(table) {
  const [first] = rowsOf(table);
  if (!first) return "";
  const cells = cellsOf(first).map(wordsOf);
  if (!isHeaderRow(first) && !cells.every((cell) => cell.bold)) return "";
  return cells.map((cell) => cell.text.replace(/[^\p{L}]/gu, "")).join("|");
}

/**
 * A table that only arranges other tables holds no data of its own.
 * @param {Element} table
 */
export function isLayout(table) {
  const rows = rowsOf(table);
  if (rows.length > 3 || rows.some((row) => isHeaderRow(row) && cellsOf(row).length > 1))
    return false;
  return drawnWithin(table, isTable).length > 0;
}

/**
 * The tables that make one with this one: its header or body, or its twin alongside.
 * @param {Element} table
 */
export function partsOf(table) {
  const body = bareBodyUnder(table);
  if (body) return [table, body];
  for (const ancestor of [...lineage(table)].slice(1, 6)) {
    const tables = drawnWithin(ancestor, isTable);
    const at = tables.indexOf(table);
    if (at < 0 || tables.length === 1) continue;
    const [before, after] = [tables[at - 1], tables[at + 1]];
    if (before && isHeaderOf(before, table)) return [before, table];
    if (after && isHeaderOf(table, after)) return [table, after];
    return tables.filter((other) => other === table || continues(table, other));
  }
  return [table];
}

/** Where a header table's rows are plain boxes that line up under it, what holds them. @param {Element} head */
function bareBodyUnder(head) {
  if (head instanceof HTMLTableElement && head.rows.length > 4) return null;
  const rows = rowsOf(head);
  if (!rows.length || rows.length > 4 || !rows.every(isHeaderRow)) return null;
  const lefts = (/** @type {Element[]} */ cells) =>
    cells.map((cell) => Math.round(cell.getBoundingClientRect().left));
  const edges = [...new Set(lefts(rows.flatMap(cellsOf)))].sort((a, b) => a - b);
  const linesUp = (/** @type {Element} */ row) => {
    const spare = edges.length - row.childElementCount; // A cell may stand above the scrollbar.
    if (row.childElementCount < 2 || (spare !== 0 && spare !== 1)) return false;
    return lefts(drawnChildren(row)).every((left, at) => Math.abs(left - edges[at]) < 3);
  };
  const below = [...lineage(head)]
    .slice(0, 3)
    .find((at) => at.nextElementSibling)?.nextElementSibling;
  const [row] = below && !isTable(below) ? drawnWithin(below, (e) => isTable(e) || linesUp(e)) : [];
  if (!row?.parentElement || isTable(row) || !linesUp(row)) return null;
  bareBodies.set(row.parentElement, row.childElementCount);
  return row.parentElement;
}

/** The header table of rows that are plain boxes. @param {Element} element A row, or a box round them. */
export function headerAbove(element) {
  for (const at of [...lineage(element)].slice(0, 7)) {
    const before = at.previousElementSibling;
    const tables = before ? (isTable(before) ? [before] : drawnWithin(before, isTable)) : [];
    const body = tables.length === 1 && bareBodyUnder(tables[0]);
    if (body && (body.contains(element) || element.contains(body))) return tables[0];
  }
  return null;
}

/**
 * The tables that draw the same rows as this one, over it or right beside it, as fixed columns are.
 * The one with the most columns comes first.
 * @param {Element} table
 */
export function layersOf(table) {
  for (const ancestor of [...lineage(table)].slice(1, 6)) {
    const others = drawnWithin(ancestor, isTable);
    const layers = others.filter((other) => other === table || sharesRows(table, other));
    const width = (/** @type {Element} */ layer) => cellsOf(rowsOf(layer).at(-1) ?? layer).length;
    if (layers.length > 1) return layers.sort((a, b) => width(b) - width(a));
  }
  return [table];
}

/** @param {Element} table @param {Element} other */
function sharesRows(table, other) {
  const [a, b] = [table.getBoundingClientRect(), other.getBoundingClientRect()];
  if (Math.abs(a.top - b.top) > 3 || a.left > b.right + 2 || b.left > a.right + 2) return false;
  const overlaid = a.left < b.right - 2 && b.left < a.right - 2;
  const titled = [table, other].some((each) => each.querySelector("caption"));
  if (!overlaid && (titled || (headerOf(table) && headerOf(table) === headerOf(other))))
    return false;
  const [own, others] = [rowsOf(table), rowsOf(other)];
  const foot = (/** @type {Element[]} */ rows) => rows.at(-1)?.getBoundingClientRect().top ?? NaN;
  return own.length === others.length && Math.abs(foot(own) - foot(others)) < 3 + own.length / 2;
}

/**
 * @param {Element} head
 * @param {Element} body
 */
function isHeaderOf(head, body) {
  const [top, rows] = [rowsOf(head), rowsOf(body)];
  if (!top.length || !rows.length || isHeaderRow(rows[0])) return false;
  if (!top.every(isHeaderRow) && (top.length > 1 || rows.length < 2)) return false;
  const width = (/** @type {Element} */ row) =>
    cellsOf(row).reduce((sum, cell) => sum + spanOf(cell, "col"), 0);
  // The header often has one more cell, which stands above the body's scroll bar.
  const spare = width(top[0]) - Math.max(...rows.slice(0, 5).map(width));
  const gap = boxOf(body).top - head.getBoundingClientRect().bottom;
  return (spare === 0 || (spare === 1 && top.every(isHeaderRow))) && gap < 30;
}

/** @param {Element} table */
function boxOf(table) {
  return (parentOf(table)?.scrollTop ? (parentOf(table) ?? table) : table).getBoundingClientRect();
}

/**
 * Side by side under one header, with nothing to tell them apart but where they start.
 * @param {Element} table
 * @param {Element} other
 */
function continues(table, other) {
  const [a, b] = [table.getBoundingClientRect(), other.getBoundingClientRect()];
  if (Math.abs(a.top - b.top) > 4 || !headerOf(table) || headerOf(table) !== headerOf(other)) {
    return false;
  }
  const start = (/** @type {Element} */ part) => {
    const [cell] = cellsOf(rowsOf(part).find((row) => !isHeaderRow(row)) ?? part);
    return cell ? wordsOf(cell).text : "";
  };
  const ownTitle = (/** @type {Element} */ part) =>
    part.querySelector("caption") ?? part.previousElementSibling?.closest("h2, h3, h4, h5, h6");
  return start(table) !== start(other) && !(ownTitle(table) && ownTitle(other));
}

/**
 * @param {Element} cell
 * @param {"row" | "col"} way
 */
export function spanOf(cell, way) {
  if (cell instanceof HTMLTableCellElement) return way === "row" ? cell.rowSpan : cell.colSpan;
  return Number.parseInt(cell.getAttribute(`aria-${way}span`) ?? "", 10) || 1;
}
