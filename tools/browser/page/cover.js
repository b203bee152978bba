// Whether a pointer can reach an element, and what lies over it if not.

import { holds, topmostAt } from "./dom.js";
import { labelsOf } from "./names.js";

/** @typedef {import("./dom.js").Box} Box */

const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];
export const OTHER_CONTROLS = "a[href],button,input,select,textarea,[role=button],[onclick]";

/** Points on an element's boxes that are in sight. @param {Element} element @param {Box} clip */
export function* spotsOn(element, clip) {
  const own = [...element.getClientRects()].filter((rect) => rect.width && rect.height);
  const rects = own.length
    ? own
    : [...element.children].map((child) => child.getBoundingClientRect());
  for (const rect of rects.slice(0, 4)) {
    const [left, right] = [
      Math.max(rect.left, clip.left, 0),
      Math.min(rect.right, clip.right, innerWidth),
    ];
    const [top, bottom] = [
      Math.max(rect.top, clip.top, 0),
      Math.min(rect.bottom, clip.bottom, innerHeight),
    ];
    if (right - left < 1 || bottom - top < 1) continue;
    for (const [x, y] of SPOTS) yield { x: left + (right - left) * x, y: top + (bottom - top) * y };
  }
}

/** @param {Element} element @param {Element | null} hit */
export function reaches(element, hit) {
  if (!hit) return false;
  if (holds(element, hit) || labelsOf(element).some((label) => holds(label, hit))) return true;
  // Slotted text is hit as its host, and a widget's own drawing often lies over its field.
  const root = element.getRootNode();
  if (root instanceof ShadowRoot && root.host === hit) return true;
  const widget = element.matches("input") ? element.parentElement?.parentElement : null;
  if (!widget || !holds(widget, hit) || hit.closest(OTHER_CONTROLS)) return false;
  return (
    widget.getBoundingClientRect().height < 64 && widget.querySelectorAll("input").length === 1
  );
}

/** What lies over every part of an element, if anything does. @param {Element} element @param {Box} clip */
export function coverOf(element, clip) {
  let cover = null;
  for (const { x, y } of spotsOn(element, clip)) {
    const hit = topmostAt(x, y);
    if (reaches(element, hit)) return null;
    if (hit && isVeil(hit) && !holds(hit, element)) return hit;
    if (hit && (!holds(hit, element) || hit.matches("dialog"))) cover ??= hit;
  }
  return cover ?? (element.closest("dialog") ? null : document.querySelector("dialog:modal"));
}

/** An overlay that shuts off the whole page. @param {Element} element */
export function isVeil(element) {
  if (element.matches("dialog:modal")) return true;
  const rect = element.getBoundingClientRect();
  const large = rect.width > innerWidth * 0.9 && rect.height > innerHeight * 0.9;
  return large && /fixed|absolute/.test(getComputedStyle(element).position);
}
