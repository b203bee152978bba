// One table or list, followed through scrolling, redrawing and navigation.

import { lineage, parentOf } from "../../page/dom.js";
import { Feed } from "../../page/feeds.js";
import {
  moveBox,
  positionOf,
  rootScroller,
  scrollerOf,
  scrollsAlong,
  sizeOf,
} from "../../page/scrollers.js";
import { begin } from "../../page/settle.js";
import { drawnWithin, shownStyle } from "../../page/visible.js";
import { followFeed, lookAtFeed, scrollFeed, surveyFeed } from "./behind.js";
import { readCard } from "./cards.js";
import { readAcross, sidewaysBox } from "./columns.js";
import { alike, overlap, shapeOf, trailOf } from "./likeness.js";
import { bulkOf, cardsOf, findList, runsOf } from "./lists.js";
import { foldedColumns, linesIn, reportRows } from "./rows.js";
import { alreadyRead, undrawn } from "./seen.js";
import { surveyAround } from "./surroundings.js";
import {
  headerAbove,
  headerOf,
  isHeaderRow,
  isLayout,
  isTable,
  layersOf,
  partsOf,
  rowsOf,
} from "./tables.js";
import { wordsOf } from "./values.js";

/**
 * @typedef {object} Mark How to know the collection again in a new document.
 * @property {string[]} trail
 * @property {string} title
 * @property {string} [header] Of a table.
 * @property {import("./behind.js").FeedMark} [feed]
 * @property {{depth: number, shape: import("./likeness.js").Shape}} [cards]
 */

/** @typedef {import("./rows.js").Line} Line */
/** @typedef {import("./seen.js").Seen} Seen */

const HEADER_ROW = "thead > tr, [role=row]:has([role=columnheader]):not(:has([role=row]))";
const MOST_TURNS_BACK = 500;
const NOTHING_MORE = /^$|没有|暂无|无更多|到底|\bno (more|results?|items?|\w+ found)\b/i;

/** @type {Element | null} The table, or the root of the list. */
let followed = null;
/** @type {Seen[]} What the last look saw. */
let lastSeen = [];
let lastHeight = 0;
/** @type {{box: Element, top: number} | null} */
let scrolledFrom = null;
/** The rows that a grid counts although they are not data. @type {Set<string>} */
const asides = new Set();

follow.takesFeeds = true;

/**
 * Starts following a feed, or the table or list that an element stands for.
 * @param {Element | Feed} element
 * @returns {Mark | null}
 */
export function follow(element) {
  if (element instanceof Feed) return { trail: [], title: "", feed: followFeed(element) };
  scrolledFrom = null;
  asides.clear();
  const own = isTable(element) && !isLayout(element) ? element : null;
  const inRow =
    !isTable(element) && element.closest("tr, [role=row], thead, tbody, caption, [role=rowgroup]");
  const around = inRow ? [...lineage(inRow)].find(isTable) : null;
  const near = own ?? (around && rowsOf(around).length > 3 ? around : null);
  const found = near ?? headerAbove(element) ?? mainTable(element);
  const table = found && layersOf(found)[0];
  const list = table ? null : findList(element);
  followed = table ?? list?.root ?? around ?? null;
  if (!followed) return null;
  const mark = { trail: trailOf(followed), title: titleOf(followed) };
  return list
    ? { ...mark, cards: { depth: list.depth, shape: list.shape } }
    : { ...mark, header: headerOf(partsOf(followed)[0]) };
}

/**
 * The bulkiest table in a wrapper, unless the wrapper is mostly something else.
 * @param {Element} wrapper
 */
function mainTable(wrapper) {
  const tables = drawnWithin(wrapper, (element) => isTable(element) && !isLayout(element));
  const bulks = tables.map((table) => bulkOf([table]));
  const table = tables[bulks.indexOf(Math.max(...bulks))];
  if (!table) return null;
  const list = findList(wrapper);
  const cards = list ? cardsOf(list) : [];
  const inCards = cards.length > 2 && cards.some((card) => card.contains(table));
  const outweighed = list && wrapper.contains(list.root) && bulkOf(cards) > bulkOf(tables) * 1.5;
  return (inCards && list && wrapper.contains(list.root)) || outweighed ? null : table;
}

/**
 * The caption, or else the nearest heading above.
 * @param {Element} root
 */
function titleOf(root) {
  const heading = "h1, h2, h3, h4, h5, h6, [role=heading]";
  const caption = root.querySelector(":scope > caption");
  const name = (caption && wordsOf(caption).text) || root.getAttribute("aria-label");
  if (name) return name;
  for (const at of [...lineage(root)].slice(0, 6)) {
    let before = at.previousElementSibling;
    for (let steps = 0; before && steps < 6; steps++, before = before.previousElementSibling) {
      const found = before.matches(heading) ? [before] : before.querySelectorAll(heading);
      if (found.length === 1 && shownStyle(before))
        return wordsOf(found[0]).text.replace(/\s*\[.{2,20}\]$/, "");
    }
  }
  return "";
}

/**
 * @param {Mark} mark
 * @param {Element} root
 */
function itemsOf(mark, root) {
  return mark.cards ? cardsOf({ root, ...mark.cards }) : partsOf(root).flatMap(rowsOf);
}

/** The rows or cards that scrolling moves. @param {Mark} mark @param {Element} root */
function movingItems(mark, root) {
  if (mark.cards) return itemsOf(mark, root);
  return linesIn(root).flatMap(({ row, pinned }) => (pinned || isHeaderRow(row) ? [] : row));
}

/** @param {Element} item */
function boxOfItem(item) {
  return scrollerOf(parentOf(item), "y") ?? rootScroller();
}

/**
 * The followed element, or what has taken its place.
 * @param {Mark} mark
 */
function current(mark) {
  if (followed?.isConnected && [...lineage(followed)].every(shownStyle)) return followed;
  const { cards, header, trail } = mark;
  const page = document.documentElement;
  const candidates = cards
    ? drawnWithin(page, (element) => element.localName === cards.shape.tag, true)
        .map((card) => ({ card, root: [...lineage(card)][cards.depth] }))
        .filter(({ root }) => root && overlap(trail, trailOf(root)) >= 0.6)
        .filter(({ card }) => alike(cards.shape, shapeOf(card)))
        .map(({ root }) => root)
    : drawnWithin(page, isTable, true).filter((table) =>
        header
          ? headerOf(partsOf(table)[0]) === header
          : overlap(trail, trailOf(table)) >= 0.6 && !isLayout(table),
      );
  const scored = [...new Set(candidates)].map((root) => ({
    root,
    fit: overlap(trail, trailOf(root)) + Number(titleOf(root) === mark.title) / 2,
    size: itemsOf(mark, root).length,
  }));
  const best = scored.sort((a, b) => b.fit - a.fit || b.size - a.size)[0]?.root;
  followed = best && !cards ? layersOf(best)[0] : (best ?? emptied(mark));
  return followed;
}

/**
 * The list's box on a page past the last one, where it is blank or says that there is no more.
 * @param {Mark} mark
 */
function emptied({ cards, trail }) {
  if (!cards) return null;
  const isBox = (/** @type {Element} */ box) => overlap(trail, trailOf(box)) === 1;
  const [box] = drawnWithin(document.documentElement, isBox);
  return box && NOTHING_MORE.test(runsOf(box, 3).join(" ")) ? box : null;
}

/**
 * The collection as it is now; null if it is not on the page.
 * @param {Mark} mark
 * @param {"scroll" | "click" | "nothing"} after What was done since the last look, if that counts.
 */
export async function look(mark, after) {
  if (mark.feed) return lookAtFeed(mark.feed, after === "nothing");
  const root = current(mark);
  if (!root) return null;
  const lines = mark.cards ? [] : linesIn(root);
  const stays = (/** @type {Line} */ { row, pinned }) => pinned || row.matches(HEADER_ROW);
  const items = mark.cards ? itemsOf(mark, root) : lines.flatMap((l) => (stays(l) ? [] : l.row));
  const box = boxOfItem(items.at(-1) ?? root);
  const { top, height } = positionOf(box);
  const origin = box === rootScroller() ? 0 : box.getBoundingClientRect().top;
  const offsetOf = (/** @type {Element} */ item) =>
    Math.round(item.getBoundingClientRect().top - origin + top);
  const gistOf = (/** @type {Element} */ item) =>
    item.textContent?.trim() || runsOf(item).join() || item.querySelector("img")?.src || "";
  // While a grid scrolls sideways, it may stop drawing the rows that are out of view.
  const narrowed = box !== rootScroller() && sidewaysBox(lines) !== null;
  const inView = (/** @type {Seen} */ { offset }) =>
    offset > top - 2 && offset < top + box.clientHeight - 2;
  const now = items
    .map((item) => ({ item, text: gistOf(item), offset: offsetOf(item) }))
    .filter((seen) => !narrowed || inView(seen));
  const unmeasured = isUnmeasured(box);
  const virtual = unmeasured || narrowed || isVirtual(box, items);
  // A virtual list reuses its elements in any order, and puts each in its place.
  if (
    virtual ||
    (items.length && getComputedStyle(items[items.length - 1]).position === "absolute")
  ) {
    now.sort((a, b) => a.offset - b.offset);
  }
  const scrolled = after === "scroll";
  const skipped =
    after === "nothing" ? 0 : alreadyRead(lastSeen, now, scrolled && !unmeasured, virtual);
  const fresh = now.slice(skipped).map(({ item }) => item);
  const reading = {
    kind: mark.cards ? "cards" : "table",
    title: mark.title,
    url: location.href,
    page_title: document.title,
    appended: skipped > 0,
    virtual,
    grew: (skipped > 0 && !virtual) || height > lastHeight + box.clientHeight / 2,
    at_end: !unmeasured && top + sizeOf(box)[1] >= height - 1,
    ...(virtual && !unmeasured && undrawn(scrolled ? lastSeen : [], now, box)),
  };
  [lastSeen, lastHeight] = [now, height];
  if (mark.cards) return { ...reading, cards: fresh.map((card) => readCard(card, offsetOf(card))) };
  const lineOf = new Map(lines.map((line) => [line.row, line]));
  const staying = skipped ? [] : lines.filter(stays);
  const wanted = [
    ...staying.filter((line) => !line.pinned),
    ...fresh.flatMap((row) => lineOf.get(row) ?? []),
    ...staying.filter((line) => line.pinned),
  ];
  const reports = reportRows(root, wanted, offsetOf);
  const places = wanted.map(
    (line, at) => line.row.ariaRowIndex ?? (stays(line) ? "" : reports[at].offset),
  );
  const cells = await readAcross(root, wanted);
  const rows = reports.map((report, at) => ({ ...report, cells: report.cells ?? cells[at] }));
  for (const [at, row] of rows.entries()) {
    const texts = row.cells.flatMap(({ text }) => text.replace(/\d+/g, "") || []);
    const banner = texts.length === 1 && row.cells.some((cell) => cell.columns);
    const heads = row.section !== "body" || row.cells.every(({ header }) => header);
    if (heads || row.pinned || banner) asides.add(`${places[at]} ${texts[0]}`);
  }
  return { ...reading, rows };
}

/**
 * What the page says of the collection's size, and its pager.
 * @param {Mark} mark
 */
export function survey(mark) {
  if (mark.feed) return surveyFeed(mark.feed);
  const root = current(mark);
  if (!root) return null;
  const items = movingItems(mark, root);
  const parts = mark.cards ? [root] : partsOf(root).flatMap(layersOf);
  const folded = mark.cards ? null : foldedColumns(partsOf(root));
  const declared = (/** @type {string} */ name) =>
    Math.max(0, ...parts.map((part) => Number(part.closest(`[${name}]`)?.getAttribute(name)) || 0));
  const size = Number(items[0]?.closest("[aria-setsize]")?.ariaSetSize) || 0;
  return {
    ...surveyAround(items, parts),
    declared_rows: Math.max(declared("aria-rowcount") - asides.size, size, 0),
    declared_columns: declared("aria-colcount"),
    hidden_columns: folded && !folded.open ? folded.names : [],
  };
}

/** It redraws its items as the wheel turns, and does not tell how far it goes. @param {Element} box */
function isUnmeasured(box) {
  return box !== rootScroller() && !scrollsAlong(box, getComputedStyle(box), "y");
}

/**
 * @param {Element} box
 * @param {Element[]} items
 */
function isVirtual(box, items) {
  const inside = items.filter((item) => box.contains(item) && item.textContent?.trim());
  if (box === rootScroller() || !inside.length) return false;
  const height = (/** @type {Element} */ item) => item.getBoundingClientRect().height;
  const spare = positionOf(box).height - inside.reduce((sum, item) => sum + height(item), 0);
  const headers = drawnWithin(box, (element) => element.matches(HEADER_ROW));
  return spare > box.clientHeight && bulkOf(inside) > 0.7 * (bulkOf([box]) - bulkOf(headers));
}

/**
 * Scrolls the collection.
 * @param {Mark} mark
 * @param {"start" | "on" | "end" | "back"} where `on` puts the last item at the top; `back`
 *   returns to where the first scroll began.
 */
export async function scroll(mark, where) {
  if (mark.feed) return scrollFeed(mark.feed, where);
  const root = current(mark);
  if (!root) return;
  const read = new Set(lastSeen.map(({ item }) => item));
  const all = movingItems(mark, root).filter((item) => item.textContent?.trim());
  const drawn = all.some((item) => read.has(item)) ? all.filter((item) => read.has(item)) : all;
  const topOf = (/** @type {Element} */ item) => item.getBoundingClientRect().top;
  const last = drawn.reduce((a, b) => (topOf(b) >= topOf(a) ? b : a), drawn[0] ?? root);
  const box = boxOfItem(last);
  const { top: from, height } = positionOf(box);
  if (scrolledFrom?.box !== box) scrolledFrom = { box, top: from };
  const inner = box !== rootScroller();
  const page = sizeOf(box)[1];
  // Leave room for a header that sticks to the top.
  const step = topOf(last) - (inner ? topOf(box) : 0) - page / 5;
  const top = {
    start: 0,
    on: from + Math.max(step, page / 2),
    end: height,
    back: scrolledFrom.top,
  };
  begin();
  // Only a box that is on screen is told that its end has come into view.
  if (inner && (where === "on" || where === "end")) {
    box.scrollIntoView({ block: "nearest", behavior: "instant" });
  }
  if (!isUnmeasured(box)) return moveBox(box, "y", top[where] - from);
  if (where !== "start") return where === "back" ? undefined : moveBox(box, "y", page / 2);
  for (let turns = 0, before = ""; turns < MOST_TURNS_BACK && before !== box.textContent; turns++) {
    before = box.textContent;
    await moveBox(box, "y", -10 * page);
  }
}
