// A grid's rows, each put together from the elements that draw it.

import { nearest, oneLine } from "../../page/dom.js";
import { drawnWithin } from "../../page/visible.js";
import { readCell } from "./cells.js";
import { isAdvert } from "./likeness.js";
import { CELL, cellsOf, isHeaderRow, isTable, layersOf, partsOf, rowsOf } from "./tables.js";
import { wordsOf } from "./values.js";

/**
 * @typedef {object} Line One row of a grid.
 * @property {Element} row
 * @property {Element[]} cells
 * @property {boolean} pinned It stays in place while the others scroll.
 */

const WHOLE_WIDTH = 1000;
const OPENED = /(^|[-_\s])(expand(ed)?|details?|child)([-_\s]|$)/;
const FOLD_SAMPLE = 3;

/** @param {Element} table @returns {Line[]} */
export function linesIn(table) {
  const parts = partsOf(table);
  const folded = foldedColumns(parts);
  const lines = parts.flatMap((part) => {
    const layers = layersOf(part).filter((layer) => layer !== part && !parts.includes(layer));
    const twins = layers.map(rowsOf);
    return rowsOf(part).map((row, at) => {
      const own =
        folded.open && allCellsOf(row).length === folded.width ? allCellsOf(row) : cellsOf(row);
      const cells = twins.reduce((all, rows) => overlay(all, cellsOf(rows[at])), own);
      return { row, cells, pinned: false };
    });
  });
  return withPins(joinParts(lines), table);
}

/** A row's cells, the hidden ones too. @param {Element} row */
function allCellsOf(row) {
  return [...row.querySelectorAll(CELL)].filter(
    (cell) =>
      cell.closest("tr, [role=row]") === row && !cell.querySelector(`:scope > [role=columnheader]`),
  );
}

/**
 * A narrow table hides columns, and shows their values under a row that is opened.
 * @param {Element[]} parts
 * @returns {{names: string[], width: number, open: boolean}} `open` if a reader can unfold them.
 */
export function foldedColumns(parts) {
  const rows = parts.flatMap((part) => rowsOf(part).slice(0, FOLD_SAMPLE + 2));
  const head = rows.findLast(isHeaderRow);
  const all = head ? allCellsOf(head) : [];
  const hidden = all.filter((cell) => !cell.checkVisibility() && oneLine(cell.textContent));
  const unfolds = (/** @type {Element} */ row) => {
    const shown = cellsOf(row);
    const pointed = (/** @type {Element} */ at) => getComputedStyle(at).cursor === "pointer";
    const toggle = row.matches("[aria-expanded], :has([aria-expanded], [class*=toggle])");
    return toggle || shown.some(pointed) || drawnWithin(row, isTable).length > 0;
  };
  const body = rows.filter((row) => !isHeaderRow(row) && allCellsOf(row).length === all.length);
  const open = hidden.length > 0 && body.some(unfolds);
  return { names: hidden.map((cell) => oneLine(cell.textContent)), width: all.length, open };
}

/**
 * A row's cells with those of a layer of fixed columns, which fill its blanks or stand beside it.
 * @param {Element[]} cells @param {Element[]} layer
 */
function overlay(cells, layer) {
  if (!layer.length || !cells.length) return cells;
  const [own, other] = [cells, layer].map((each) => each[0].getBoundingClientRect());
  const leading = other.left <= own.left + 2 || layer.length === cells.length;
  const from = leading ? 0 : cells.length - layer.length;
  const widthOf = (/** @type {Element} */ cell) => cell.getBoundingClientRect().width;
  const textIn = (/** @type {Element} */ cell) => wordsOf(cell).text;
  const covers = layer.every((cell, at) => {
    const under = cells[from + at];
    if (!under || Math.abs(widthOf(under) - widthOf(cell)) > 2) return false;
    return !textIn(under) || !textIn(cell) || textIn(under) === textIn(cell);
  });
  if (!covers) return leading ? [...layer, ...cells] : [...cells, ...layer];
  return cells.map((cell, at) => {
    const over = layer[at - from];
    const shows = over?.firstElementChild?.checkVisibility({ checkVisibilityCSS: true });
    return over && !textIn(cell) && (shows || textIn(over)) ? over : cell;
  });
}

/** @param {Element} cell */
export function columnIndexOf(cell) {
  return Number(cell.getAttribute("aria-colindex"));
}

/** A grid with pinned columns may draw each row in several parts, which share a row index. @param {Line[]} lines */
function joinParts(lines) {
  /** @type {Line[]} */
  const joined = [];
  for (const line of lines) {
    const last = joined.at(-1);
    const number = line.row.getAttribute("aria-rowindex");
    const continued = number && last?.row.getAttribute("aria-rowindex") === number;
    if (last && continued && last.row.parentElement !== line.row.parentElement) {
      if (line.cells.length > last.cells.length) last.row = line.row;
      last.cells = withoutRepeats(last.cells, line.cells);
    } else joined.push(line);
  }
  for (const { cells } of joined) {
    if (cells.every(columnIndexOf)) cells.sort((a, b) => columnIndexOf(a) - columnIndexOf(b));
  }
  return joined;
}

/** A later part may lie over an earlier one, and repeat its cells. @param {Element[]} under @param {Element[]} over */
function withoutRepeats(under, over) {
  const repeats = (/** @type {Element} */ cell, /** @type {Element} */ other) =>
    columnIndexOf(cell) > 0 &&
    columnIndexOf(cell) === columnIndexOf(other) &&
    ["", wordsOf(other).text].includes(wordsOf(cell).text);
  return [...under.filter((cell) => !over.some((other) => repeats(cell, other))), ...over];
}

/** Rows are pinned if they stick, or lie outside the box that scrolls the others. @param {Line[]} lines @param {Element} table */
function withPins(lines, table) {
  const sticks = (/** @type {Element} */ at) => {
    const { position, top, bottom } = getComputedStyle(at);
    return position === "sticky" && (top !== "auto" || bottom !== "auto");
  };
  const scrolls = (/** @type {Element} */ at) => /auto|scroll/.test(getComputedStyle(at).overflowY);
  /** @type {Map<Element | null, Element | null>} */
  const frames = new Map();
  const frameOf = (/** @type {Line} */ { row, cells }) => {
    if (sticks(row) || (cells.length > 1 && sticks(cells[cells.length - 1]))) return row;
    const parent = row.parentElement;
    if (!frames.has(parent)) {
      const outside = (/** @type {Element} */ at) => at === table || at.localName === "table";
      const frame = nearest(parent, (at) => outside(at) || sticks(at) || scrolls(at));
      frames.set(parent, frame && !outside(frame) ? frame : null);
    }
    return frames.get(parent) ?? null;
  };
  const body = lines.filter(({ row }) => !isHeaderRow(row));
  const around = body.map(frameOf);
  const moving = around.filter((frame) => !frame || !sticks(frame));
  const usual = moving[moving.length >> 1];
  for (const [at, line] of body.entries()) {
    const stuck = around[at] === line.row || (around[at] !== usual && !moving.includes(around[at]));
    line.pinned = usual !== undefined && around[at] !== usual && (stuck || usual !== null);
  }
  return lines;
}

/** Whether a row holds the details of the row above, which a reader has opened. @param {Line} line @param {Line | undefined} above */
function isOpened({ row, cells }, above) {
  if (!above || cells.length >= above.cells.length) return false;
  return (
    above.row.matches("[aria-expanded=true], .expanded, :has([aria-expanded=true])") ||
    [row, ...cells].some((part) => OPENED.test(part.getAttribute("class") ?? "")) ||
    row.querySelector("table, dl, [role=table], [role=grid]") !== null
  );
}

/**
 * What is known of each row before its cells are read, which may redraw it.
 * @param {Element} table
 * @param {Line[]} lines
 * @param {(row: Element) => number} offsetOf
 */
export function reportRows(table, lines, offsetOf) {
  const width = lines.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  const { top, height } = table.getBoundingClientRect();
  const middle = top + height / 2;
  let group = 0;
  return lines.map((line, at) => {
    const { row } = line;
    const parent = row.parentElement;
    if (row.localName === "tr" && at && parent !== lines[at - 1].row.parentElement) group++;
    const heads = line.cells.length > 0 && line.cells.every((cell) => cell.role === "columnheader");
    const section = { thead: "head", tfoot: "foot" }[parent?.localName ?? ""];
    const fills = (/** @type {Element} */ cell) =>
      cell.getBoundingClientRect().width > 0.9 * row.getBoundingClientRect().width;
    // Only a real table says that a cell spans the others.
    const spans =
      row.localName !== "tr" && width > 1 && line.cells.length === 1 && fills(line.cells[0]);
    return {
      cells: spans ? [{ ...readCell(line.cells[0]), columns: WHOLE_WIDTH }] : null,
      section: section ?? (heads ? "head" : "body"),
      group,
      advert: isAdvert(row),
      offset: offsetOf(row),
      ...(line.pinned && { pinned: row.getBoundingClientRect().top < middle ? "top" : "bottom" }),
      ...(isOpened(line, lines[at - 1]) && { opened: true }),
    };
  });
}
