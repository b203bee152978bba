// The whole page as text, with the element that holds each part. Fields are found in it by label.

import { heldBy, tickOf } from "./controls.js";
import { childrenOf, hasInk, isClippedAway, lineage, tidy, UNREAD } from "./dom.js";
import { readBack } from "./fields.js";
import { nameOf } from "./names.js";
import { textOf } from "./text.js";

const OUTLINE_CHARACTERS = 300_000;
const OUTLINE_HEADINGS = /^(h[1-6]|caption|legend)$/;
const OUTLINE_SCOPES = /^(section|aside|article|nav|main|table|fieldset|dialog|footer)$/;
const OUTLINE_FIELDS = /^(input|select|textarea)$/;

/** @typedef {[number, number, string, string, number, string, string, number]} OutlineBox Its parts are those of domain/pages.py. */

/** Names with digits are made up by a build tool, or name one record. @param {Element} element @param {boolean} struck */
function lastingNames(element, struck) {
  const names = [...element.classList].map((name) => `.${name}`);
  if (element.id) names.push(`#${element.id}`);
  for (const attribute of ["itemprop", "data-testid", "role"]) {
    if (element.hasAttribute(attribute)) names.push(`@${element.getAttribute(attribute)}`);
  }
  if (element.localName === "select") names.push("~menu");
  if (struck) names.push("~struck");
  return names.filter((name) => !/[\d\s]/.test(name)).join(" ");
}

/** The label that the markup gives an element, and the key of its row. @param {Element} element */
function termAndRow(element) {
  const said = (/** @type {Element | null | undefined} */ at) => tidy(at?.textContent).slice(0, 80);
  if (element.localName === "dd") {
    let term = element.previousElementSibling;
    while (term && term.localName !== "dt") term = term.previousElementSibling;
    return [said(term), ""];
  }
  if (!(element instanceof HTMLTableCellElement)) return ["", ""];
  const row = /** @type {HTMLTableRowElement} */ (element.parentElement);
  const top = element.closest("table")?.rows[0];
  const headed =
    top && top !== row && top.cells?.length === row.cells?.length && !top.querySelector("td");
  if (headed) return [said(top.cells[element.cellIndex]), element.cellIndex ? said(row.cells[0]) : ""];
  const beside = element.previousElementSibling;
  return [beside?.localName === "th" || row.cells?.length === 2 ? said(beside) : "", ""];
}

/** The visible text of the document, on screen or not, and its elements in reading order. */
export function outlinePage() {
  /** @type {OutlineBox[]} */
  const boxes = [];
  let text = "";
  let gap = "";
  let heading = -1;
  /** The boxes that have no text yet. @type {OutlineBox[]} */
  const waiting = [];
  /** @type {string[]} */
  const controls = [];
  let framed = false;
  // Python counts characters where JavaScript counts halves, so offsets are kept in characters.
  let halves = 0;

  const part = (/** @type {string} */ by) => {
    if (gap !== "\n") gap = by;
  };
  const write = (/** @type {string} */ data) => {
    const words = tidy(data.replace(/\p{Surrogate}/gu, ""));
    if (/^\s/.test(data)) part(" ");
    if (!words) return;
    if (text) text += gap;
    for (const box of waiting.splice(0)) box[0] = text.length - halves;
    text += words;
    halves += words.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0;
    gap = /\s$/.test(data) ? " " : "";
  };

  /** @param {Element} element @param {number} parent */
  function visit(element, parent) {
    const tag = element.localName;
    if (UNREAD.has(tag) || text.length > OUTLINE_CHARACTERS) return;
    const style = getComputedStyle(element);
    if (style.display === "none" || isClippedAway(style)) return;
    if (tag === "br") return part("\n");
    framed ||= tag === "iframe" || tag === "frame";
    const isField = OUTLINE_FIELDS.test(tag);
    const edge = isField ? " " : /^(inline|contents|ruby)/.test(style.display) ? "" : "\n";
    const names = lastingNames(element, style.textDecorationLine.includes("line-through"));
    const [label, row] = isField ? [nameOf(element), ""] : termAndRow(element);
    /** @type {OutlineBox} */
    const box = [-1, -1, isField ? "control" : tag, names, parent, label, row, heading];
    const number = boxes.push(box) - 1;
    waiting.push(box);
    if (isField) controls.push(label);
    if (edge) part(edge);
    if (isField && element.getAttribute("type") !== "hidden") write(heldBy(element));
    for (const child of childrenOf(element)) {
      if (child instanceof Element) visit(child, number);
      else if (child instanceof Text && hasInk(style)) write(child.data);
    }
    if (edge) part(edge);
    if (box[0] < 0) {
      boxes.pop();
      waiting.pop();
      return;
    }
    box[1] = text.length - halves;
    if (OUTLINE_HEADINGS.test(tag)) heading = number;
    else if (OUTLINE_SCOPES.test(tag)) heading = box[7];
  }

  if (document.body) visit(document.body, -1);
  const site = location.hostname.split(".").slice(-2).join(".");
  const fetches = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType("resource")).filter(
    ({ initiatorType, name }) => /^(fetch|xmlhttprequest)$/.test(initiatorType) && new URL(name).hostname.endsWith(site),
  ).length;
  return { fetches, title: tidy(document.title), text, boxes, controls, framed };
}

/** What a field shows before its form is sent; null for a password. @param {Element} field */
export function entryShown(field) {
  const { value, hiddenLength } = readBack(field);
  if (hiddenLength !== null) return null;
  const own = tickOf(field) || value || textOf(field);
  if (own || !field.matches("[role=combobox],[readonly]")) return own;
  // A menu that a script draws often keeps its field empty, and shows the choice beside it.
  const around = [...lineage(field)].slice(1, 4).map((outer) => textOf(outer));
  return around.find(Boolean) ?? "";
}
