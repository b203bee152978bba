// What a person would call an element.

import { hasInk, isShown, lineage, nearest, tidy } from "./dom.js";
import { textOf } from "./text.js";

const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading],legend,caption";
const TICKS = "[type=checkbox],[type=radio],[role=checkbox],[role=switch]";
const FARTHEST_BESIDE = 150;
const FARTHEST_ABOVE = 32;
const BUTTON_INPUTS = /^(button|submit|reset|image)$/;
const ICON_WORDS =
  /(?:^|[^a-z])(close|search|menu|next|prev|previous|back|delete|remove|trash|edit|add|plus|minus|play|pause|share|download|upload|settings|cart|star|like|more|refresh|send|filter|calendar|clear|expand|copy)(?![a-z])/i;

/** Something that holds a value, so that its name stands beside it. @param {Element} element */
export function isField(element) {
  if (element instanceof HTMLInputElement) return !BUTTON_INPUTS.test(element.type);
  return (
    element.matches("select,textarea,[role=textbox],[role=searchbox],[role=slider]") ||
    isEditor(element)
  );
}

/** The root of a rich-text editor. @param {Element} element */
export function isEditor(element) {
  return (
    element instanceof HTMLElement &&
    element.isContentEditable &&
    element !== document.documentElement &&
    (element === document.body || !element.parentElement?.isContentEditable)
  );
}

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return labels ? [...labels] : [];
}

/** The name that the author gave on purpose. @param {Element} element */
export function givenName(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const named = (element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [])
    .map((id) => root.getElementById?.(id))
    .map((label) => (label ? textOf(label) || tidy(label.textContent).slice(0, 80) : ""));
  return tidy(named.join(" ")) || tidy(element.getAttribute("aria-label"));
}

/** @param {Element} element */
export function nameOf(element) {
  if (isField(element)) return formerNames.get(element) ?? fieldName(element, isCaption);
  const text = textOf(element);
  const given = givenName(element);
  return /[\p{L}\p{N}]/u.test(text) ? text : given || text || iconName(element);
}

/** @type {WeakMap<Element, string>} */
const formerNames = new WeakMap();

/**
 * Recipes of version 0.1 name an unlabelled field after any words before it, however far. If the
 * field had that name, it answers to it from now on.
 * @param {Element} field @param {string} name
 */
export function answerToFormerName(field, name) {
  if (name && isField(field) && fieldName(field, () => true) === name) formerNames.set(field, name);
}

/** Whether words before a field stand as its label would, and read like one. @param {Node} node @param {string} text @param {Element} field */
function isCaption(node, text, field) {
  const isSentence = /[。!！]$| \S+ \S+\.$/.test(text);
  if (isSentence && !field.matches(TICKS)) return false;
  const others = "h1,nav,a[href],label[for],table,ul,ol";
  if (node instanceof Element && !field.matches(TICKS)) {
    const other = node.matches(others) ? node : node.querySelector(others);
    const target = other instanceof HTMLLabelElement ? other.control : other;
    if (other && target && isShown(target) && textOf(other).length * 2 > text.length) return false;
  }
  const range = new Range();
  range.selectNode(node);
  const words = range.getBoundingClientRect();
  // A widget's own field may be a sliver somewhere inside it.
  const box = nearest(field, (at) => at.parentNode === node.parentNode)?.getBoundingClientRect();
  if (!box?.height || !words.height) return true;
  const across = Math.max(box.left - words.right, words.left - box.right);
  const down = Math.max(box.top - words.bottom, words.top - box.bottom);
  return down < 0 ? across < FARTHEST_BESIDE : down < FARTHEST_ABOVE && across < FARTHEST_ABOVE;
}

/** @param {Element} field @param {typeof isCaption} fits */
function fieldName(field, fits) {
  const labels = tidy(
    labelsOf(field)
      .map((label) => textOf(label) || label.querySelector("img")?.alt)
      .join(" "),
  );
  const given = givenName(field);
  if (labels && given && !labels.includes(given) && !given.includes(labels)) {
    return `${labels} (${given})`;
  }
  return (
    (labels.length > given.length ? labels : given) ||
    attribute(field, "placeholder", "aria-placeholder", "data-placeholder", "title") ||
    textBeside(field, buttonAfter(field) ? field.closest("form") : null, fits) ||
    buttonAfter(field) ||
    attribute(field, "name", "id")
  );
}

/** The words of the button that directly follows a field. @param {Element} field @returns {string} */
function buttonAfter(field) {
  let next = field.nextElementSibling;
  while (next?.matches("input[type=hidden]")) next = next.nextElementSibling;
  const lone = field.closest("form")?.querySelectorAll("input:not([type=hidden],[type=submit])");
  return lone?.length === 1 && next?.matches("button,[type=submit]") ? nameOf(next) : "";
}

/** The name of a control that shows no words. @param {Element} element */
export function iconName(element) {
  if (element instanceof HTMLInputElement) {
    return tidy(element.value) || attribute(element, "alt", "title") || element.type;
  }
  const parts = [element, ...[...element.querySelectorAll("*")].slice(0, 8)];
  for (const part of parts) {
    const name =
      attribute(part, "aria-label", "alt", "title", "data-tooltip", "data-tooltip-content") ||
      (part.localName === "title" ? tidy(part.textContent) : "");
    if (name) return name;
  }
  // Text kept for screen readers is laid out, though too small to see. Without ink, it names only
  // what a screen reader takes for a control: elsewhere it is hidden, like a card's face.
  const announced = element.matches("a,button,summary,[role]");
  const laidOut = parts.filter(
    (part) =>
      !part.firstElementChild &&
      part.checkVisibility({ checkVisibilityCSS: true }) &&
      (announced || hasInk(getComputedStyle(part))),
  );
  const spoken = tidy(laidOut.map((part) => part.textContent).join(" "));
  if (spoken && spoken.length <= 40) return spoken;
  for (const part of parts) {
    const hints = ["class", "id", "data-icon", "href", "xlink:href", "src"];
    const word = ICON_WORDS.exec(
      hints.map((hint) => part.getAttribute(hint)?.slice(-80)).join(" "),
    );
    if (word) return word[1].toLowerCase();
  }
  const drawn = tidy(getComputedStyle(element, "::before").content.match(/^"(.*)"$/)?.[1]);
  if (drawn || !(element instanceof HTMLAnchorElement)) return drawn;
  return element.protocol.startsWith("http") ? element.pathname.slice(-40) : "";
}

/** @param {Element} element @param {string[]} names */
function attribute(element, ...names) {
  return names.map((name) => tidy(element.getAttribute(name))).find(Boolean) ?? "";
}

/**
 * The words before a field, or after a tick box.
 * @param {Element} field @param {Element | null} [within] Words outside it are not the field's.
 */
export function textBeside(field, within, fits = isCaption) {
  const ticks = field.matches(TICKS);
  for (const at of [...lineage(field)].slice(0, 3)) {
    if (at === document.body || at === within) break;
    // What stands beside a group of tick boxes is the name of none of them.
    if (ticks && at.querySelectorAll(TICKS).length > 1) break;
    for (const side of /** @type {const} */ (["nextSibling", "previousSibling"]).slice(
      ticks ? 0 : 1,
    )) {
      for (let node = at[side]; node; node = node[side]) {
        const controls = "input,select,textarea,button";
        if (node instanceof Element && (node.matches(controls) || node.querySelector(controls)))
          break;
        const text =
          node instanceof Element ? textOf(node, 61) : node instanceof Text ? tidy(node.data) : "";
        if (/[\p{L}\p{N}]/u.test(text))
          return text.length <= 60 && fits(node, text, field) ? text : "";
      }
    }
  }
  return "";
}

/** The heading of the part of the page that an element is in. @param {Element} element */
export function headingOf(element) {
  for (const at of [...lineage(element)].slice(0, 6)) {
    let before = at.previousElementSibling;
    for (let steps = 0; before && steps < 6; steps++, before = before.previousElementSibling) {
      const inner = before.querySelectorAll(HEADINGS);
      const titled =
        before.matches(HEADINGS) ||
        /title|head|(^|[ _-])hd\b/i.test(before.getAttribute("class") ?? "");
      const heading = inner.length === 1 ? inner[0] : titled ? before : null;
      const text = heading && isShown(heading) ? textOf(heading) : "";
      if (text && text.length <= 120) return text;
    }
  }
  return "";
}

/** The name of a table, a list or a scrollable box. @param {Element} element */
export function regionName(element) {
  const own = element.firstElementChild?.matches(HEADINGS) ? element.firstElementChild : null;
  const name = (own && textOf(own)) || givenName(element) || headingOf(element);
  if (name) return name;
  const header = element.querySelector("tr:has(th),[role=row]:has([role=columnheader])");
  // A table far down in a list of articles does not name the list.
  const leads =
    header && header.getBoundingClientRect().top - element.getBoundingClientRect().top < 200;
  return leads ? textOf(header) : textBeside(element, null, () => true);
}
