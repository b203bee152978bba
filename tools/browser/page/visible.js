// The page as a reader sees it: shadow trees in place, hidden things left out.

import { childrenOf, hasInk, isClippedAway, UNREAD } from "./dom.js";
import { isTurnedAway } from "./facing.js";

const PRIVATE_USE = /\p{Co}/u;

/**
 * The visible elements drawn inside an element, looking through slots.
 * @param {Element} element
 * @returns {Element[]}
 */
export function drawnChildren(element) {
  return [...childrenOf(element)].flatMap((node) => {
    if (!(node instanceof Element) || !shownStyle(node)) return [];
    return node instanceof HTMLSlotElement ? drawnChildren(node) : [node];
  });
}

/**
 * The visible elements below one that pass a test, in order; with `deep`, inside those too.
 * @param {Element} root
 * @param {(element: Element) => boolean} test
 * @param {boolean} [deep]
 * @param {Element[]} [found]
 */
export function drawnWithin(root, test, deep = false, found = []) {
  for (const child of drawnChildren(root)) {
    const passes = test(child);
    if (passes) found.push(child);
    if (deep || !passes) drawnWithin(child, test, deep, found);
  }
  return found;
}

/**
 * An element's style, or null if nothing in it can be seen.
 * @param {Element} element
 */
export function shownStyle(element) {
  if (UNREAD.has(element.localName) || element.localName === "rt") return null;
  const style = getComputedStyle(element);
  if (style.display === "none" || style.contentVisibility === "hidden") return null;
  if (style.opacity === "0" && !fadesInOnScroll(element, style)) return null;
  if (isTurnedAway(element, style)) return null;
  const { position, overflowY } = style;
  const placed = position === "absolute" || position === "fixed";
  const clips = overflowY !== "visible" && style.display !== "inline";
  if ((!placed && !clips) || element === document.body || !element.parentNode?.parentNode) {
    return style;
  }
  const box = element.getBoundingClientRect();
  if (clips && (box.width <= 1 || box.height <= 1) && style.display !== "contents") return null;
  if (!placed) return style;
  const offScreen =
    box.right + scrollX < -500 ||
    (position === "absolute" && Number.parseFloat(style.top) < -900 && box.bottom + scrollY < -500);
  return offScreen || isClippedAway(style) ? null : style;
}

/**
 * Many pages keep what is below the fold transparent until it is scrolled to.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function fadesInOnScroll(element, style) {
  const inFlow = style.position === "static" || style.position === "relative";
  const fades = Number.parseFloat(style.transitionDuration) > 0 || style.animationName !== "none";
  if (!inFlow || !fades) return false;
  return element.getBoundingClientRect().top >= innerHeight || element.getAnimations().length > 0;
}

/**
 * Whether an element's own text can be read. Its children may differ.
 * @param {CSSStyleDeclaration} style
 */
export function showsText(style) {
  return hasInk(style) && !(Number.parseFloat(style.textIndent) < -900);
}

/** @param {CSSStyleDeclaration} style */
export function isInline(style) {
  return style.display === "inline" || style.display === "contents" || style.display === "ruby";
}

/** @param {CSSStyleDeclaration} style */
export function keepsLines(style) {
  return /^(pre|break)/.test(style.whiteSpace);
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isStruck(element, style) {
  return element.localName === "del" || style.textDecorationLine.includes("line-through");
}

/**
 * A glyph of an icon font, which is a picture although it is stored as a character.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isIcon(element, style) {
  if (element.firstElementChild || !element.firstChild) return false;
  const text = (element.textContent ?? "").trim();
  if (text.length > 24) return false;
  if (/^[a-z_]+$/.test(text)) return /material.(icons|symbols)/i.test(style.fontFamily);
  if ([...text].length !== 1 || !PRIVATE_USE.test(text)) return false;
  const name = `${element.getAttribute("class")} ${style.fontFamily}`;
  return element.localName === "i" || /icon|awesome|glyph|symbol/i.test(name);
}

/**
 * What a form control shows, or null for any other element. A password shows nothing.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function controlText(element, style) {
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  }
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return null;
  const secret =
    element.type === "password" ||
    /password|one-time-code|cc-/.test(element.autocomplete) ||
    !["none", ""].includes(style.getPropertyValue("-webkit-text-security"));
  if (secret || style.visibility !== "visible") return "";
  if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type)) {
    return element.checked ? "✓" : "";
  }
  return element.value;
}

/**
 * Where a link leads, unless it only runs a script or stays on the page.
 * @param {Element} element
 */
export function linkOf(element) {
  if (!(element instanceof HTMLAnchorElement) || !/^https?:/.test(element.href)) return "";
  return /^(#(?![/!])|$)/.test(element.getAttribute("href") ?? "") ? "" : element.href;
}
