// How much two elements look alike, judged by markup that can be stored and compared later.

import { lineage } from "../../page/dom.js";
import { drawnChildren } from "../../page/visible.js";

const ADVERT =
  /^(ads?|advert(isement)?|sponsored|promoted)$|^(ad|ads|sponsored)[-_]|[-_](ad|sponsored)$/i;

/**
 * @typedef {object} Shape
 * @property {string} tag
 * @property {string[]} classes
 * @property {string[]} parts The paths of tags inside it, and the classes found there.
 */

/** @param {Element} element */
export function classesOf(element) {
  return [...element.classList].map((name) => name.replace(/\d+/g, ""));
}

/**
 * @param {Element} element
 * @returns {Shape}
 */
export function shapeOf(element) {
  /** @type {Set<string>} */
  const parts = new Set();
  let budget = 60;
  const visit = (/** @type {Element} */ parent, /** @type {string} */ path, depth = 0) => {
    for (const child of drawnChildren(parent)) {
      if (budget-- <= 0) return;
      parts.add(`${path}>${child.localName}`);
      for (const name of classesOf(child)) parts.add(`.${name}`);
      if (depth < 4) visit(child, `${path}>${child.localName}`, depth + 1);
    }
  };
  visit(element, "");
  return { tag: element.localName, classes: classesOf(element), parts: [...parts] };
}

/**
 * The share of their members that two sets have in common.
 * @param {string[]} a
 * @param {string[]} b
 */
export function overlap(a, b) {
  const either = new Set([...a, ...b]).size;
  return either ? (new Set(a).size + new Set(b).size - either) / either : 1;
}

/**
 * Whether two elements could be items of one list.
 * @param {Shape} a
 * @param {Shape} b
 */
export function alike(a, b) {
  if (a.tag !== b.tag) return false;
  const [outside, inside] = [overlap(a.classes, b.classes), overlap(a.parts, b.parts)];
  if (a.tag === "li" || a.tag === "dt") return outside > 0 || inside >= 0.3;
  if (outside >= 0.3) return inside >= 0.25;
  return inside >= 0.6 && (a.parts.length >= 3 || /^(odd|even)/.test(a.classes[0] ?? "odd"));
}

/**
 * What an element and its nearest ancestors are called, which says where in the page it stands.
 * @param {Element} element
 */
export function trailOf(element) {
  return [...lineage(element)]
    .slice(0, 4)
    .flatMap((at, height) =>
      [at.localName, `#${at.id.replace(/\d+/g, "")}`, ...classesOf(at)]
        .filter((name) => name !== "#")
        .map((name) => `${height}${name}`),
    );
}

/**
 * Marked as an advert in its markup. A visible label is judged later, against the whole list.
 * @param {Element} item
 */
export function isAdvert(item) {
  return (
    [...item.classList].some((name) => ADVERT.test(name)) ||
    item.matches("[data-ad]:not([data-ad=false], [data-ad='0']), [data-ad-slot], [data-tuiguang]")
  );
}
