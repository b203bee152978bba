// Choosing an option, in a native select or in a menu that a script draws.

import { heldBy, isDisabled } from "./controls.js";
import { focused, holds, isShown, lineage, nearest, Refusal, tidy } from "./dom.js";
import { announce, takeFocus, takesText } from "./fields.js";
import { nameOf } from "./names.js";
import { walkEverything } from "./news.js";
import { scroll } from "./scroll.js";
import { positionOf, scrollerOf } from "./scrollers.js";
import { begin } from "./settle.js";
import { textOf } from "./text.js";

const TALLEST_WIDGET = 160;

/**
 * The items whose label is the text or, failing that, contains it.
 * @template T @param {T[]} items @param {(item: T) => string} labelOf @param {string} text
 */
function bestMatches(items, labelOf, text) {
  const wanted = tidy(text).toLowerCase();
  const labels = items.map((item) => tidy(labelOf(item)).toLowerCase());
  const exact = items.filter((_, i) => labels[i] === wanted);
  return exact.length || !wanted
    ? exact.slice(0, 1)
    : items.filter((_, i) => labels[i].includes(wanted));
}

/** Chooses in a native select. Returns the candidates if there is not exactly one. @param {HTMLSelectElement} select @param {string} text */
export function chooseOption(select, text) {
  if (isDisabled(select)) throw new Refusal("it is disabled");
  const options = [...select.options];
  const byLabel = bestMatches(options, (option) => option.label, text);
  const found = byLabel.length ? byLabel : options.filter((option) => option.value === text);
  if (found.length !== 1)
    return (found.length ? found : options).map((option) => tidy(option.label));
  if (isDisabled(found[0])) throw new Refusal("that option is disabled");
  takeFocus(select);
  found[0].selected = !(select.multiple && found[0].selected);
  announce(select);
  return null;
}

/** @type {WeakSet<Element>} */
let beforeOpening = new WeakSet();
/** The opener and what holds it, which may outlast it. @type {Element[]} */
let widgetParts = [];

/**
 * Notes what is on the page, so that a menu's options can be told from it. True if it is open already.
 * @param {Element} opener @param {string} text
 */
export function noteClosed(opener, text) {
  beforeOpening = new WeakSet(walkEverything().marks.map((mark) => mark.element));
  widgetParts = [...lineage(opener)].slice(0, 6);
  begin();
  if (opener.matches("[aria-expanded]")) return opener.matches("[aria-expanded=true]");
  return (
    opener.matches("[role=listbox]") || bestMatches(drawnOptions(opener), nameOf, text).length === 1
  );
}

/** @param {Element} opener */
function drawnOptions(opener) {
  const controls = walkEverything().marks.filter(
    (mark) => mark.kind === "control" && mark.role && mark.element !== opener,
  );
  const elements = controls.map((mark) => mark.element);
  const fresh = elements.filter((element) => !beforeOpening.has(element));
  if (fresh.length) return fresh;
  const owned = document.getElementById(
    opener.getAttribute("aria-controls") ?? opener.getAttribute("aria-owns") ?? "",
  );
  const own = elements.filter((element) => holds(owned ?? opener, element));
  return own.length
    ? own
    : elements.filter((element) => element.matches("[role=option],[role^=menuitem]"));
}

/** The options that the menu which was last opened draws now. */
export function menuOptions() {
  return drawnOptions(widgetParts[0])
    .filter((option) => !takesText(option))
    .map((option) => ({ option, label: nameOf(option) }))
    .filter(({ label }) => label);
}

/** Selects the text of the field that filters an open menu, if there is one. */
export function selectFilter() {
  const field = focused();
  if (!(field instanceof HTMLInputElement) || !takesText(field) || field.readOnly) return false;
  field.select();
  return true;
}

/** Whether there was more of the menu to bring into sight. @param {Element} option @param {boolean} toTop */
export async function scrollMenu(option, toTop) {
  const box = scrollerOf(option, "y");
  // The page's own pane is not the menu's.
  if (!box || holds(box, widgetParts[0]?.parentElement ?? null)) return false;
  const pages = toTop ? (2 * positionOf(box).height) / box.clientHeight : 1;
  return (await scroll(box, toTop ? "up" : "down", pages)).moved;
}

/** What a menu shows as its choice. Its field is often empty, with the choice drawn beside it. @param {Element | null} select */
export function shownChoice(select) {
  for (const part of select ? [select] : widgetParts.filter((each) => each.isConnected)) {
    const fields = [...part.querySelectorAll("input,textarea")].filter(isShown);
    if (
      part !== widgetParts[0] &&
      !select &&
      (fields.length > 1 || part.clientHeight > TALLEST_WIDGET)
    )
      break;
    const shown = heldBy(part) || textOf(part) || (fields.length === 1 ? heldBy(fields[0]) : "");
    if (shown) return shown;
  }
  return "";
}

/** Whether an option is still drawn, in a menu that lies over the page. @param {Element} option */
export function floatsOpen(option) {
  const floats = (/** @type {Element} */ at) => getComputedStyle(at).position === "absolute";
  return isShown(option) && nearest(option, floats) !== null;
}
