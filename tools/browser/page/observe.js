// A walk, turned into lines for the model.

import { marksBelow, scrolledPast } from "./beyond.js";
import { stateOf } from "./controls.js";
import { coverOf, isVeil } from "./cover.js";
import { ask, holds, overlaps, tidy, viewport } from "./dom.js";
import { editorAround } from "./editors.js";
import { facingOf } from "./facing.js";
import { inkOutline } from "./ink.js";
import { drawingOf, looksOf, placeIfMovable } from "./looks.js";
import { regionName } from "./names.js";
import { walkToObserve } from "./news.js";
import { offersFor } from "./offers.js";
import { idOf } from "./registry.js";
import { extentOf, pageScroller, scrollerIn, scrollsItself } from "./scrollers.js";
import { wall } from "./wall.js";

/**
 * @typedef {import("./walk.js").Mark} Mark
 * @typedef {import("./walk.js").Walk} Walk
 * @typedef {{rank: number, parts: (string | object)[], indent?: string}} Line The higher the rank, the sooner it is left out.
 */

const HIT_TEST_BUDGET_MS = 25;
const MOST_WORDLESS = 60;
const CROWD_OF_SHAPES = 150;
const SAMPLE_OF_A_CROWD = 8;

const checkedHosts = new WeakSet();
/** @type {Element[]} */
let uncheckedHosts = [];

/** @param {{top: number, bottom: number} | null} band The part of a frame that its parent shows. */
export function observe(band) {
  ask("end");
  const walk = walkToObserve(band);
  uncheckedHosts = walk.possibleHosts.filter((host) => !checkedHosts.has(host));
  dropPictureLinks(walk.marks);
  thinCrowds(walk);
  for (const mark of walk.marks.filter((mark) => mark.wordless).slice(MOST_WORDLESS))
    mark.wordless = false;
  const { covered, veil } = findCovered(walk.marks);
  const extent = extentOf(pageScroller());
  const below = extent.below && !veil ? marksBelow(walk.marks) : [];
  return {
    url: location.href,
    title: document.title,
    type: document.contentType,
    lines: [...linesOf(walk, covered, veil), ...offersFor(walk)],
    veiled: veil ? covered.size : 0,
    below: below.map((mark) => partFor(mark, walk, false)),
    extent,
    root: document.documentElement ? idOf(document.documentElement) : 0,
    wall: wall(walk),
    hosts: uncheckedHosts.length,
  };
}

/** Elements for DevTools to check for a closed shadow root, each of them once. */
export function takeHosts() {
  for (const host of uncheckedHosts) checkedHosts.add(host);
  return uncheckedHosts.splice(0);
}

/** A picture and the title beside it are often two links to one page. @param {Mark[]} marks */
function dropPictureLinks(marks) {
  for (const [n, mark] of marks.entries()) {
    const href = mark.role === "a" && mark.label ? mark.element.getAttribute("href") : null;
    if (!href || /^(#|javascript:)/.test(href) || mark.element.textContent?.trim()) continue;
    const twin = marks[n + 1];
    if (twin?.element.getAttribute("href") === href && !twin.label) mark.role = "";
  }
}

/** Of a heat map's hundreds of cells a few are listed; a point reaches the rest. @param {Walk} walk */
function thinCrowds({ marks }) {
  for (const surface of marks.filter((mark) => mark.kind === "surface")) {
    const shapes = marks.filter((mark) => mark.role && drawingOf(mark.element) === surface.element);
    if (shapes.length < CROWD_OF_SHAPES) continue;
    surface.size.unlisted_shapes = String(shapes.length - SAMPLE_OF_A_CROWD);
    for (const shape of shapes.slice(SAMPLE_OF_A_CROWD)) shape.role = "";
  }
}

/** @param {Mark[]} marks */
function findCovered(marks) {
  const deadline = performance.now() + HIT_TEST_BUDGET_MS;
  const covered = new Set();
  const untested = [];
  /** @type {Element | null} */
  let veil = null;
  const targets = marks.filter((mark) => mark.role && mark.kind !== "region");
  for (const mark of targets.sort((a, b) => Number(b.fixed) - Number(a.fixed))) {
    if (!overlaps(mark.rect, viewport()) || performance.now() > deadline) untested.push(mark);
    else {
      const cover = coverOf(mark.face, mark.clip);
      if (cover) covered.add(mark);
      if (cover && !veil && isVeil(cover)) veil = cover;
    }
  }
  for (const mark of untested)
    if (veil && !mark.fixed && !holds(veil, mark.element)) covered.add(mark);
  return { covered, veil };
}

/** @param {Walk} walk @param {Set<Mark>} covered @param {Element | null} veil */
function linesOf(walk, covered, veil) {
  /** @type {Line[]} */
  const lines = [];
  /** @type {Line} */
  let line = { rank: 0, parts: [] };
  let [labelEnded, inRow] = [false, false];
  const breakLine = () => {
    if (line.parts.length) lines.push(line);
    line = { rank: 0, parts: [] };
    labelEnded = inRow = false;
  };
  /** @param {string | object} part @param {number} top @param {boolean} fixed */
  const add = (part, top, fixed) => {
    if (!line.parts.length) line.rank = fixed ? 0 : top < innerHeight ? 1 : 2;
    const last = line.parts.length - 1;
    if (typeof part === "string" && typeof line.parts[last] === "string") line.parts[last] += part;
    else line.parts.push(part);
  };
  for (const piece of walk.pieces) {
    if (piece === "line") breakLine();
    else if (piece === "end") labelEnded = line.parts.some((part) => typeof part === "object");
    else if (piece === "cell") {
      if (inRow) add(" | ", 0, false);
      [labelEnded, inRow] = [false, true];
    } else if ("text" in piece) {
      // Text that follows a control must not read as more of its label.
      if (labelEnded && /[\p{L}\p{N}]/u.test(piece.text)) {
        if (inRow) add(" · ", 0, false);
        else breakLine();
        labelEnded = false;
      }
      add(piece.text, piece.top, piece.fixed);
      if (piece.indent) line.indent = piece.indent;
    } else if (veil && covered.has(piece)) add(` ${piece.label} `, piece.rect.top, false);
    else if (piece.role) {
      if (piece.kind !== "control") breakLine();
      add(partFor(piece, walk, covered.has(piece)), piece.rect.top, piece.fixed);
      labelEnded = false;
      if (piece.kind !== "control") breakLine();
    }
  }
  breakLine();
  return lines;
}

/** @param {Mark} mark @param {Walk} walk @param {boolean} covered */
function partFor({ element, kind, role, label, size, rect, wordless }, walk, covered) {
  const id = idOf(element, kind !== "control");
  const box = [rect.left, rect.top, rect.right, rect.bottom].map(Math.round);
  if (kind === "frame") {
    const band = { top: walk.band.top - rect.top, bottom: walk.band.bottom - rect.top };
    return { id, role, box, band, label: tidy(element.getAttribute("title")) };
  }
  if (kind === "control") {
    const charted = [...walk.charts].some((chart) => chart.contains(element));
    const looks = (wordless || (drawingOf(element) && !charted) ? looksOf : placeIfMovable)(
      element,
      rect,
    );
    const code = editorAround(element);
    const extent = code
      ? extentOf(scrollerIn(code, "y"))
      : element.localName === "textarea" && extentOf(element);
    const state = { ...(!code && stateOf(element)), ...looks, ...facingOf(element), ...extent };
    return { id, role, box, label, state: covered ? { ...state, covered } : state };
  }
  if (kind === "surface") {
    const outline = element instanceof HTMLCanvasElement && inkOutline(element);
    return { id, role, box, label, state: { ...size, ...(outline && { ink_outline: outline }) } };
  }
  const past = rect.top < walk.band.top && scrolledPast(element, walk.band.top);
  const extent = scrollsItself(element, getComputedStyle(element)) ? extentOf(element) : {};
  return { id, role, box, label: regionName(element), state: { ...size, ...extent, ...past } };
}
