// Values that are drawn as a state or an icon, such as a switch or a tick.

import { drawnWithin, isIcon } from "./visible.js";

export const YES = "✓";
const NO = "✗";
const TWO_STATES = "input:is([type=checkbox],[type=radio]),[aria-checked],[aria-pressed]";
const TICK = /(^|[^a-z])(check(mark)?|tick|done|yes|true)([^a-z]|$)/i;
const CROSS = /(^|[^a-z])(close|cross|times|xmark|x-(lg|circle|mark)|no|false)([^a-z]|$)|-x(\s|$)/i;

/** The tick box or switch that an element is or holds. A styled one is often itself unseen. @param {Element} element */
export function switchIn(element) {
  const found = element.matches(TWO_STATES) ? [element] : element.querySelectorAll(TWO_STATES);
  const states = new Set([...found].map(isOn));
  return states.size === 1 && found.length < 3 ? (states.has(true) ? YES : NO) : "";
}

/** @param {Element} element */
function isOn(element) {
  return element.matches("input:checked,[aria-checked=true],[aria-pressed=true]");
}

/** The pictures in an element that shows no words, apart from those of its buttons. @param {Element} element */
export function iconsIn(element) {
  const isPicture = (/** @type {Element} */ part) => {
    const style = getComputedStyle(part);
    const { width, height } = part.getBoundingClientRect();
    if (width < 4 || height < 4 || style.visibility !== "visible") return false;
    if (part.matches("svg,img,canvas") || isIcon(part, style)) return true;
    const drawn = (/** @type {string} */ pseudo) =>
      getComputedStyle(part, pseudo).content !== "none";
    const painted =
      style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";
    return !part.firstElementChild && (painted || drawn("::before") || drawn("::after"));
  };
  return drawnWithin(element, isPicture).filter((icon) => {
    const button = icon.closest("button,a,[role=button]");
    return !button || !element.contains(button);
  });
}

/** What an icon's markup calls it. @param {Element} icon */
export function markupOf(icon) {
  const parts = [icon, ...[...icon.querySelectorAll("use,path")].slice(0, 3)];
  const names = ["class", "data-icon", "data-testid", "href", "xlink:href"];
  const file = icon.getAttribute("src")?.replace(/^data:.*|^.*\//s, "");
  const words = parts.flatMap((part) => names.flatMap((name) => part.getAttribute(name) ?? []));
  return [...words, file, icon.textContent].join(" ").replace(/([a-z])([A-Z])/g, "$1-$2");
}

/** A tick or a cross, if the markup of the only icon says that it is one. @param {Element[]} icons */
export function tickAmong(icons) {
  const markup = icons.length === 1 ? markupOf(icons[0]).replace(/\bno-\w+/g, "") : "";
  return TICK.test(markup) === CROSS.test(markup) ? "" : TICK.test(markup) ? YES : NO;
}
