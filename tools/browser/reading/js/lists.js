// Finding the repeated cards that an element stands for: it may be the list, a wrapper round it,
// one column of it, or a single card.

import { childrenOf, lineage, oneLine, parentOf } from "../../page/dom.js";
import { drawnChildren, shownStyle } from "../../page/visible.js";
import { alike, shapeOf } from "./likeness.js";

/** @typedef {import("./likeness.js").Shape} Shape */

/**
 * @typedef {object} List
 * @property {Element} root
 * @property {number} depth How far below the root the cards are.
 * @property {Shape} shape Of a typical card.
 */

/**
 * @param {List} list
 * @returns {Element[]}
 */
export function cardsOf({ root, depth, shape }) {
  let level = [root];
  for (let at = 0; at < depth; at++) level = level.flatMap(drawnChildren);
  const classes = shape.classes.join();
  const twin = (/** @type {Element} */ card) =>
    card.localName === shape.tag &&
    (classes ? [...card.classList].join() === classes : shape.tag === "li" && depth === 1);
  return level.filter((card) => twin(card) || alike(shape, shapeOf(card)));
}

/**
 * A card's elements. A heading or a term has no box round what belongs to it.
 * @param {Element} card
 */
export function extentOf(card) {
  const extent = [card];
  if (!/^(dt|h[2-6])$/.test(card.localName)) return extent;
  for (let next = card.nextElementSibling; next; next = next.nextElementSibling) {
    if (next.localName === card.localName) break;
    if (shownStyle(next)) extent.push(next);
  }
  return extent;
}

/**
 * The visible runs of text in an element, up to a limit.
 * @param {Element} element
 * @param {number} [most]
 * @param {string[]} [runs]
 */
export function runsOf(element, most = Number.POSITIVE_INFINITY, runs = []) {
  for (const node of childrenOf(element)) {
    if (runs.length >= most) break;
    if (node instanceof Text && node.data.trim()) runs.push(oneLine(node.data));
    else if (node instanceof Element && shownStyle(node)) runsOf(node, most, runs);
  }
  return runs;
}

/**
 * How much there is to read in some elements. A picture counts as a short word.
 * @param {Element[]} elements
 */
export function bulkOf(elements) {
  return elements.reduce(
    (sum, element) =>
      sum + runsOf(element).join("").length + element.querySelectorAll("img").length,
    0,
  );
}

/** @param {Element[]} cards */
const cardBulk = (cards) => bulkOf(cards.flatMap(extentOf));

/** @param {Element} card */
const isRich = (card) => extentOf(card).flatMap((part) => runsOf(part, 2)).length > 1;

/**
 * The bulkiest set of look-alike children.
 * @param {Element} root
 * @returns {List | null}
 */
function listIn(root) {
  const children = drawnChildren(root).slice(0, 60);
  if (children.length < 2) return null;
  const shapes = children.map(shapeOf);
  const bulks = children.map((child) => cardBulk([child]));
  let [best, most] = [/** @type {Shape | null} */ (null), 0];
  for (const shape of shapes) {
    const kin = bulks.filter((bulk, at) => bulk && alike(shape, shapes[at]));
    // One large child among small ones is a page's main part, not an item.
    const bulk = kin.reduce((sum, each) => sum + each, 0) - Math.max(0, ...kin) / 2;
    if (kin.length > 1 && bulk > most) [best, most] = [shape, bulk];
  }
  return best && { root, depth: 1, shape: best };
}

/**
 * The outermost list that holds most of what an element says, or else its bulkiest one.
 * @param {Element} element
 * @returns {{list: List, bulk: number} | null}
 */
function listWithin(element) {
  const list = listIn(element);
  const cards = list ? cardsOf(list) : [];
  const own = list && { list: flattened(list), bulk: cardBulk(cards) };
  const whole = bulkOf([element]);
  if (own && cards.length > 2 && own.bulk >= 0.6 * whole && cards.some(isRich)) return own;
  // Of two look-alikes, such as a page's main part and its margin, one may hold the real list.
  const weight = (/** @type {{list: List, bulk: number}} */ found) => {
    const items = cardsOf(found.list);
    return found.bulk * (items.length > 2 ? 1 : 0.45) * (items.some(isRich) ? 1 : 0.4);
  };
  let [best, most] = [own, own ? weight(own) : 0];
  for (const child of drawnChildren(element)) {
    const inner = bulkOf([child]) > most ? listWithin(child) : null;
    if (inner && weight(inner) > most) [best, most] = [inner, weight(inner)];
  }
  return best;
}

/**
 * Where the look-alikes are only the columns or the rows of a layout, the cards inside them.
 * @param {List} list
 * @returns {List}
 */
function flattened(list) {
  const [first, second] = cardsOf(list);
  let [box, depth] = [first, list.depth + 1];
  for (; box && drawnChildren(box).length === 1; depth++) [box] = drawnChildren(box);
  const inner = box && second && listIn(box);
  if (!inner) return list;
  const cards = cardsOf(inner);
  const flat = { root: list.root, depth, shape: inner.shape };
  const beside = (/** @type {Element} */ a, /** @type {Element} */ b) =>
    a.getBoundingClientRect().right <= b.getBoundingClientRect().left + 1;
  const listed = cards[0].localName === "li" && /^[uo]l$/.test(first.localName);
  const arranged = cards.every(isRich) && beside(first, second) !== beside(cards[0], cards[1]);
  // Lines that begin alike in every box ("Price:", "Size:") are the fields of one card.
  const labelled = runsOf(first, 1)[0] === runsOf(second, 1)[0];
  const fills = cardBulk(cardsOf(flat)) >= 0.95 * cardBulk(cardsOf(list));
  return fills && (listed || (arranged && !labelled && sameFields(cards))) ? flat : list;
}

/**
 * Cards hold about as many texts as each other, and more than a table's cell does.
 * @param {Element[]} cards
 */
function sameFields(cards) {
  const kinds = cards.map((card) =>
    runsOf(card, 2)
      .map((run) => /\d/.test(run))
      .join(),
  );
  return kinds.filter((kind) => kind === kinds.at(-1)).length >= 0.7 * kinds.length;
}

/**
 * The list with its other columns or rows, if nothing but more such cards stands beside it.
 * @param {List} list
 * @returns {List}
 */
function widened(list) {
  const own = cardsOf(list);
  for (const [height, root] of [...lineage(list.root)].slice(1, 4).entries()) {
    const wider = { root, depth: list.depth + height + 1, shape: list.shape };
    const cards = cardsOf(wider);
    if (cards.length <= own.length) continue;
    const branches = drawnChildren(root).filter((child) => cards.some((c) => child.contains(c)));
    const bare = cardBulk(cards) === bulkOf(branches);
    const headed = branches.slice(1).some((branch) => {
      const before = branch.previousElementSibling;
      return before && !branches.includes(before) && bulkOf([before]) > 0;
    });
    const firsts = cards.filter((card) => runsOf(card, 1)[0] === "1");
    return bare && !headed && firsts.length < 2 ? wider : list;
  }
  return list;
}

/**
 * @param {Element} element
 * @returns {List | null}
 */
export function findList(element) {
  const inner = listWithin(element);
  const outer = listAround(element);
  if (!inner) return outer ? widened(outer) : loneCard(element);
  const cards = cardsOf(inner.list);
  // A card holds small lists of its own: its tags, or just its fields.
  const fills = inner.bulk >= 0.6 * bulkOf([element]);
  const real = fills && (cards[0].localName === "li" || (cards.every(isRich) && sameFields(cards)));
  const isCard = outer && !real && cardsOf(outer).length > 2;
  return widened(outer && isCard && !dwarfs(cards, element) ? outer : inner.list);
}

/**
 * Too many to be the fields of one card.
 * @param {Element[]} cards
 * @param {Element} element
 */
function dwarfs(cards, element) {
  return (
    cards.length > 12 ||
    (cards.length > 3 && cards.every(isRich) && element.matches("section, main"))
  );
}

/**
 * The nearest list in which the element is a card, or part of one.
 * @param {Element} element
 * @returns {List | null}
 */
function listAround(element) {
  /** @type {List | null} */
  let pair = null;
  for (const card of [...lineage(element)].slice(0, 6)) {
    const root = parentOf(card);
    const list = root && listIn(root);
    const cards = list ? cardsOf(list) : [];
    if (!cards.some((each) => extentOf(each).includes(card))) continue;
    if (cards.length > 2 && cards.some(isRich)) return list;
    pair ??= list;
  }
  return pair;
}

/**
 * A list that has only one item so far.
 * @param {Element} element
 * @returns {List | null}
 */
function loneCard(element) {
  const [card] = element.matches("ul, ol, [role=list], [role=feed]") ? drawnChildren(element) : [];
  return card ? { root: element, depth: 1, shape: shapeOf(card) } : null;
}
