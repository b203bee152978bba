// A card as a flat list of pieces: its texts, links and images.

import { childrenOf, oneLine } from "../../page/dom.js";
import { switchIn } from "../../page/states.js";
import {
  controlText,
  isIcon,
  isInline,
  isStruck,
  linkOf,
  shownStyle,
  showsText,
} from "../../page/visible.js";
import { isScrambled, markScrambled } from "./fonts.js";
import { isAdvert } from "./likeness.js";
import { extentOf } from "./lists.js";
import { absoluteTime, isSpaced, raisedText, uncut } from "./values.js";

const EMPHASIS = /^(em|mark|b|strong|i|u|font|sub|abbr|wbr)$/;
const HIGHLIGHT = "mark, .hl, .H, [class*=highlight i], [class*=keyword i]";
const LAZY_SOURCES = ["data-src", "data-original", "data-lazy-src", "data-lazy-img", "data-lazy"];

/**
 * @typedef {object} Place Where in the card something stands.
 * @property {string} path
 * @property {string} classes
 * @property {number} position
 * @property {boolean} struck
 */

/**
 * @typedef {Place & {
 *   text: string, kind: string, size: number, named?: boolean, first?: DOMRect, last?: DOMRect
 * }} Run
 */

/**
 * @param {Element} card
 * @param {number} offset
 */
export function readCard(card, offset) {
  const reader = new CardReader();
  for (const [at, part] of extentOf(card).entries()) {
    const path = at || /^h\d$/.test(part.localName) ? part.localName : "";
    const classes = at ? [...part.classList].join(" ") : "";
    reader.open = null;
    reader.visit(part, getComputedStyle(part), { path, classes, position: at, struck: false });
  }
  return { pieces: reader.pieces(), advert: isAdvert(card), offset };
}

class CardReader {
  /** @type {Run[]} */
  texts = [];
  /** @type {Map<string, Run>} */
  references = new Map();
  /** @type {Run | null} The piece that the next text continues. */
  open = null;

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Place} outer
   */
  visit(element, style, outer) {
    const place = { ...outer, struck: outer.struck || isStruck(element, style) };
    this.refer("link", linkOf(element), place);
    this.refer("image", imageOf(element, style), place);
    const control =
      (element.role === "switch" && switchIn(element)) ||
      absoluteTime(element) ||
      controlText(element, style);
    if (control !== null || element.localName === "svg" || isIcon(element, style)) {
      this.write(control ?? "", element, style, place);
      return;
    }
    const count = this.texts.length;
    const nodes = [...childrenOf(element)];
    this.write(generated(element, "::before"), element, style, place);
    for (const node of nodes) {
      if (node instanceof Text && showsText(style)) {
        this.write(markScrambled(node.data, style), node, style, place);
      } else if (node instanceof Element) this.enter(node, nodes, place);
    }
    this.write(generated(element, "::after"), element, style, place);
    // A picture, an icon or a row of stars has only its name to say.
    if (count === this.texts.length && !this.open && !element.matches("a, button")) {
      const [name] = ["alt", "aria-label", "title"].flatMap((n) => element.getAttribute(n) || []);
      if (name?.trim() && style.visibility === "visible") {
        this.texts.push({ ...place, text: name, kind: "text", size: 0, named: true });
      }
    } else if (this.texts.length === count + 1) {
      this.texts[count].text = uncut(this.texts[count].text, element);
    }
  }

  /**
   * @param {Element} child
   * @param {Node[]} siblings
   * @param {Place} place
   */
  enter(child, siblings, place) {
    const style = shownStyle(child);
    if (!style) return;
    const raised = this.open && raisedText(child, style, this.open.text);
    if (this.open && raised !== null) {
      this.open.text += raised;
    } else if (child.localName !== "br" && inPhrase(child, style, siblings)) {
      this.visit(child, style, place);
    } else {
      const classes = [...place.classes.split(" ").slice(-2), ...child.classList];
      this.open = null;
      this.visit(child, style, {
        path: `${place.path}>${child.localName}`,
        classes: classes.join(" ").trim(),
        position: siblings.filter((node) => node instanceof Element).indexOf(child),
        struck: place.struck,
      });
      this.open = null;
    }
  }

  /**
   * @param {string} text
   * @param {Node} node
   * @param {CSSStyleDeclaration} style
   * @param {Place} place
   */
  write(text, node, style, place) {
    if (!text.trim()) {
      if (this.open) this.open.text += text;
      return;
    }
    const range = new Range();
    range.selectNode(node);
    const boxes = [...range.getClientRects()];
    if (!this.open) {
      const size = Number.parseFloat(style.fontSize);
      this.open = { ...place, text: "", kind: "text", size, first: boxes[0] };
      this.texts.push(this.open);
    }
    this.open.text += text;
    this.open.last = boxes.at(-1);
  }

  /**
   * @param {"link" | "image"} kind
   * @param {string} url
   * @param {Place} place
   */
  refer(kind, url, place) {
    if (url && !this.references.has(url)) {
      this.references.set(url, { ...place, struck: false, text: url, kind, size: 0 });
    }
  }

  /** Texts first, so that a link round half a price cannot part it from the other half. */
  pieces() {
    const references = [...this.references.values()].sort((a, b) => b.kind.localeCompare(a.kind));
    const seen = this.texts.filter((run) => !run.named).map((run) => run.text.replace(/\s+/g, ""));
    const repeats = (/** @type {Run} */ run) => {
      const name = run.text.replace(/\s+/g, "");
      return seen.some((text) => text.includes(name) || (text.length > 5 && name.includes(text)));
    };
    const texts = this.texts.filter((run) => !run.named || !repeats(run));
    return [...texts, ...references].map((run, at, runs) => {
      const { text, kind, path, classes, position, struck, size } = run;
      const touches = at > 0 && adjoins(runs[at - 1], run);
      return {
        text: oneLine(text),
        path,
        classes,
        position,
        ...(kind !== "text" && { kind }),
        ...(struck && { struck }),
        ...(isScrambled(text) && { scrambled: true }),
        ...(touches && { touches, smaller: size < runs[at - 1].size }),
      };
    });
  }
}

/**
 * Whether an inline element only stresses some words of a longer text.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Node[]} siblings
 */
function inPhrase(element, style, siblings) {
  if (!isInline(style) || isSpaced(style) || isStruck(element, style)) return false;
  if (siblings.some((node) => node instanceof Element && node.matches(HIGHLIGHT))) return true;
  if (style.backgroundColor !== "rgba(0, 0, 0, 0)") return false;
  const words = (/** @type {Node} */ node) => node instanceof Text && /\p{L}/u.test(node.data);
  const at = siblings.indexOf(element);
  const [before, after] = [siblings.slice(0, at).some(words), siblings.slice(at + 1).some(words)];
  // A bold figure at the start of a line, and a space after it, is a rank.
  const rank = !before && /^\d{1,3}\.?$/.test(element.textContent ?? "");
  if (rank && /^\s.{4}/.test(element.nextSibling?.textContent ?? "")) return false;
  return EMPHASIS.test(element.localName) ? before || after : before && after;
}

/**
 * @param {Run} left
 * @param {Run} right
 */
function adjoins({ last, size }, { first }) {
  if (!last || !first) return false;
  const level = first.top < last.bottom - 2 && last.top < first.bottom - 2;
  return level && first.left >= last.left && first.left - last.right < 0.6 * size;
}

/**
 * Words that a style sheet adds, such as a currency sign or the label of an advert.
 * @param {Element} element
 * @param {string} pseudo
 */
function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const text = /^"([^"\\]*)"$/.exec(style.content)?.[1] ?? "";
  return /[\p{L}\p{Sc}°℃%]/u.test(text) && style.display !== "none" && showsText(style) ? text : "";
}

/**
 * The address of a picture, even of one that has not been loaded yet.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function imageOf(element, style) {
  const sources =
    element instanceof HTMLImageElement
      ? [...LAZY_SOURCES.map((name) => element.getAttribute(name)), element.currentSrc, element.src]
      : [/^url\("(.*?)"\)/.exec(style.backgroundImage)?.[1]];
  // A small background is an icon cut from a sheet of them.
  if (!(element instanceof HTMLImageElement) && (!sources[0] || element.clientHeight < 40))
    return "";
  const urls = sources.map((source) => (source && URL.parse(source, document.baseURI)?.href) || "");
  return urls.find((url) => /^https?:/.test(url)) ?? "";
}
