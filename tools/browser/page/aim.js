// Where a pointer must be to touch an element and nothing else.

import { declaredRole, isDisabled, standIn } from "./controls.js";
import { coverOf, isVeil, OTHER_CONTROLS, reaches, spotsOn } from "./cover.js";
import { ask, holds, nearest, nextFrame, overlaps, Refusal, topmostAt, viewport } from "./dom.js";
import { originOf } from "./looks.js";
import { news } from "./news.js";
import { begin } from "./settle.js";
import { textOf } from "./text.js";

/** Shares of the window, tried in this order. */
const OUTSIDE = [0.95, 0.02, 0.8, 0.2, 0.65, 0.35, 0.5];

/** @param {Element} element */
function freeSpot(element) {
  let nested = null;
  for (const spot of spotsOn(element, viewport())) {
    const hit = topmostAt(spot.x, spot.y);
    if (!reaches(element, hit)) continue;
    // The middle of a card may be its "delete" button.
    const control = nearest(hit, (at) => at === element || at.matches(OTHER_CONTROLS));
    if (control === element || !holds(element, control)) return spot;
    nested ??= spot;
  }
  return nested;
}

/** A point counted from the element's corner, if it is on top there. @param {Element} element @param {number[]} at */
function spotAt(element, [across, down]) {
  const { width, height } = element.getBoundingClientRect();
  if (across < 0 || down < 0 || across > width || down > height) {
    const size = `${Math.round(width)}x${Math.round(height)}`;
    throw new Refusal(
      `${across},${down} is outside it; points count from its corner, within ${size}`,
    );
  }
  const origin = originOf(element);
  const spot = { x: origin.x + across, y: origin.y + down };
  const hit = topmostAt(spot.x, spot.y);
  // Risk is judged by the element, so a point must not reach another control inside it.
  const control = nearest(hit, (each) => each === element || each.matches(OTHER_CONTROLS));
  if (control !== element && holds(element, control))
    throw new Refusal("another control is at that point; use its index");
  return reaches(element, hit) ? spot : null;
}

/**
 * Starts an action on an element: brings it into sight and finds a point that touches it.
 * @param {Element} element
 * @param {{evenIfDisabled?: boolean, reveal?: boolean, at?: number[]}} options `reveal` scrolls in any case.
 * @returns {Promise<{x: number, y: number, pictured: boolean} | {cover: string, veiled: boolean}>}
 */
export async function aim(element, { evenIfDisabled = false, reveal = false, at }) {
  if (!evenIfDisabled && isDisabled(element)) throw new Refusal("it is disabled");
  const face = standIn(element) ?? element;
  if (
    !face.checkVisibility({ checkVisibilityCSS: true }) &&
    getComputedStyle(face).display !== "contents"
  ) {
    throw new Refusal("it is hidden now");
  }
  const find = () => (at ? spotAt(face, at) : freeSpot(face));
  let spot = reveal ? null : find();
  if (!spot) {
    face.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    // The compositor routes input by the last frame that it drew.
    await nextFrame();
    await nextFrame();
    news();
    spot = find();
  }
  begin(element);
  if (spot) return { ...spot, pictured: getComputedStyle(face).content.startsWith("url") };
  if (!overlaps(face.getBoundingClientRect(), viewport()))
    throw new Refusal("it cannot be scrolled into sight");
  const cover = coverOf(face, viewport());
  return { cover: cover ? textOf(cover) : "", veiled: !!cover && isVeil(cover) };
}

/**
 * A point inside a frame, in this document's coordinates; null if the frame is not on top there.
 * @param {Element} frame @param {{x: number, y: number}} point @param {boolean} scrolled
 */
export async function throughFrame(frame, point, scrolled) {
  if (scrolled) {
    await nextFrame();
    await nextFrame();
    news();
  }
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = rect.width / /** @type {HTMLElement} */ (frame).offsetWidth;
  const x = rect.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft) + point.x) * scale;
  const y = rect.top + (frame.clientTop + Number.parseFloat(style.paddingTop) + point.y) * scale;
  begin();
  return topmostAt(x, y) === frame ? { x, y } : null;
}

/** A point beside the popup that an element is in or has opened, where a click sets off nothing else. @param {Element} element */
export function spotOutside(element) {
  const floats = (/** @type {Element} */ at) =>
    /absolute|fixed/.test(getComputedStyle(at).position) && (at.matches("dialog") || !isVeil(at));
  const acts = (/** @type {Element} */ at) =>
    at.matches(`${OTHER_CONTROLS},label,summary,iframe,canvas,video`) ||
    declaredRole(at) ||
    getComputedStyle(at).cursor === "pointer" ||
    (ask("listens", at) && at.clientWidth * at.clientHeight < (innerWidth * innerHeight) / 3);
  begin(element);
  for (const across of OUTSIDE) {
    for (const down of OUTSIDE) {
      const [x, y] = [across * innerWidth, down * innerHeight];
      const hit = topmostAt(x, y);
      const { left, right, top, bottom } = hit?.getBoundingClientRect() ?? viewport();
      const onBackdrop = hit?.matches("dialog") && (x < left || x > right || y < top || y > bottom);
      const onVeil = hit && !hit.matches("dialog") && isVeil(hit) && !hit.matches(OTHER_CONTROLS);
      if (onBackdrop || onVeil) return { x, y };
      if (hit && !holds(element, hit) && !nearest(hit, (at) => floats(at) || acts(at)))
        return { x, y };
    }
  }
  throw new Refusal("there is no free spot outside it; try Escape");
}

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  const hit = topmostAt(x, y);
  return nearest(hit, (at) => at.matches(OTHER_CONTROLS)) ?? hit;
}
