// What scrolls, and how far.

import { nearest, topmostAt } from "./dom.js";
import { isViewport } from "./setting.js";

/** @param {Element} element @param {CSSStyleDeclaration} style */
export function scrollsItself(element, style) {
  if (!/auto|scroll/.test(style.overflow) || isViewport(element)) return false;
  return (
    (/auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 8) ||
    (/auto|scroll/.test(style.overflowX) && element.scrollWidth > element.clientWidth + 8)
  );
}

export function rootScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** The document, or in an app whose document stands still, the box in the middle of the window. */
export function pageScroller() {
  const root = rootScroller();
  if (!root || root.scrollHeight > innerHeight + 8) return root;
  const fills = (/** @type {Element} */ at) =>
    at.clientHeight > innerHeight / 2 &&
    at.scrollHeight > at.clientHeight &&
    scrollsItself(at, getComputedStyle(at));
  return nearest(topmostAt(innerWidth / 2, innerHeight / 2), fills) ?? root;
}

/** @param {Element} box */
export function sizeOf(box) {
  return box === rootScroller() ? [innerWidth, innerHeight] : [box.clientWidth, box.clientHeight];
}

/** How many pages lie out of sight on each side that has any. @param {Element | null} box */
export function extentOf(box) {
  if (!box) return {};
  const [width, height] = sizeOf(box);
  // A list that grows upwards, as a chat does, counts its position back from the end.
  const reversed = box.scrollTop < 0 || getComputedStyle(box).flexDirection === "column-reverse";
  const above = box.scrollTop + (reversed ? box.scrollHeight - height : 0);
  const left = Math.abs(box.scrollLeft);
  /** @type {[string, number, number][]} */
  const sides = [
    ["above", above, height],
    ["below", box.scrollHeight - height - above, height],
    ["left", left, width],
    ["right", box.scrollWidth - width - left, width],
  ];
  const hidden = sides.filter(([, pixels]) => pixels > 8);
  return Object.fromEntries(
    hidden.map(([side, pixels, page]) => [side, Math.max(pixels / page, 0.1).toFixed(1)]),
  );
}
