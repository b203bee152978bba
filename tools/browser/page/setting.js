// What an element passes down to its descendants: where they may be drawn, and on what.

/**
 * @typedef {import("./dom.js").Box} Box
 *
 * @typedef {object} Setting What an element inherits from its ancestors.
 * @property {Box} clip
 * @property {Box} outerClip The clip of absolutely positioned descendants.
 * @property {Box | null} port What is really in sight of a short box that is read whole.
 * @property {boolean} diagram In a drawing whose shapes are described.
 * @property {boolean} charted In a chart whose data is on offer.
 * @property {string} backdrop The colour behind the text, if it is certain.
 * @property {string} cursor
 * @property {"" | "implied" | "declared"} control
 * @property {Set<Element> | null} delegates Children whose clicks their parent handles.
 * @property {boolean} flat Blocks do not break the line, as in a table's row.
 * @property {boolean} mute Its text is already the name of a field.
 * @property {boolean} fixed
 * @property {Set<Element> | null} cards Of the list that it is in.
 * @property {Set<Element> | null} days Of the calendar that it is in.
 */

const LONGEST_READ_WHOLE = 1200;
const NOTHING = { top: 0, bottom: 0, left: 0, right: 0 };

/** @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect @param {Setting} outer @returns {Setting} */
export function settingInside(element, style, rect, outer) {
  const { position, backgroundColor } = style;
  const inner = { ...outer, cursor: style.cursor, fixed: outer.fixed || position === "fixed" };
  if (
    style.overflow !== "visible" &&
    !/^(inline|contents)$/.test(style.display) &&
    !isViewport(element)
  ) {
    inner.clip = clipInside(style, rect, outer.clip);
    // Scrolling through a short box would cost a step for every few lines.
    if (/auto|scroll/.test(style.overflowY) && inner.clip !== NOTHING && isShort(element)) {
      inner.port = inner.clip;
      inner.clip = { ...inner.clip, top: outer.clip.top, bottom: outer.clip.bottom };
    }
  }
  if (position === "fixed" && inner.port === outer.port) inner.port = null;
  if (position !== "static") inner.outerClip = inner.clip;
  if (style.backgroundImage !== "none" || element instanceof SVGElement) inner.backdrop = "";
  else if (backgroundColor.startsWith("rgb("))
    inner.backdrop = position === "static" ? backgroundColor : "";
  else if (
    position !== "static" ||
    backgroundColor !== "rgba(0, 0, 0, 0)" ||
    style.display === "grid"
  )
    inner.backdrop = "";
  return inner;
}

/** @param {Element} box */
function isShort({ scrollHeight, clientHeight }) {
  return clientHeight > 30 && scrollHeight > clientHeight && scrollHeight <= LONGEST_READ_WHOLE;
}

/** Its overflow applies to the window, not to its own box. @param {Element} element */
export function isViewport(element) {
  const root = document.documentElement;
  return (
    element === root || (element === document.body && getComputedStyle(root).overflow === "visible")
  );
}

/** @param {CSSStyleDeclaration} style @param {DOMRect} rect @param {Box} clip @returns {Box} */
function clipInside(style, rect, clip) {
  if (rect.width <= 1 || rect.height <= 1) return NOTHING;
  const inner = { ...clip };
  // When the whole page is wanted, so is what a box holds out of sight.
  const scrollsDown = /auto|scroll/.test(style.overflowY);
  if (style.overflowY !== "visible" && (Number.isFinite(clip.bottom) || !scrollsDown)) {
    inner.top = Math.max(clip.top, rect.top);
    inner.bottom = Math.min(clip.bottom, rect.bottom);
  }
  if (/hidden|clip/.test(style.overflowX)) {
    inner.left = Math.max(clip.left, rect.left);
    inner.right = Math.min(clip.right, rect.right);
  } else if (style.overflowX !== "visible") inner.right = Math.max(clip.right, rect.right + 2000);
  return inner;
}
