// Scrolling the page and its boxes.

import { blockOf, lineage, nearest, nextFrame, parentOf, textNodes } from "./dom.js";
import { rectOfText } from "./reach.js";
import { extentOf, pageScroller, rootScroller, scrollsItself, sizeOf } from "./scrollers.js";
import { begin } from "./settle.js";

/** Consecutive pages overlap, so that a sticky header hides nothing. */
const PAGE = 0.9;

/**
 * Scrolls the box that an element is, or is in; without one, the page.
 * @param {Element | null} element @param {"up" | "down" | "left" | "right"} direction @param {number} pages
 */
export async function scroll(element, direction, pages) {
  const upright = direction === "up" || direction === "down";
  const moves = (/** @type {Element} */ at) =>
    (scrollsItself(at, getComputedStyle(at)) || at.matches("textarea")) &&
    (upright ? at.scrollHeight > at.clientHeight + 8 : at.scrollWidth > at.clientWidth + 8);
  const within = element?.matches("[role=grid],[role=table],table")
    ? [...element.querySelectorAll("*")].slice(0, 200)
    : [];
  const box = element
    ? ([element, ...within, ...lineage(element)].find(moves) ?? pageScroller())
    : pageScroller();
  const [width, height] = sizeOf(box);
  const distance = pages * PAGE * (upright ? height : width) * (/up|left/.test(direction) ? -1 : 1);
  const before = [box.scrollLeft, box.scrollTop].join();
  begin();
  box.scrollBy({ [upright ? "top" : "left"]: distance, behavior: "instant" });
  const moved = before !== [box.scrollLeft, box.scrollTop].join();
  await nextFrame();
  return { moved, extent: extentOf(box) };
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
  const box =
    nearest(parentOf(node), (at) => scrollsItself(at, getComputedStyle(at))) ?? rootScroller();
  const top = box === rootScroller() ? 0 : box.getBoundingClientRect().top;
  box.scrollBy({
    top: rectOfText(node, offset, offset + 1).top - top - sizeOf(box)[1] / 8,
    behavior: "instant",
  });
  await nextFrame();
  return found;
}

/** @param {[number, number]} position */
export function scrollPageTo([left, top]) {
  pageScroller().scrollTo({ left, top, behavior: "instant" });
}
