// What scrolls, and how far.

import { ask, holds, lineage, nearest, nextFrame, topmostAt } from "./dom.js";
import { isViewport } from "./setting.js";

/** @typedef {"x" | "y"} Axis */

const SLACK = 8;
const FARTHEST_WHEEL_BOX = 8;

/** @param {Element} element @param {CSSStyleDeclaration} style */
export function scrollsItself(element, style) {
  if (style.overflow === "visible") return false;
  return scrollsAlong(element, style, "y") || scrollsAlong(element, style, "x");
}

/** By a scrollbar, or by the wheel alone. @param {Element} element @param {CSSStyleDeclaration} style @param {Axis} axis */
export function scrollsAlong(element, style, axis) {
  const overflow = axis === "y" ? style.overflowY : style.overflowX;
  if (overflow === "visible" || isViewport(element)) return false;
  if (!/auto|scroll/.test(overflow)) return axis === "y" && wheeledContent(element) !== null;
  return axis === "y"
    ? element.scrollHeight > element.clientHeight + SLACK
    : element.scrollWidth > element.clientWidth + SLACK;
}

/** The tall content of a box that hides its overflow and has a script move it. @param {Element} box */
function wheeledContent(box) {
  if (box.clientHeight < 30 || !box.firstElementChild) return null;
  const listens = (/** @type {Element | null} */ at) => at && ask("wheels", at);
  const far = box.scrollHeight > box.clientHeight + SLACK;
  const moved = () => getComputedStyle(box.children[0]).transform !== "none";
  if (!(far || moved()) || !(listens(box) || listens(box.parentElement))) return null;
  const isTall = (/** @type {Element} */ part) =>
    part.getBoundingClientRect().height > box.clientHeight + SLACK;
  const parts = [...box.querySelectorAll(":scope > *, :scope > * > *")].slice(0, 12);
  return parts.find(isTall) ?? (far && box.childElementCount > 3 ? box : null);
}

/** The box in a grid or an editor that moves its content. @param {Element} element @param {Axis} axis */
export function scrollerIn(element, axis) {
  const parts = [element, ...[...element.querySelectorAll(":not(textarea)")].slice(0, 200)];
  return parts.find((part) => scrollsAlong(part, getComputedStyle(part), axis)) ?? null;
}

/** The nearest box that moves an element: itself, or one around it. @param {Element | null} element @param {Axis} axis */
export function scrollerOf(element, axis) {
  const chain = [...lineage(element)];
  const box = chain.find((at) => scrollsAlong(at, getComputedStyle(at), axis));
  const inner = chain.slice(0, box ? chain.indexOf(box) : -2).slice(0, FARTHEST_WHEEL_BOX);
  // Some boxes only redraw their items as the wheel turns.
  const redraws = (/** @type {Element} */ at) => at.clientHeight < innerHeight && ask("wheels", at);
  const ownBox = box && box.clientHeight < innerHeight * 0.8;
  return (axis === "y" && !ownBox ? inner.find(redraws) : null) ?? box ?? null;
}

/** @param {Element} box */
function isWheeled(box) {
  return box !== rootScroller() && !/auto|scroll/.test(getComputedStyle(box).overflowY);
}

/** How far down a box has been scrolled, and how tall its content is. @param {Element} box */
export function positionOf(box) {
  const content = isWheeled(box) ? wheeledContent(box) : null;
  if (!content || content === box) return { top: box.scrollTop, height: box.scrollHeight };
  const { top, height } = content.getBoundingClientRect();
  return { top: Math.max(box.getBoundingClientRect().top + box.clientTop - top, 0), height };
}

/** Scrolls a box by some pixels, and waits until that is drawn. @param {Element} box @param {Axis} axis @param {number} pixels */
export async function moveBox(box, axis, pixels) {
  if (axis === "y" && pixels && isWheeled(box) && !box.matches("textarea")) {
    const state = () => `${positionOf(box).top} ${box.textContent}`;
    const before = state();
    const { x, y, width, height } = box.getBoundingClientRect();
    const at = { clientX: x + width / 2, clientY: y + height / 2, view: window };
    const hit = topmostAt(at.clientX, at.clientY);
    const wheel = { ...at, deltaY: pixels, bubbles: true, cancelable: true, composed: true };
    (hit && holds(box, hit) ? hit : box).dispatchEvent(new WheelEvent("wheel", wheel));
    await nextFrame();
    await nextFrame();
    if (state() !== before || !wheeledContent(box)) return;
  }
  box.scrollBy({ [axis === "y" ? "top" : "left"]: pixels, behavior: "instant" });
  await nextFrame();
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
  const content = positionOf(box);
  const above = content.top + (reversed ? content.height - height : 0);
  const left = Math.abs(box.scrollLeft);
  /** @type {[string, number, number][]} */
  const sides = [
    ["above", above, height],
    ["below", content.height - height - above, height],
    ["left", left, width],
    ["right", box.scrollWidth - width - left, width],
  ];
  const hidden = sides.filter(([, pixels]) => pixels > SLACK);
  return Object.fromEntries(
    hidden.map(([side, pixels, page]) => [side, Math.max(pixels / page, 0.1).toFixed(1)]),
  );
}
