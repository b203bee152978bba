// The text of one value: a table cell, or a phrase in a card.

import { oneLine } from "../../page/dom.js";
import { switchIn } from "../../page/states.js";
import {
  BREAK,
  GAP,
  isSuperscript,
  partFigures,
  raisedFigure,
  superscript,
  TextReader,
} from "../../page/text.js";
import {
  controlText,
  isIcon,
  isStruck,
  keepsLines,
  linkOf,
  showsText,
} from "../../page/visible.js";
import { markScrambled } from "./fonts.js";

const ONE_FIGURE = /(?<=[¥￥$€£]|\d\.)[\v\f]+(?=\d)|(?<=\d)[\v\f]+(?=[.,]\d|\.[\v\f])/g;
const RELATIVE =
  /\bago$|^(just )?now$|^(yesterday|today|tomorrow)\b|^(last|next|this) [a-z]+$|^in \d|[秒钟时天周月年]前$|^(刚刚|现在|[今昨前]天|上周|上个?月|去年)/i;
const NOTE_MARK = /^(\[.*\]|\(\w{1,3}\)|[*†‡§¶①-⑳]+|[a-z]|注\s?\d*)$/;

/** Reads text as a value: with what fields hold, and without footnote marks or crossed-out parts. */
class ValueReader extends TextReader {
  /** What is crossed out, such as an old price. */
  struck = "";
  /** What its images and icons are called. */
  pictures = "";
  /** The link with the most text, and how much text that is. */
  link = "";
  linked = 0;
  /** Some of it is not bold. */
  plain = false;

  /** @param {Element} element @param {CSSStyleDeclaration} style */
  visit(element, style) {
    const start = this.text.length;
    const whole = this.wholeValue(element, style);
    if (whole !== null) this.text += ` ${whole} `;
    else if (element.localName !== "svg" && !isIcon(element, style)) super.visit(element, style);
    const own = this.text.slice(start);
    if (isStruck(element, style)) {
      this.struck += own;
      this.text = this.text.slice(0, start);
      return;
    }
    if (element.hasAttribute("title")) this.text = this.text.slice(0, start) + uncut(own, element);
    const link = linkOf(element);
    const linked = link ? own.trim().length : 0;
    if (linked > this.linked) Object.assign(this, { link, linked });
  }

  /** What an element stands for, whatever it holds. @param {Element} element @param {CSSStyleDeclaration} style */
  wholeValue(element, style) {
    if (element.role === "switch") return switchIn(element);
    const control = controlText(element, style);
    if (control !== null) return control;
    const name =
      element.getAttribute("aria-valuenow") ??
      element.getAttribute("alt") ??
      element.getAttribute("aria-label") ??
      (element.localName === "svg" ? element.querySelector("title")?.textContent : "");
    const named = name && style.visibility === "visible" && !element.hasAttribute("aria-expanded");
    if (named) this.pictures += ` ${name}`;
    const moment = absoluteTime(element);
    this.plain ||= moment !== "";
    return moment || null;
  }

  /** @param {Text} node @param {CSSStyleDeclaration} style */
  own(node, style) {
    if (!showsText(style)) return "";
    this.plain ||= Number(style.fontWeight) < 600;
    const text = markScrambled(node.data, style);
    return text.includes("\n") && keepsLines(style) ? text.replaceAll("\n", BREAK) : text;
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style */
  raised(element, style) {
    return raisedText(element, style, this.text.slice(-20));
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style */
  gapAround(element, style) {
    const space = spaceAround(style);
    // A narrow margin may only group a number's digits.
    return super.gapAround(element, style) || (space >= 5 ? BREAK : space >= 3 ? GAP : "");
  }
}

/**
 * What a cell says, without footnote marks, hidden sort keys and crossed-out values.
 * @param {Element} element
 */
export function wordsOf(element) {
  const words = new ValueReader();
  words.visit(element, getComputedStyle(element));
  const finish = (/** @type {string} */ text) => oneLine(partFigures(text.replace(ONE_FIGURE, "")));
  const shown = finish(words.text) || finish(words.struck);
  const text = shown || finish(words.pictures);
  const link = words.linked >= 0.4 * text.length ? words.link : "";
  return { text, link, bold: !words.plain, pictured: !shown };
}

/**
 * The moment that words such as "3 days ago" stand for, which are wrong by tomorrow; or "".
 * @param {Element} element
 */
export function absoluteTime(element) {
  const moment = element.getAttribute("datetime") ?? element.getAttribute("title") ?? "";
  if (!/\d{4}/.test(moment) || !/\d:\d\d|\d-\d\d-\d/.test(moment)) return "";
  const shown = oneLine((element.shadowRoot ?? element).textContent ?? "");
  return shown.length < 30 && RELATIVE.test(shown) ? oneLine(moment) : "";
}

/**
 * A text that ends in an ellipsis often stands whole in the element's tooltip.
 * @param {string} text
 * @param {Element} element
 */
export function uncut(text, element) {
  const start = /^(.+?)\s?(\.{3}|…+)$/.exec(oneLine(text))?.[1];
  const whole = oneLine(element.getAttribute("title") ?? "");
  return start && whole.startsWith(start) ? whole : text;
}

/** @param {CSSStyleDeclaration} style */
function spaceAround(style) {
  const sides = [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight];
  return Math.max(...sides.map((side) => Number.parseFloat(side) || 0));
}

/**
 * Set apart from its neighbours by a margin, as a badge is.
 * @param {CSSStyleDeclaration} style
 */
export function isSpaced(style) {
  return spaceAround(style) >= 3;
}

/**
 * What raised text adds to a value: nothing if it is a footnote mark, as opposed to cents, a power
 * or part of a word. Null if the element is not raised.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {string} preceding
 */
export function raisedText(element, style, preceding) {
  const figure = raisedFigure(element, style, preceding);
  if (figure !== null && /[\d₀-₉]$/.test(figure)) return figure;
  const inPage = element.localName === "a" && element.getAttribute("href")?.startsWith("#");
  const noted =
    element.role === "doc-noteref" || (inPage && /^\[\w{1,3}\]$/.test(element.textContent));
  if (figure === null && !noted && !isSuperscript(element, style)) return null;
  const text = oneLine(element.textContent ?? "");
  const before = preceding.replace(/[\v\f]/g, "");
  if (element.matches("a[href], :has(a[href])") || NOTE_MARK.test(text)) return "";
  if (!/^[-−]?\d+([,–]\s?\d+)*$/.test(text)) return text;
  const unit = /^[23]$/.test(text) && /(?<![a-z])([kcdm]?m|ft|mi|in|yd|s)$|米$/i.test(before);
  return unit || /(^|[×x*·]\s?)10$/.test(before.trim()) ? superscript(text) : "";
}
