// One cell of a table, as it is reported.

import { oneLine } from "../../page/dom.js";
import { iconsIn, markupOf, switchIn, tickAmong, YES } from "../../page/states.js";
import { isScrambled } from "./fonts.js";
import { spanOf } from "./tables.js";
import { wordsOf } from "./values.js";

/**
 * @typedef {object} Cell What is left out has its usual value, and need not cross to Python.
 * @property {string} text
 * @property {boolean} [header]
 * @property {number} [rows]
 * @property {number} [columns]
 * @property {string} [link]
 * @property {boolean} [scrambled]
 * @property {string} [state] What it shows in place of words.
 * @property {string} [icon] What tells its unnamed picture from others.
 * @property {boolean} [missing] The grid never drew it.
 */

/** @param {Element} cell @returns {Cell} */
export function readCell(cell) {
  const { text: seen, link, bold, pictured } = wordsOf(cell);
  // The cells of a folded column have no size, so nothing in them counts as seen.
  const text = seen || (cell.checkVisibility() ? "" : oneLine(cell.textContent));
  const header = cell.matches("th, [role=columnheader]") || (bold && !pictured);
  const [rows, columns] = [spanOf(cell, "row"), spanOf(cell, "col")];
  const drawn = pictured && cell.firstElementChild && !cell.matches("thead *, [role=columnheader]");
  return {
    text,
    ...(header && { header }),
    ...(rows !== 1 && { rows }),
    ...(columns !== 1 && { columns }),
    ...(link && { link }),
    ...(isScrambled(text) && { scrambled: true }),
    ...(drawn && drawnValue(cell, text)),
  };
}

/** @param {Element} cell @param {string} name What its pictures are called. */
function drawnValue(cell, name) {
  const state = switchIn(cell);
  // The name of a tick box says what it is for, not how it stands.
  if (state) return { text: state === YES ? state : "", state };
  const icons = name ? [] : iconsIn(cell);
  if (!icons.length) return {};
  const titled = cell.querySelector("[title]")?.getAttribute("title") ?? "";
  const tick = tickAmong(icons) || oneLine(titled);
  return tick ? { state: tick } : { icon: icons.map(fingerprintOf).join("|").slice(0, 1000) };
}

/** @param {Element} icon */
function fingerprintOf(icon) {
  const { color, backgroundColor, backgroundPosition, fill } = getComputedStyle(icon);
  const looks = [
    color,
    backgroundColor,
    backgroundPosition,
    fill,
    icon.getAttribute("src")?.slice(-80),
  ];
  return [...looks, markupOf(icon), icon.innerHTML].join(" ");
}
