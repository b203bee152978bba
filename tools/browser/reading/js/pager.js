// The control that leads to the next page, found again on each page.

import { lineage } from "../../page/dom.js";
import { isTurnedOff } from "../../page/pagers.js";
import { drawnWithin, shownStyle } from "../../page/visible.js";
import { classesOf, overlap, trailOf } from "./likeness.js";
import { wordsOf } from "./values.js";

/**
 * @typedef {object} Pager
 * @property {string} tag
 * @property {string} label
 * @property {string[]} trail
 * @property {string} icon What tells one wordless arrow from another.
 * @property {boolean} linked
 */

/** @type {Element | null} */
let lastUsed = null;

/**
 * @param {Element} element
 * @returns {Pager}
 */
export function describePager(element) {
  lastUsed = element;
  const label = labelOf(element);
  const linked = element.hasAttribute("href");
  return { tag: element.localName, label, trail: trailOf(element), icon: iconOf(element), linked };
}

/** @param {Element} element */
function labelOf(element) {
  return wordsOf(element).text || element.getAttribute("title") || "";
}

/** @param {Element} element */
function iconOf(element) {
  const names = [element, ...element.querySelectorAll("*")].flatMap((part) => [
    ...classesOf(part).filter((name) => !/disabled|active|focus|hover|ripple/i.test(name)),
    ...["d", "src", "rel", "xlink:href"].map((name) => part.getAttribute(name) ?? ""),
  ]);
  return names.join(" ").trim().slice(0, 500);
}

/**
 * The control to click, or null on the last page. Where it was a page number, the numbers go on.
 * @param {Pager} pager
 * @param {number} turned How often it has been clicked.
 */
export function findPager(pager, turned) {
  const numbered = /^\d+$/.test(pager.label);
  const wording = (/** @type {string} */ label) => label.replace(/[\d,]+/g, "");
  const fits = (/** @type {Element} */ element) => {
    if (element.localName !== pager.tag || (element.textContent ?? "").trim().length > 200) {
      return false;
    }
    if (pager.linked && !element.hasAttribute("href")) return false;
    const label = labelOf(element);
    if (numbered) return label === String(Number(pager.label) + turned);
    if (!wording(pager.label)) return label === pager.label && iconOf(element) === pager.icon;
    return wording(label) === wording(pager.label);
  };
  const same = lastUsed?.isConnected && [...lineage(lastUsed)].every(shownStyle) && fits(lastUsed);
  if (!same) {
    const scored = drawnWithin(document.documentElement, fits, true)
      .map((element) => ({ element, fit: overlap(pager.trail, trailOf(element)) }))
      .filter(({ fit }) => fit >= 0.5);
    // Of equals, the last: "next" stands after "previous", and below a carousel's.
    lastUsed = scored.sort((a, b) => a.fit - b.fit).at(-1)?.element ?? null;
  }
  const usable = lastUsed && getComputedStyle(lastUsed).visibility === "visible";
  return lastUsed && usable && !isTurnedOff(lastUsed) ? lastUsed : null;
}
