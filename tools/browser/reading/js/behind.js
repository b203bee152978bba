// A feed of data, followed through a list's pages as a table is.

import { nearest, parentOf } from "../../page/dom.js";
import { contextOfFeed, currentFeeds } from "../../page/feeds.js";
import { rowOf } from "../../page/groups.js";
import { tellingValues } from "../../page/offers.js";
import { flatten } from "../../page/records.js";
import { moveBox, positionOf, rootScroller, scrollerOf } from "../../page/scrollers.js";
import { begin } from "../../page/settle.js";
import { textNodes } from "../../page/text.js";
import { drawnChildren } from "../../page/visible.js";
import { surveyAround } from "./surroundings.js";

/** @typedef {import("../../page/feeds.js").Feed} Feed */
/** @typedef {{identity: string, context: string, name: string}} FeedMark */

/** @type {Feed | null} */
let followedFeed = null;
/** @type {Element | null} */
let scrolledBox = null;
let scrolledTop = 0;

/** @param {Feed} feed @returns {FeedMark} */
export function followFeed(feed) {
  if (followedFeed) followedFeed.unread = null;
  [followedFeed, scrolledBox] = [feed, null];
  return { identity: feed.identity, context: contextOfFeed(feed), name: feed.name };
}

/** The followed feed or, in a new document, the one that has taken its place. @param {FeedMark} mark */
function feedNow({ identity, context }) {
  const all = currentFeeds();
  if (followedFeed?.isConnected) return followedFeed;
  const named = all.filter((feed) => feed.identity === identity);
  followedFeed =
    named.find((feed) => named.length === 1 || contextOfFeed(feed) === context) ?? null;
  return followedFeed;
}

/** The elements that show a feed's values, in order. @param {Feed} feed */
function showing(feed) {
  if (feed.kind === "chart") return feed.element ? [feed.element] : [];
  const values = tellingValues(feed);
  const shown = [...textNodes(document.documentElement)].filter((node) =>
    values.has(node.data.trim()),
  );
  const elements = shown.flatMap((node) => parentOf(node) ?? []);
  // A value may also stand in a heading or a filter, outside the list.
  const row = elements.length > 1 ? rowOf(elements[elements.length >> 1])?.row : null;
  const list =
    row &&
    nearest(
      parentOf(row),
      (at) => elements.filter((each) => at.contains(each)).length * 2 > elements.length,
    );
  return list
    ? drawnChildren(list).filter((child) => elements.some((each) => child.contains(each)))
    : [];
}

/** @param {FeedMark} mark @param {boolean} first */
export function lookAtFeed(mark, first) {
  const feed = feedNow(mark);
  if (!feed) return null;
  const versions = first || !feed.unread ? [feed.version] : feed.unread;
  feed.unread = [];
  const { fields, rows } = flatten(versions.flatMap(({ records }) => records));
  const last = feed.kind === "fetched" ? showing(feed).at(-1) : null;
  return {
    kind: "data",
    title: [feed.kind === "chart" ? "" : document.title, mark.name].filter(Boolean).join(" "),
    url: feed.version.url,
    path:
      [feed.kind === "embedded" ? feed.name : "", feed.version.path].filter(Boolean).join(" ") ||
      "$",
    page_title: document.title,
    fields,
    records: rows,
    grew: rows.length > 0,
    at_end: !last,
  };
}

/** @param {FeedMark} mark */
export function surveyFeed(mark) {
  const feed = feedNow(mark);
  if (!feed) return null;
  const { records, total, goesOn } = feed.version;
  const items = feed.kind === "chart" ? [] : showing(feed);
  const around = items.length ? surveyAround(items, [parentOf(items[0]) ?? items[0]]) : null;
  // Data that holds more than the page shows at once is paged by the page itself.
  const page = around && items.length < records.length ? 0 : (around?.page ?? 0);
  return {
    ...around,
    page: feed.beganLate ? 2 : page,
    declared_rows: total ?? 0,
    goes_on: goesOn ?? false,
    hidden_columns: flatten(records).unread,
  };
}

/** Scrolls to the end of the list that shows a feed, where a page may fetch more. @param {FeedMark} mark @param {string} where */
export async function scrollFeed(mark, where) {
  const feed = where === "start" ? null : feedNow(mark);
  const last = feed && showing(feed).at(-1);
  if (!last) return;
  const box = scrollerOf(last, "y") ?? rootScroller();
  const { top, height } = positionOf(box);
  if (scrolledBox !== box) [scrolledBox, scrolledTop] = [box, top];
  begin();
  if (where === "on") last.scrollIntoView({ block: "center", behavior: "instant" });
  await moveBox(box, "y", { end: height - top, back: scrolledTop - top }[where] ?? 0);
}
