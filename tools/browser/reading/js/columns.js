// Grids that draw only the columns in view are read by scrolling across them.

import { lineage, nextFrame } from "../../page/dom.js";
import { readCell } from "./cells.js";
import { columnIndexOf, linesIn } from "./rows.js";

/**
 * @typedef {import("./rows.js").Line} Line
 * @typedef {import("./cells.js").Cell} Cell
 * @typedef {{element: Element, left: number, shift: number, index: number, cell: Cell}} Sighting
 */

const MOST_STRIDES = 200;
const MOST_FRAMES = 40;
const FAR = 1e7;

/** Boxes that proved to draw all their columns. */
const wholeBoxes = new WeakSet();

/** A blank cell as wide as the columns that it stands in for. @param {Element} cell @param {Element} box */
function isSpacer(cell, box) {
  return !cell.firstChild && cell.getBoundingClientRect().width > box.clientWidth / 2;
}

/** The box that has room for more columns than are drawn. @param {Line[]} lines */
export function sidewaysBox(lines) {
  const line = lines.findLast(({ pinned, cells }) => !pinned && cells.length > 1);
  const isWide = (/** @type {Element} */ at) =>
    getComputedStyle(at).overflowX !== "visible" && at.scrollWidth > at.clientWidth + 8;
  const box = line && [...lineage(line.row)].slice(1, -2).slice(0, 8).find(isWide);
  if (!box || wholeBoxes.has(box)) return null;
  const drawn = line.cells
    .filter((cell) => !isSpacer(cell, box))
    .reduce((sum, cell) => sum + cell.getBoundingClientRect().width + 2, 0);
  const indexes = line.cells.map(columnIndexOf);
  const declared = Number(line.row.closest("[aria-colcount]")?.ariaColCount);
  const skips = indexes.every(Boolean) && Math.max(declared || 0, ...indexes) > indexes.length;
  return skips || drawn < box.scrollWidth - 20 ? box : null;
}

/** A grid fills in its cells over several frames. @param {Element} box */
async function redrawn(box) {
  let calm = 0;
  for (let frames = 0; calm < 2 && frames < MOST_FRAMES; frames++) {
    const before = box.textContent;
    await nextFrame();
    calm = box.textContent === before ? calm + 1 : 0;
  }
}

/** Scrolling sideways may redraw a row, but leaves it at its height. @param {Line} line */
function rowKey({ row, pinned }) {
  const place = row.ariaRowIndex ?? Math.round(row.getBoundingClientRect().top);
  return `${pinned} ${row.parentElement?.localName === "thead"} ${place}`;
}

/**
 * The cells of some of a table's lines, the undrawn ones too.
 * @param {Element} table @param {Line[]} lines @returns {Promise<Cell[][]>}
 */
export async function readAcross(table, lines) {
  const box = sidewaysBox(lines);
  const first = lines.map(({ cells }) => cells.map(readCell));
  if (!box) return first;
  const keys = lines.map(rowKey);
  /** @type {Map<string, Sighting[]>} */
  const seen = new Map(keys.map((key) => [key, []]));
  const start = box.scrollLeft;
  const way = getComputedStyle(box).direction === "rtl" ? -1 : 1;
  const goTo = async (/** @type {number} */ left) => {
    if (left === box.scrollLeft) return;
    box.scrollTo({ left, behavior: "instant" });
    await redrawn(box);
  };
  await goTo(0);
  for (
    let strides = 0, shift = -1;
    strides < MOST_STRIDES && shift !== way * box.scrollLeft;
    strides++
  ) {
    shift = way * box.scrollLeft;
    for (const line of linesIn(table)) {
      const sightings = line.cells
        .filter((element) => !isSpacer(element, box))
        .map((element) => {
          const left = way * element.getBoundingClientRect()[way > 0 ? "left" : "right"];
          return { element, left, shift, index: columnIndexOf(element), cell: readCell(element) };
        });
      seen.get(rowKey(line))?.push(...sightings);
    }
    // Pinned columns take up part of the box.
    await goTo(box.scrollLeft + way * box.clientWidth * 0.6);
  }
  await goTo(start);
  const { left, right } = box.getBoundingClientRect();
  const cells = inColumns(
    keys.map((key) => seen.get(key) ?? []),
    (way * (left + right)) / 2,
  );
  const drawn = (/** @type {Cell[][]} */ rows) => rows.flat().filter(({ text }) => text).length;
  if (drawn(cells) > drawn(first) || cells.some((row, at) => row.length > first[at].length))
    return cells;
  wholeBoxes.add(box);
  return first;
}

/**
 * Lines the cells up by their declared column, or else by their distance from the grid's edge.
 * @param {Sighting[][]} rows @param {number} middle Of the box.
 */
function inColumns(rows, middle) {
  // Some grids number the cells that they draw, and not the columns.
  const isNumbered = (/** @type {Sighting[]} */ row) => {
    const texts = new Map(row.map(({ index, cell }) => [index, cell.text]));
    const places = new Map(row.map(({ index, left, shift }) => [index, [left, left + shift]]));
    return row.every(({ index, left, shift, cell }) => {
      const [onScreen, inGrid] = places.get(index) ?? [];
      const stays = Math.abs(onScreen - left) < 2 && texts.get(index) === cell.text;
      return index && (stays || Math.abs(inGrid - left - shift) < 5);
    });
  };
  const indexed = rows.every((row) => row.length < 2 || isNumbered(row));
  const placed = rows.map((row) =>
    row.map(({ element, left, shift, index, cell }) => {
      if (indexed) return { place: index * 10, cell };
      const stays = row.some(
        (other) =>
          other.element === element &&
          other.shift !== shift &&
          other.cell.text === cell.text &&
          Math.abs(other.left - left) < 1,
      );
      return { place: stays ? left + (left < middle ? -FAR : FAR) : left + shift, cell };
    }),
  );
  const sorted = [...new Set(placed.flat().map(({ place }) => Math.round(place)))].sort(
    (a, b) => a - b,
  );
  const columns = sorted.filter((place, at) => !at || place - sorted[at - 1] > 4);
  return placed.map((row) => {
    /** @type {Cell[]} */
    const cells = [];
    for (let at = 0; at < columns.length; at += cells[cells.length - 1].columns ?? 1) {
      const here = row.filter(
        ({ place }) => place > columns[at] - 1 && !(place > columns[at + 1] - 1),
      );
      cells.push(
        (here.findLast(({ cell }) => cell.text) ?? here.at(-1))?.cell ?? {
          text: "",
          missing: true,
        },
      );
    }
    return cells;
  });
}
