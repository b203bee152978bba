// Walks of what is in sight, and what each of them shows that the last one did not.

import { overlaps, tidy } from "./dom.js";
import { Walk } from "./walk.js";

/** @typedef {import("./walk.js").Mark} Mark */

const MARGIN_ABOVE = 50;
const MARGIN_BELOW = 400;
const CALENDAR_HEADING = 100;
const FRESH_MS = 200;

let seenControls = new WeakSet();
let seenText = new Set();
let seenAt = 0;
let seenCalendars = 0;
/** The part of this frame that its parent shows. */
let shown = { top: -Infinity, bottom: Infinity };

function walkInSight() {
  return new Walk({
    top: Math.max(-MARGIN_ABOVE, shown.top),
    bottom: Math.min(innerHeight + MARGIN_BELOW, shown.bottom),
    left: Math.min(0, -scrollX),
    right: Math.max(innerWidth, document.documentElement?.scrollWidth ?? 0),
  });
}

export function walkEverything() {
  return new Walk({ top: -scrollY - 1e7, bottom: Infinity, left: -scrollX, right: Infinity });
}

/** An observation usually follows an action at once, and then the action's last walk will do. */
let lastWalk = /** @type {{walk: Walk, at: number} | null} */ (null);
const changes = new MutationObserver(forgetWalk);

export function forgetWalk() {
  lastWalk = null;
  changes.disconnect();
}

/** What has come into sight since the last look. */
export function news() {
  const walk = walkInSight();
  lastWalk = { walk, at: performance.now() };
  changes.observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
    characterData: true,
  });
  return newsOf(walk);
}

/** @param {Walk} walk */
function newsOf(walk) {
  const controls = walk.marks.filter((mark) => mark.role && mark.kind !== "region");
  const texts = new Set(
    walk.pieces.flatMap((p) =>
      typeof p === "object" && "text" in p && !p.aside ? tidy(p.text) : [],
    ),
  );
  const added = [...texts].filter((text) => text && !seenText.has(text));
  const removed = [...seenText].some((text) => !texts.has(text));
  // What has only been scrolled into reach, or moved up as something closed, is no news.
  const scrolled = scrollY - seenAt;
  const bottom = (removed ? innerHeight : walk.band.bottom) - scrolled;
  const wasInReach = (/** @type {Mark} */ { rect, fixed }) =>
    fixed || (rect.top < bottom && rect.bottom > walk.band.top - scrolled);
  // Another month's days do not upset a batch of actions that is turning to a later one.
  const calendars = walk.calendars.length === seenCalendars ? walk.calendars : [];
  const turned = (/** @type {Mark} */ { rect }) =>
    calendars.some(({ top, bottom, left, right }) =>
      overlaps(rect, { top: top - CALENDAR_HEADING, bottom, left, right }),
    );
  const fresh = controls.filter(
    (mark) => !seenControls.has(mark.element) && wasInReach(mark) && !turned(mark),
  );
  seenControls = new WeakSet(controls.map((mark) => mark.element));
  [seenText, seenAt, seenCalendars] = [texts, scrollY, walk.calendars.length];
  return { controls: fresh.length, text: added.join(" ").slice(0, 2000), removed };
}

/** @param {{top: number, bottom: number} | null} band The part of a frame that its parent shows. */
export function walkToObserve(band) {
  if (band) shown = band;
  const recent = !band && lastWalk && performance.now() - lastWalk.at < FRESH_MS ? lastWalk : null;
  const walk = recent?.walk ?? walkInSight();
  if (!recent) newsOf(walk);
  forgetWalk();
  return walk;
}
