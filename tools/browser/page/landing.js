// Where something that was dragged has come to lie.

import { heldBy } from "./controls.js";
import { isShown, parentOf } from "./dom.js";
import { rowOf } from "./groups.js";
import { regionName } from "./names.js";
import { textOf } from "./text.js";
import { drawnChildren, drawnWithin } from "./visible.js";

/** @type {{item: Element, text: string, holder: Element | null, place: number, x: number, y: number, twins: Element[]} | null} */
let dragged = null;

/** @param {Element} item */
function peersOf(item) {
  const holder = parentOf(item);
  return (holder ? drawnChildren(holder) : [item]).filter(
    (peer) => peer.localName === item.localName,
  );
}

/** @param {Element} item */
function cornerOf(item) {
  const { x, y } = item.getBoundingClientRect();
  return { x: x + scrollX, y: y + scrollY };
}

/** The outermost elements that are like an item and say the same. @param {string} tag @param {string} text */
function itemsSaying(tag, text) {
  const squeezed = text.replace(/\s/g, "").slice(0, 10);
  const says = (/** @type {Element} */ each) =>
    each.localName === tag &&
    each.textContent.replace(/\s/g, "").includes(squeezed) &&
    textOf(each) === text;
  return text ? drawnWithin(document.documentElement, says, true) : [];
}

/** A handle stands for the item that it belongs to. @param {Element} element */
export function noteDragged(element) {
  const handle = !/[\p{L}\p{N}]/u.test(textOf(element)) && !element.matches("[role=slider],input");
  const item = (handle && rowOf(element, (row) => textOf(row).length > 1)?.row) || element;
  const text = textOf(item);
  const twins = itemsSaying(item.localName, text);
  dragged = {
    item,
    text,
    holder: parentOf(item),
    place: peersOf(item).indexOf(item),
    twins,
    ...cornerOf(item),
  };
}

/** Null if it is no longer on the page. */
export function landing() {
  if (!dragged) return null;
  const { item: was, text, holder, place, twins, x, y } = dragged;
  // A page may draw the item anew, or a copy of it, where it was dropped.
  const copies = itemsSaying(was.localName, text).filter((each) => !twins.includes(each));
  const copy = copies.findLast((each) => each.className === was.className) ?? copies.at(-1);
  const item = copy ?? (was.isConnected && isShown(was) ? was : null);
  if (!item) return null;
  const [peers, corner, list] = [peersOf(item), cornerOf(item), parentOf(item)];
  const at = peers.indexOf(item);
  const [dx, dy] = [Math.round(corner.x - x), Math.round(corner.y - y)];
  const elsewhere = list !== holder && (holder?.isConnected || dx !== 0 || dy !== 0);
  return {
    value: heldBy(item),
    dx,
    dy,
    ...((elsewhere || at !== place) && {
      place: at + 1,
      count: peers.length,
      list: list ? regionName(list) : "",
      after: at ? textOf(peers[at - 1], 200) : "",
    }),
  };
}
