// What stands around a list and speaks of it: how many items there are, and its pager.

import { holds, lineage, nearest, parentOf, tidy } from "../../page/dom.js";
import { cardsIn, rowCount } from "../../page/groups.js";
import { currentPageIn, pagerIn } from "../../page/pagers.js";
import { partFigures, textOf, TextReader } from "../../page/text.js";
import { drawnChildren, drawnWithin, linkOf, shownStyle } from "../../page/visible.js";
import { runsOf } from "./lists.js";
import { isTable } from "./tables.js";

const HEADING = "h1, h2, h3, h4, h5, h6, [role=heading]";
const HIGHEST = 12;
const MOST_SIBLINGS = 5;
const LONGEST_REMARK = 200;

/** @typedef {{block: Element | Text, after: boolean}} Neighbour */

/** @param {Element} block */
function holdsAList(block) {
  const isList = (/** @type {Element} */ element) =>
    (isTable(element) && rowCount(element) > 1) ||
    (element.childElementCount > 2 && !currentPageIn(element) && hasRichCards(element));
  return isList(block) || drawnWithin(block, isList).length > 0;
}

/** A toolbar or a pager repeats its parts too, but each is one label. @param {Element} element */
function hasRichCards(element) {
  const cards = cardsIn(element).filter((card) => runsOf(card, 2).length > 1);
  return cards.length > 2 && !pagerIn(element);
}

/** @param {Node} node @param {"previousSibling" | "nextSibling"} side */
function* siblingsOf(node, side) {
  for (let at = node[side]; at; at = at[side]) {
    if (at instanceof Text ? at.data.trim() : at instanceof Element && shownStyle(at)) {
      yield/** @type {Element | Text} */ (at);
    }
  }
}

/**
 * The blocks near a list, nearest first, up to where another list's own begin.
 * @param {Element[]} items Its rows or cards.
 * @param {Element[]} parts All the elements that draw it.
 */
function neighboursOf(items, parts) {
  const holdsItems = (/** @type {Element} */ at) =>
    holds(at, items[0]) && holds(at, items.at(-1) ?? null);
  const start = items.length ? nearest(parentOf(items[0]), holdsItems) : parts[0];
  const isOwn = (/** @type {Element} */ block) =>
    parts.some((part) => holds(block, part)) ||
    block.matches("thead, tbody, [role=rowgroup], [role=row]");
  /** @type {Neighbour[]} */
  const found = [];
  const open = { nextSibling: true, previousSibling: true };
  for (const at of [items.at(-1) ?? start, ...lineage(start)].slice(0, HIGHEST)) {
    if (!at || at === document.body) break;
    for (const side of /** @type {const} */ (["nextSibling", "previousSibling"])) {
      const after = side === "nextSibling";
      if (!open[side] || (at !== start && items.includes(at) && !after)) continue;
      /** @type {(Element | Text)[]} */
      let blocks = [];
      for (const block of siblingsOf(at, side)) {
        if (block instanceof Element && (isOwn(block) || block.matches("aside"))) continue;
        if (block instanceof Element && holdsAList(block)) {
          open[side] = isBeside(block, at);
          if (open[side]) continue;
          blocks = ownShare(blocks, after);
          break;
        }
        if (blocks.push(block) > MOST_SIBLINGS) break;
      }
      const heading = after ? blocks.findIndex(isHeading) : -1;
      if (heading >= 0) [blocks, open[side]] = [blocks.slice(0, heading), false];
      found.push(...blocks.map((block) => ({ block, after })));
    }
  }
  return found;
}

/** @param {Element} a @param {Element} b */
function isBeside(a, b) {
  const [one, other] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  return one.right <= other.left + 1 || other.right <= one.left + 1;
}

/** @param {Element | Text} block */
function isHeading(block) {
  return block instanceof Element && block.matches(HEADING);
}

/**
 * Of what lies between two lists, a pager belongs to the upper one, and what follows it to the lower.
 * @param {(Element | Text)[]} blocks From this list outwards. @param {boolean} after
 */
function ownShare(blocks, after) {
  const isPager = (/** @type {Element | Text} */ block) =>
    block instanceof Element && (pagerIn(block) || currentPageIn(block));
  if (after) return blocks.slice(0, blocks.findLastIndex(isPager) + 1);
  const ends = [blocks.findIndex(isPager), blocks.findIndex(isHeading) + 1 || -1];
  return blocks.slice(0, Math.min(...ends.filter((end) => end >= 0), blocks.length));
}

/** Counts on links, tabs and menus are those of other lists. */
class RemarkReader extends TextReader {
  /** @param {Element} child */
  enter(child) {
    if (child.matches("a[href], button, select, label, [role=tab], [role=button]"))
      this.text += " · ";
    else super.enter(child);
  }
}

/** The short texts of a block. @param {Element | Text} block @returns {string[]} */
function remarksIn(block, depth = 0) {
  const reader = new RemarkReader(LONGEST_REMARK);
  if (block instanceof Text) reader.text = block.data;
  else reader.enter(block);
  const text = tidy(partFigures(reader.text));
  if (text.length <= LONGEST_REMARK) return /\d/.test(text) ? [text] : [];
  if (block instanceof Text || block.localName === "p" || depth > 3) return [];
  return drawnChildren(block)
    .slice(0, 12)
    .flatMap((child) => remarksIn(child, depth + 1));
}

/**
 * Whether a control can be nothing but this list's pager. A lone arrow may turn the month, and a
 * "Next" may lead to the next chapter.
 * @param {Element} control @param {Element} block @param {boolean} after
 */
function isSurePager(control, block, after) {
  const words = `${control.textContent} ${control.ariaLabel ?? ""} ${control.getAttribute("title") ?? ""}`;
  if (
    currentPageIn(block) ||
    /page|[页頁]/i.test(words) ||
    control.closest("[class*=pagina],[class*=pager]")
  )
    return true;
  if (!after || !/\p{L}/u.test(control.textContent ?? "")) return false;
  if (!(control instanceof HTMLAnchorElement) || !linkOf(control)) return true;
  return control.pathname === location.pathname || /\d/.test(control.pathname + control.search);
}

/** @param {Element[]} items @param {Element[]} parts */
export function surveyAround(items, parts) {
  // A table's last row may be its pager.
  const last = items.at(-1);
  const foot = last instanceof HTMLTableRowElement && last.cells.length === 1 ? [last] : [];
  const near = [...foot.map((block) => ({ block, after: true })), ...neighboursOf(items, parts)];
  const pagers = near.flatMap(({ block, after }) => {
    const control = block instanceof Element && pagerIn(block);
    if (!control) return [];
    const sure = isSurePager(control, block, after);
    return sure || after ? [{ control, sure }] : [];
  });
  const pager = pagers.find(({ sure }) => sure) ?? pagers[0];
  const pages = near.map(({ block }) => (block instanceof Element ? currentPageIn(block) : 0));
  return {
    remarks: near.flatMap(({ block }, at) =>
      remarksIn(block).map((text) => ({
        text,
        in_pager:
          pages[at] > 0 ||
          (block instanceof Element && block.matches("[class*=pag], :has([class*=pagina])")),
      })),
    ),
    lead: near
      .filter(({ after }) => !after)
      .slice(0, 2)
      .map(({ block }) =>
        block instanceof Text ? tidy(block.data) : textOf(block, LONGEST_REMARK + 1),
      )
      .filter((text) => text.length <= LONGEST_REMARK)
      .join("\n"),
    pager: pager?.control ?? null,
    sure: pager?.sure ?? false,
    page: pages.find(Boolean) ?? 0,
  };
}
