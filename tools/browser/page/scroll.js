// Scrolling the page and its boxes.

import { blockOf, nearest, parentOf } from "./dom.js";
import { isCodeEditor } from "./editors.js";
import { rectOfText } from "./reach.js";
import {
  extentOf,
  moveBox,
  pageScroller,
  positionOf,
  rootScroller,
  scrollerIn,
  scrollerOf,
  scrollsAlong,
  scrollsItself,
  sizeOf,
} from "./scrollers.js";
import { begin } from "./settle.js";
import { textNodes } from "./text.js";

/** Consecutive pages overlap, so that a sticky header hides nothing. */
const PAGE = 0.9;

/**
 * Scrolls the box that an element is, or is in; without one, the page.
 * @param {Element | null} element @param {"up" | "down" | "left" | "right"} direction @param {number} pages
 */
export async function scroll(element, direction, pages) {
  const axis = direction === "up" || direction === "down" ? "y" : "x";
  const box = (element && boxFor(element, axis)) ?? pageScroller();
  const size = sizeOf(box)[axis === "y" ? 1 : 0];
  // A box that only redraws its items has no position to show for it.
  const redraws = box !== rootScroller() && !scrollsItself(box, getComputedStyle(box));
  const state = () => [box.scrollLeft, positionOf(box).top, redraws && box.textContent].join();
  const before = state();
  begin();
  await moveBox(box, axis, pages * PAGE * size * (/up|left/.test(direction) ? -1 : 1));
  const unmeasured = redraws && !box.matches("textarea");
  return { moved: before !== state(), extent: unmeasured ? null : extentOf(box) };
}

/** A grid's box lies inside it. @param {Element} element @param {import("./scrollers.js").Axis} axis */
function boxFor(element, axis) {
  const inside = element.matches("[role$=grid],[role=table],table") || isCodeEditor(element);
  return (inside ? scrollerIn(element, axis) : null) ?? scrollerOf(element, axis);
}

let lastFound = { wanted: "", position: -1 };

/** Scrolls to visible text; asked again, to its next occurrence. @param {string} text */
export async function scrollToText(text) {
  const squeeze = (/** @type {string} */ words) => words.replace(/\s+/g, "").toLowerCase();
  const wanted = squeeze(text);
  const nodes = [...textNodes(document.documentElement)];
  const runs = nodes.map((node) => squeeze(node.data));
  const all = runs.join("");
  const next = all.indexOf(wanted, lastFound.wanted === wanted ? lastFound.position + 1 : 0);
  let position = next < 0 ? all.indexOf(wanted) : next;
  if (position < 0) return null;
  lastFound = { wanted, position };
  const found = {
    count: all.split(wanted).length - 1,
    number: all.slice(0, position).split(wanted).length,
  };
  let n = 0;
  while (position >= runs[n].length) position -= runs[n++].length;
  const node = nodes[n];
  let offset = 0;
  while (offset < node.length - 1 && (/\s/.test(node.data[offset]) || position-- > 0)) offset++;
  begin();
  blockOf(node)?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  // The block may be many pages long.
  const moves = (/** @type {Element} */ at) => scrollsAlong(at, getComputedStyle(at), "y");
  const box = nearest(parentOf(node), moves) ?? rootScroller();
  const top = box === rootScroller() ? 0 : box.getBoundingClientRect().top;
  await moveBox(box, "y", rectOfText(node, offset, offset + 1).top - top - sizeOf(box)[1] / 8);
  return found;
}

/** @param {[number, number]} position */
export function scrollPageTo([left, top]) {
  pageScroller().scrollTo({ left, top, behavior: "instant" });
}
