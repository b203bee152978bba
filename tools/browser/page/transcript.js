// What a walk writes down: words, and the breaks between lines and cells.

import { overlaps } from "./dom.js";
import { iconText, isShape, placeText, shapeText, swatchText } from "./looks.js";
import { rectOfText, textWithin } from "./reach.js";
import { iconsIn, tickAmong } from "./states.js";
import { areStacked, BREAK } from "./text.js";
import { keepsLines } from "./visible.js";

/**
 * @typedef {import("./walk.js").Piece} Piece
 * @typedef {import("./setting.js").Setting} Setting
 */

const MOST_SWATCHES = 40;
const SMALLEST_PICTURE = 48;

export class Transcript {
  /** @type {Piece[]} */
  pieces = [];
  words = 0;
  /** The end of the text on the present line. */
  recent = "";
  swatches = 0;
  weekTop = Number.NaN;

  /** @param {"" | " " | "line" | "cell"} edge */
  separate(edge) {
    const last = this.pieces.at(-1);
    if (edge === "cell" || edge === "line") this.recent = "";
    if (edge === "cell" || (edge === "line" && last !== "line")) this.pieces.push(edge);
    else if (edge === " " && typeof last === "object" && "text" in last) last.text += " ";
  }

  /** @param {Text} node @param {CSSStyleDeclaration} style @param {DOMRect} parent @param {Setting} setting */
  text(node, style, parent, { clip, fixed, flat }) {
    const inside =
      parent.height > 0 &&
      parent.top >= clip.top &&
      parent.bottom <= clip.bottom &&
      overlaps(parent, clip);
    const rect =
      inside && parent.height < 200 && style.textIndent === "0px" ? parent : rectOfText(node);
    if (!overlaps(rect, clip)) return;
    const long = node.length > 500 && (rect.top < clip.top || rect.bottom > clip.bottom);
    const text = long ? textWithin(node, clip) : node.data;
    const lines = text.includes("\n") && keepsLines(style) ? text.split("\n") : [text];
    for (const [n, line] of lines.entries()) {
      if (n) this.separate(flat ? " " : "line");
      if (areStacked(n ? this.recent + BREAK : this.recent, line)) this.append("; ");
      this.recent = (this.recent + line).slice(-20);
      this.pieces.push({ text: line, top: Math.max(rect.top, clip.top), fixed });
    }
    if (/[\p{L}\p{N}]/u.test(text)) this.words++;
  }

  /** Joins text to the last words. @param {string} text */
  append(text) {
    const last = this.pieces.findLast((piece) => typeof piece === "object" && "text" in piece);
    if (last) last.text = last.text.trimEnd() + text;
    this.recent = "";
  }

  /** A calendar reads a week to a line, however it is marked up. @param {DOMRect} day */
  startWeek({ top, height }) {
    if (!(Math.abs(top - this.weekTop) < height / 2)) this.separate("line");
    this.weekTop = top;
  }

  /** @param {{text: string, top: number}[]} lines @param {Setting} setting */
  code(lines, { fixed }) {
    for (const { text, top } of lines) {
      this.pieces.push("line", { text, top, fixed, indent: /^\s*/.exec(text)?.[0] });
    }
  }

  /** A cell that shows only a tick or a cross. @param {Element} cell @param {DOMRect} rect @param {Setting} setting */
  tick(cell, rect, { fixed }) {
    const text = cell.firstElementChild ? tickAmong(iconsIn(cell)) : "";
    if (text) this.pieces.push({ text, top: rect.top, fixed });
  }

  /** @param {Element} image @param {DOMRect} rect @param {Setting} setting */
  image(image, rect, { fixed, cards }) {
    const alt = image.getAttribute("alt");
    // An empty alt declares a decoration.
    const unnamed = alt === null && !cards && Math.min(rect.width, rect.height) >= SMALLEST_PICTURE;
    const text = alt?.trim() && rect.width > 8 ? `image: ${alt.trim()}` : unnamed ? "image" : "";
    if (text) this.pieces.push({ text: ` (${text}) `, top: rect.top, fixed });
  }

  /** @param {Element} element @param {DOMRect} rect @param {Setting} setting */
  place(element, rect, { fixed }) {
    const text = placeText(element, rect);
    if (text) this.pieces.push({ text, top: rect.top, fixed, aside: true });
  }

  /**
   * Describes a shape, an icon or a patch of colour that is no control.
   * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect
   * @param {Setting} setting @param {boolean} drawn
   */
  figure(element, style, rect, { diagram, control, fixed }, drawn) {
    let text = "";
    if (diagram) text = isShape(element) ? shapeText(element, rect) : "";
    else if (drawn && !control && !element.firstChild && this.swatches < MOST_SWATCHES) {
      if (/^(div|span|i|td)$/.test(element.localName))
        text = iconText(element, style, rect) || swatchText(style, rect);
      if (text) this.swatches++;
    }
    if (text && diagram) this.separate("line");
    if (text) this.pieces.push({ text, top: rect.top, fixed });
  }
}
