// The document as it is drawn: shadow roots, slots and visibility.

/** @typedef {{top: number, bottom: number, left: number, right: number}} Box */

/** An error whose message is meant for the model. */
export class Refusal extends Error {}

export const UNREAD = new Set(
  "script style noscript template head title desc defs metadata datalist".split(" "),
);
const LEAVES = new Set("input select textarea iframe frame canvas video audio object".split(" "));

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
let channel = "";

/** @param {string} prefix The channel of hook.js. */
export function connect(prefix) {
  channel = prefix;
  performance.addEventListener(`${channel}root`, (event) =>
    adoptRoot(/** @type {ShadowRoot} */ (/** @type {FocusEvent} */ (event).relatedTarget)),
  );
}

/** Put a yes-or-no question to hook.js. @param {string} question @param {EventTarget} [subject] */
export function ask(question, subject) {
  const event = new FocusEvent(channel + question, { relatedTarget: subject, cancelable: true });
  return !performance.dispatchEvent(event);
}

/** Put a question to hook.js that it answers with values. @param {string} question @param {Element} [subject] @returns {any[]} */
export function askFor(question, subject) {
  /** @type {unknown[]} */
  const values = [];
  const take = (/** @type {any} */ event) => event.detail && values.push(JSON.parse(event.detail));
  performance.addEventListener(`${channel}${question}Is`, take);
  ask(question, subject);
  performance.removeEventListener(`${channel}${question}Is`, take);
  return values;
}

/** @param {ShadowRoot} root */
export function adoptRoot(root) {
  closedRoots.set(root.host, root);
}

/** The element's shadow root, open or closed. @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** The nodes drawn inside an element. @param {Element} element @returns {ArrayLike<Node> & Iterable<Node>} */
export function childrenOf(element) {
  if (LEAVES.has(element.localName)) return [];
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) {
    return element.querySelectorAll(":scope > summary");
  }
  return (shadowOf(element) ?? element).childNodes;
}

/** The element that a node is drawn inside. @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element, then its ancestors. @param {Element | null} element */
export function* lineage(element) {
  for (let at = element; at; at = parentOf(at)) yield at;
}

/** @param {Element | null} element @param {(ancestor: Element) => unknown} fits */
export function nearest(element, fits) {
  for (const at of lineage(element)) if (fits(at)) return at;
  return null;
}

/** @param {Element} outer @param {Element | null} inner */
export function holds(outer, inner) {
  return nearest(inner, (at) => at === outer) !== null;
}

/** What a pointer at this spot would touch. @param {number} x @param {number} y */
export function topmostAt(x, y) {
  let found = document.elementFromPoint(x, y);
  while (found) {
    const inner = shadowOf(found)?.elementFromPoint(x, y);
    if (!inner || inner === found || !holds(found, inner)) break;
    found = inner;
  }
  return found;
}

export function focused() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) {
    element = shadowOf(element)?.activeElement ?? null;
  }
  return element;
}

/** Drawn, and large enough for a person to notice. @param {Element} element */
export function isShown(element) {
  if (!element.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true })) return false;
  const rect = element.getBoundingClientRect();
  if (rect.width <= 2 || rect.height <= 2 || rect.right + scrollX < -500) return false;
  return !isClippedAway(getComputedStyle(element));
}

/** @param {CSSStyleDeclaration} style */
export function isClippedAway(style) {
  if (/^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return true;
  return style.position === "absolute" && /^rect\(([01]px,? ?){4}\)/.test(style.clip);
}

/** Whether text in this style leaves any ink. @param {CSSStyleDeclaration} style */
export function hasInk(style) {
  if (style.visibility !== "visible" || Number.parseFloat(style.fontSize) < 3) return false;
  return !/^rgba\(.*, 0\)$/.test(style.color) || style.backgroundClip === "text";
}

/** @param {Box} a @param {Box} b */
export function overlaps(a, b) {
  return (
    Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top) &&
    Math.min(a.right, b.right) > Math.max(a.left, b.left)
  );
}

/** @returns {Box} */
export function viewport() {
  return { top: 0, left: 0, bottom: innerHeight, right: innerWidth };
}

/** @param {string} text */
export function oneLine(text) {
  return text
    .replace(/[\u00ad\u200b\ufeff]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** One line, without the glyphs of icon fonts. @param {string | null | undefined} text */
export function tidy(text) {
  return oneLine((text ?? "").replace(/[\ue000-\uf8ff]/g, ""));
}

/** @param {Node} node */
export function blockOf(node) {
  return nearest(parentOf(node), (at) => !/^(inline|contents)$/.test(getComputedStyle(at).display));
}

/** After the next paint; a tab in the background paints nothing, so a timer stands by. */
export function nextFrame() {
  return new Promise((resolve) => {
    const standby = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(standby);
      setTimeout(resolve);
    });
  });
}
