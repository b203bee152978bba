// An element's text as a person reads it. Labels, the observation and collected values all rest on it.

import { childrenOf, hasInk, tidy } from "./dom.js";
import { isInline, shownStyle } from "./visible.js";

/** These two are white space, and stand where the layout parts two texts by a margin or as blocks. */
export const GAP = "\v";
export const BREAK = "\f";

const STACKED_FIGURES = /(?<=\d)[^\S\f]*\f\s*(?=\d{3}(?!\d))/g;
const CURRENCY = "[¥￥$€£]";

/** Reads the visible text of an element, in order. */
export class TextReader {
  text = "";

  /** @param {number} limit How many characters are enough. */
  constructor(limit = Number.POSITIVE_INFINITY) {
    this.limit = limit;
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style */
  visit(element, style) {
    for (const node of childrenOf(element)) {
      if (this.text.length > this.limit && tidy(this.text).length > this.limit) return;
      if (node instanceof Text) this.text += node.data.trim() ? this.own(node, style) : node.data;
      else if (node instanceof Element) this.enter(node);
    }
  }

  /** @param {Element} child */
  enter(child) {
    const style = shownStyle(child);
    if (!style) return;
    const raised = this.raised(child, style);
    if (raised !== null) this.text = (raised ? this.text.trimEnd() : this.text) + raised;
    else {
      const gap = this.gapAround(child, style);
      this.text += gap;
      this.visit(child, style);
      this.text += gap;
    }
  }

  /** @param {Text} node @param {CSSStyleDeclaration} style */
  own(node, style) {
    return hasInk(style) ? node.data : "";
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style */
  raised(element, style) {
    return raisedFigure(element, style, this.text.slice(-20));
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @returns {string} */
  gapAround(element, style) {
    return isInline(style) && element.localName !== "br" ? "" : BREAK;
  }
}

/** The first visible words of an element. @param {Element} element */
export function textOf(element, limit = 400) {
  const style = shownStyle(element);
  const reader = new TextReader(limit);
  if (style) reader.visit(element, style);
  return tidy(partFigures(reader.text)).slice(0, limit);
}

/** The visible text nodes in an element, in reading order. @param {Element} element @returns {Generator<Text>} */
export function* textNodes(element) {
  const style = shownStyle(element);
  if (!style) return;
  for (const child of childrenOf(element)) {
    if (child instanceof Element) yield* textNodes(child);
    else if (child instanceof Text && hasInk(style)) yield child;
  }
}

/** With only a space between them, 825 above 900 would read as 825 900. @param {string} text */
export function partFigures(text) {
  return text.replace(STACKED_FIGURES, "; ");
}

/** Whether two texts meet in such a pair of figures. @param {string} before @param {string} after */
export function areStacked(before, after) {
  const seam = /\d\s*$/.exec(before)?.[0];
  return !!seam && (seam + after.trimStart().slice(0, 4)).search(STACKED_FIGURES) >= 0;
}

/** @param {string} digits @param {string} glyphs The ten digits, and a minus. */
function written(digits, glyphs) {
  return digits.replace(/[-−]/, glyphs[10]).replace(/\d/g, (digit) => glyphs[Number(digit)]);
}

/** @param {string} digits */
export function superscript(digits) {
  return written(digits, "⁰¹²³⁴⁵⁶⁷⁸⁹⁻");
}

/** @param {Element} element @param {CSSStyleDeclaration} style */
export function isSuperscript(element, style) {
  return element.localName === "sup" || style.verticalAlign === "super";
}

/** Smaller than what it follows closely, and well above that one's foot. @param {Element} element */
function isLifted(element) {
  let before = element.previousSibling;
  while (before && !before.textContent?.trim()) before = before.previousSibling;
  if (!before || element.firstElementChild) return false;
  const [own, other] = [element, before].map((node) => {
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()].at(-1);
  });
  if (!own || !other || Math.abs(own.left - other.right) > other.height / 4) return false;
  const lift = other.bottom - own.bottom;
  return own.height < 0.85 * other.height && lift > 0.2 * other.height && lift < other.height;
}

/**
 * Digits set above or below the end of a figure, written so that they cannot run into it: as cents,
 * or as they look. Null for any other element.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {string} preceding
 */
export function raisedFigure(element, style, preceding) {
  if (!/\d\.?\s*$/.test(preceding)) return null;
  const before = preceding.replace(/[\v\f]/g, "");
  if (!/\d\.?\s?$/.test(before) || element.childElementCount > 1) return null;
  const digits = element.textContent?.trim() ?? "";
  if (!/^[-−]?\d{1,4}([,–]\s?\d+)*$/.test(digits) || element.matches("a,:has(a)")) return null;
  if (style.verticalAlign === "sub") return written(digits, "₀₁₂₃₄₅₆₇₈₉₋");
  if (!isSuperscript(element, style) && !isLifted(element)) return null;
  const priced =
    new RegExp(`${CURRENCY}\\s?[\\d,]+\\.?\\s?$`).test(before) ||
    new RegExp(`^\\s*(${CURRENCY}|元)`).test(element.nextSibling?.textContent ?? "");
  if (!priced || !/^\d\d$/.test(digits)) return superscript(digits);
  return before.trimEnd().endsWith(".") ? digits : `.${digits}`;
}
