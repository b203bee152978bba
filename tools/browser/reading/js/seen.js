// How one look at a list follows on from the last: what it repeats, and what lies between or below.

import { positionOf } from "../../page/scrollers.js";

/** @typedef {{item: Element, text: string, offset: number}} Seen */

/**
 * How many items at the top were read last time, so that a long feed is not read over and over.
 * @param {Seen[]} before
 * @param {Seen[]} now
 * @param {boolean} scrolled
 * @param {boolean} virtual
 */
export function alreadyRead(before, now, scrolled, virtual) {
  if (!before.length || now.length < before.length) return 0;
  const same = before.filter(({ text }, at) => text === now[at].text).length;
  const grown = now.length > before.length;
  const middle = before.length >> 1;
  const unchanged = grown ? same >= 0.8 * before.length : same === before.length;
  // Live figures change the text of rows that are still the same rows.
  const inPlace = scrolled && before[middle].offset === now[middle].offset;
  const ticked = grown && sameWords(before, now);
  if (!inPlace && ((scrolled && virtual) || !(unchanged || ticked))) return 0;
  // A "loading" row or a blank placeholder at the end has given way to real items.
  const stayed = (/** @type {Seen} */ old, /** @type {number} */ at) =>
    old.text === now[at].text || (old.text !== "" && (old.item === now[at].item || !grown));
  return before.findLastIndex(stayed) + 1;
}

/**
 * Whether items that differ in their words still have those words.
 * @param {Seen[]} before
 * @param {Seen[]} now
 */
function sameWords(before, now) {
  const words = (/** @type {Seen} */ { text }) => text.replace(/\d+/g, "");
  const differ = new Set(before.map(words)).size > Math.max(1, before.length / 2);
  return differ && before.every((old, at) => words(old) === words(now[at]));
}

/**
 * How many rows of a virtual list would fit where none has been drawn: since the last look, and below.
 * @param {Seen[]} before @param {Seen[]} now @param {Element} box
 */
export function undrawn(before, now, box) {
  const [was, is] = [before, now].map((seen) => seen.filter(({ text }) => text));
  if (is.length < 2) return {};
  const [first, last] = [is[0], is[is.length - 1]];
  const pitch = (last.offset - first.offset) / (is.length - 1) || Number.POSITIVE_INFINITY;
  const joined = !was.length || is.some(({ text }) => was.some((old) => old.text === text));
  const between = joined ? 0 : first.offset - was[was.length - 1].offset;
  const below = positionOf(box).height - last.offset;
  const rowsIn = (/** @type {number} */ pixels) => Math.max(Math.round(pixels / pitch) - 1, 0);
  return { passed_over: rowsIn(between), below: below > box.clientHeight ? rowsIn(below) : 0 };
}
