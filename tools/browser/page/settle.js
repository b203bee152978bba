// Waiting until the page has finished reacting to an action.

import { tickOf } from "./controls.js";
import { ask, focused, nextFrame } from "./dom.js";
import { forgetWalk, news } from "./news.js";
import { textOf } from "./text.js";

const LONGEST_STIR_MS = 600;
const LONGEST_ANIMATION_MS = 1000;
/** Pictures may take long, but some pages start their scripts only once all of them are in. */
const LONGEST_LOAD_MS = 1000;
const REST_MS = 60;
const MOST_UNSEEN_FRAMES = 6;
const entered = performance.now();
const EVERY_CHANGE = { subtree: true, childList: true, attributes: true, characterData: true };
const MOVING =
  /opacity|transform|translate|scale|height|width|top|left|right|bottom|visibility|clip|grid/i;

/** Nodes that keep changing by themselves, such as a clock. */
const tickers = new WeakSet();
const stirred = new Set();
/** The elements that changed last. @type {Node[]} */
let touched = [];
const watcher = new MutationObserver((records) => {
  for (const { target } of records) if (!tickers.has(target)) stirred.add(target);
  touched = records.slice(-5).flatMap(({ target, addedNodes }) => addedNodes[0] ?? target);
});
let downloading = false;
/** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  downloading ||= typeof event.downloadRequest === "string";
});

/** @type {Element | undefined} */
let subject;

/** From now on, the page's timers count as the action's doing. @param {Element} [target] */
export function begin(target) {
  subject = target;
  downloading = false;
  forgetWalk();
  ask("begin");
  touched = [];
  watcher.observe(document, EVERY_CHANGE);
}

function isBlank() {
  const { body } = document;
  return (
    !!body &&
    document.scripts.length > 0 &&
    !body.querySelector("input,button,img,canvas,iframe") &&
    !textOf(body, 1)
  );
}

function isAnimating() {
  return document.getAnimations().some(({ playState, effect, timeline }) => {
    if (
      playState !== "running" ||
      !(effect instanceof KeyframeEffect) ||
      timeline !== document.timeline
    )
      return false;
    if (Number(effect.getComputedTiming().endTime) > LONGEST_ANIMATION_MS) return false;
    return effect
      .getKeyframes()
      .some((frame) => Object.keys(frame).some((key) => MOVING.test(key)));
  });
}

/** A popup is often laid out unseen for a few frames before it fades in. @param {Node} node */
function isAboutToShow(node) {
  if (!(node instanceof Element) || node.childElementCount > 20 || !node.checkVisibility())
    return false;
  return !!node.textContent.trim() && !textOf(node, 1);
}

/** Returns after a frame with no timer, animation or change, or at the limit. @param {number} limit Milliseconds. */
export async function settle(limit) {
  const start = performance.now();
  let [lastBusy, calm] = [start, 0];
  watcher.observe(document, EVERY_CHANGE);
  const root = focused()?.getRootNode();
  if (root) watcher.observe(root, EVERY_CHANGE);
  for (;;) {
    stirred.clear();
    const scrolled = scrollY;
    await nextFrame();
    const now = performance.now();
    if (now - start > limit) break;
    const moving = now - start < LONGEST_ANIMATION_MS && (scrolled !== scrollY || isAnimating());
    const loading =
      now - entered < LONGEST_LOAD_MS && (document.readyState !== "complete" || isBlank());
    if (moving || loading || ask("waits")) lastBusy = now;
    else if (now - lastBusy > LONGEST_STIR_MS) break;
    else if (stirred.size) calm = 0;
    else if (++calm > MOST_UNSEEN_FRAMES || !touched.some(isAboutToShow)) break;
  }
  for (const node of stirred) tickers.add(node);
  watcher.disconnect();
}

/**
 * Returns once the page can take another move of a drag. Libraries ignore moves until a short timer
 * or an animation has ended. Timers fire in order, so this one follows theirs under any load.
 */
export async function rest() {
  const start = performance.now();
  do await nextFrame();
  while (isAnimating() && performance.now() - start < LONGEST_ANIMATION_MS);
  await new Promise((resolve) => setTimeout(resolve, REST_MS));
}

/** What came of the action. It takes a walk, so it is asked only once all is quiet. */
export function aftermath() {
  return { ...news(), downloading, tick: subject?.isConnected ? tickOf(subject) : "" };
}

/** Returns once the document is parsed, or at the limit. @param {number} limit Milliseconds. */
export function parsed(limit) {
  // A document that a script writes may never be closed.
  const fetched = performance.getEntriesByType("navigation")[0]?.name.startsWith("http");
  if (document.readyState !== "loading" || !fetched) return null;
  return new Promise((resolve) => {
    document.addEventListener("DOMContentLoaded", () => resolve(null));
    setTimeout(resolve, limit, null);
  });
}
