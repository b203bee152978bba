// Tables, lists of repeated cards, and the row that an element belongs to.

import { lineage, shadowOf, tidy, UNREAD } from "./dom.js";

const NEVER_CARDS = /^(p|br|hr|h\d|option|td|th|tr|tbody|input|label|svg|path|g|b|i|em|code|sup)$/;
const MENUS =
  "nav,footer,[role=navigation],[role=menu],[role=menubar],[role=tablist],[role=listbox],pre,p";

/** How many rows a table of data has; 0 for anything else. @param {Element} element */
export function rowCount(element) {
  if (element instanceof HTMLTableElement) {
    const { rows } = element;
    if (element.matches("[role=presentation],[role=none]") || !rows.length) return 0;
    const headed = element.caption || element.tHead || rows[0].querySelector(":scope > th");
    if (headed) return rows.length;
    const wide = rows[0].cells.length > 1 || rows[rows.length - 1].cells.length > 1;
    return rows.length > 1 && wide && !element.querySelector("table") ? rows.length : 0;
  }
  if (!/^(table|grid|treegrid)$/.test(element.getAttribute("role") ?? "")) return 0;
  const declared = Number(element.getAttribute("aria-rowcount"));
  return declared > 0 ? declared : element.querySelectorAll("[role=row],tr").length;
}

/** Elements of one shape are made by one template. @param {Element} element */
function shapeOf(element) {
  const inner = shadowOf(element) ?? element;
  return `${element.localName}>${inner.firstElementChild?.localName ?? ""}`;
}

/** @param {Element} a @param {Element} b */
function areAlike(a, b) {
  if (a.localName !== b.localName) return false;
  if (a.localName === "li" || a.localName === "tr") return true;
  if ([...a.classList].some((name) => b.classList.contains(name))) return true;
  return (!a.classList.length || !b.classList.length) && shapeOf(a) === shapeOf(b);
}

/** The largest set of an element's children that look alike. @param {Element} parent */
export function repeatedChildren(parent) {
  const children = [];
  // Not `children`: in a form, a field of that name takes its place.
  let child = (shadowOf(parent) ?? parent).firstElementChild;
  for (; child; child = child.nextElementSibling) {
    if (!UNREAD.has(child.localName)) children.push(child);
  }
  const middle = children.length >> 1;
  let best = /** @type {Element[]} */ ([]);
  for (const model of new Set([children[middle], children[middle + 1], children[0]])) {
    if (!model || best.length > middle) continue;
    const alike = children.filter((child) => areAlike(model, child));
    if (alike.length > best.length) best = alike;
  }
  return best;
}

/** An element's first runs of text, visible or not. @param {Element} element @param {number} most */
export function runsOf(element, most) {
  const runs = [];
  const walker = document.createTreeWalker(shadowOf(element) ?? element, NodeFilter.SHOW_TEXT);
  while (runs.length < most && walker.nextNode()) {
    const node = walker.currentNode;
    const text = node.parentElement?.matches("script,style,textarea,option")
      ? ""
      : tidy(node.nodeValue);
    if (text) runs.push(text);
  }
  return runs;
}

/** @param {Element[]} items */
function lookLikeCards(items) {
  if (items.length < 3 || NEVER_CARDS.test(items[0].localName)) return false;
  const sample = items.slice(0, 6).filter((item) => item.checkVisibility());
  if (
    sample.length < 3 ||
    (getComputedStyle(sample[0]).display === "inline" && !sample[0].firstElementChild)
  )
    return false;
  if (sample.some((item) => item.querySelector("table,h1,nav"))) return false;
  const fields = "input:not([type=checkbox],[type=hidden],[type=number]),textarea";
  if (sample.every((item) => item.querySelector(fields))) return false;
  const runs = sample.map((item) => runsOf(item, 41));
  const sizes = runs.map((run) => run.length).sort((a, b) => a - b);
  const [least, typical, most] = [sizes[1], sizes[sizes.length >> 1], sizes[sizes.length - 1]];
  // The sections of a page share a class too, but differ widely in how much they hold.
  if (!least || typical > 40 || most > 4 * typical + 2) return false;
  if (sample.some((item) => (item.textContent?.length ?? 0) > 8000)) return false;
  if (typical > 1) return true;
  const length =
    runs
      .flat()
      .join("")
      .replace(/[\u3400-\u9fff]/g, "..").length / sample.length;
  return length >= 16 || (items.length >= 5 && items[0].matches("ol > li"));
}

/**
 * The cards of a list, which may be split into columns; empty if the element is not a list.
 * @param {Element} element
 * @returns {Element[]}
 */
export function cardsIn(element) {
  if (/^(tbody|tr|select)$/.test(element.localName)) return [];
  const count = (shadowOf(element) ?? element).childElementCount;
  if (count < 2 || element.closest(MENUS)) return [];
  const children = repeatedChildren(element);
  if (children.length >= 2 && children.length <= 4) {
    const columns = children.map(columnCards);
    const model = columns[0][0];
    if (
      model &&
      columns.every(
        (cards) =>
          cards.length && areAlike(model, cards[0]) && shapeOf(model) === shapeOf(cards[0]),
      )
    ) {
      return columns.flat();
    }
  }
  // The body of an article has a few boxes of one kind among many paragraphs.
  return children.length * 2 >= count - 1 && lookLikeCards(children) ? children : [];
}

/** The cards of something that holds nothing else, not even a heading. @param {Element} column */
function columnCards(column) {
  let inner = column;
  while (inner.firstElementChild && inner.childElementCount === 1) inner = inner.firstElementChild;
  const cards = repeatedChildren(inner);
  const bare = cards.length === inner.childElementCount;
  return bare &&
    lookLikeCards(cards) &&
    runsOf(cards[0], 2).length + Number(cards[0].matches("li")) > 1
    ? cards
    : [];
}

/**
 * The innermost of an element's ancestors that is one of several rows, with one of the others.
 * @param {Element} element
 * @param {(row: Element) => boolean} [fits]
 * @returns {{row: Element, other: Element | null} | null}
 */
export function rowOf(element, fits = () => true) {
  let depth = 0;
  for (const row of lineage(element)) {
    if (row === document.body || depth++ > 7) break;
    if (row.matches("td,th,[role=cell],[role=gridcell]")) continue;
    const { previousElementSibling: before, nextElementSibling: after } = row;
    const near = [after, before, after?.nextElementSibling, before?.previousElementSibling];
    const others = near.filter((other) => other && areAlike(row, other));
    const plainly = row.matches("tr,li,article,[role=row],[role=listitem]");
    if ((plainly || others.length > (row === element ? 1 : 0)) && fits(row)) {
      return { row, other: others[0] ?? null };
    }
  }
  return null;
}

/**
 * How many of a row's first runs of text tell it from another row. The rest, such as a price
 * or a countdown, may change while it stays the same row.
 * @param {string[]} runs
 * @param {Element | null} other
 */
export function keyLength(runs, other) {
  const others = other ? runsOf(other, runs.length) : [];
  const telling = runs.findIndex((run, i) => /\p{L}/u.test(run) && run !== others[i]);
  return telling < 0 ? runs.length : telling + 1;
}
