// Filling in fields and choosing options.

import { heldBy, isCodeEditor, isDisabled, isPassword } from "./controls.js";
import { ask, focused, holds, isShown, nearest, nextFrame, Refusal, textOf, tidy } from "./dom.js";
import { isEditor, nameOf } from "./names.js";
import { walkEverything } from "./news.js";
import { scroll } from "./scroll.js";
import { scrollsItself } from "./scrollers.js";
import { begin } from "./settle.js";

const SET_WHOLE = /^(date|time|datetime-local|month|week|color|range)$/;
const FORMATS = {
  date: "2027-02-03",
  time: "14:30",
  "datetime-local": "2027-02-03T14:30",
  month: "2027-02",
  week: "2027-W05",
};

/** @param {Element | null} element */
function takesText(element) {
  if (element instanceof HTMLInputElement)
    return !/^(checkbox|radio|file|button|submit|reset|image|hidden)$/.test(element.type);
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLElement && element.isContentEditable)
  );
}

/** How text gets into an element, and the address of the site that gets it. @param {Element} element */
export function entryOfText(element) {
  return [kindOfEntry(element), location.protocol === "about:" ? window.origin : location.href];
}

/** @param {Element} element */
function kindOfEntry(element) {
  if (isDisabled(element)) throw new Refusal("it is disabled");
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLInputElement && SET_WHOLE.test(element.type)) return "whole";
  if (nearest(element, isCodeEditor)) return "code";
  if (element.matches("[role=slider]")) return "slider";
  if (element.matches("[readonly]"))
    throw new Refusal("it is read-only; click it, or use select_option");
  if (element.matches("input,button,a[href],summary") && !takesText(element))
    throw new Refusal("it does not take text");
  // Typing begins with a click, which must not set off something that is not a field.
  const field =
    takesText(element) || element.matches("[role=combobox],[role=textbox],[role=searchbox]");
  if (!field && !element.querySelector("input,textarea,[contenteditable]"))
    throw new Refusal("it does not take text");
  return element instanceof HTMLInputElement ? "line" : "lines";
}

/**
 * After a click on an element: the field that keys now go to, with its content selected.
 * @param {Element} element @param {boolean} clicked
 */
export async function focusField(element, clicked) {
  // A mask moves the caret just after the field gets the focus. An empty one has nowhere to put it.
  const ready = focused() === element && element.matches("input,textarea") && !heldBy(element);
  if (!ready || ask("waits")) await nextFrame();
  if (
    !(
      clicked &&
      takesText(focused()) &&
      (holds(element, focused()) || !takesText(element) || !isShown(element))
    )
  ) {
    const inner = takesText(element)
      ? element
      : element.querySelector("input,textarea,[contenteditable]");
    if (inner instanceof HTMLElement) inner.focus();
  }
  const field = focused();
  if (!field || !takesText(field)) throw new Refusal("it does not take the keyboard's focus");
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(nearest(field, isEditor) ?? field);
  return field;
}

/** @param {Element} element */
export function takeFocus(element) {
  begin();
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus();
}

/** What a field holds after typing; for a row of one-character boxes, what they all hold. @param {Element} field */
export function readBack(field) {
  const input = /** @type {HTMLInputElement} */ (field);
  const boxesIn = (/** @type {Element} */ at) => [...at.querySelectorAll("input[maxlength='1']")];
  const row = input.maxLength === 1 ? nearest(field, (at) => boxesIn(at).length > 1) : null;
  return {
    value: row ? boxesIn(row).map(heldBy).join("") : heldBy(field),
    hiddenLength: isPassword(field) && !row ? input.value.length : null,
    problem: input.validationMessage ?? "",
  };
}

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** For fields whose keys depend on the locale, such as dates. @param {HTMLInputElement} field @param {string} text */
export function setWhole(field, text) {
  if (field.readOnly) throw new Refusal("it is read-only");
  const trial = document.createElement("input");
  trial.type = field.type;
  const padded = text
    .trim()
    .replace(/[/.年月]/g, "-")
    .replace(/日|-$/g, "")
    .replace(/\b\d\b/g, "0$&");
  const value = field.type in FORMATS ? padded.replace(/\s+/, "T") : text.trim();
  trial.value = value;
  const example = FORMATS[/** @type {keyof typeof FORMATS} */ (field.type)];
  if (example && value && !trial.value) throw new Refusal(`it takes a value such as ${example}`);
  if (field.type === "range" && Number.isNaN(Number(value))) throw new Refusal("it takes a number");
  if (field.type === "color" && !/^#[\da-f]{6}$/i.test(value))
    throw new Refusal("it takes a value such as #1a2b3c");
  takeFocus(field);
  field.value = value;
  announce(field);
}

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

/**
 * Notes what is on the page, so that a menu's options can be told from it. True if it is open already.
 * @param {Element} opener @param {string} text
 */
export function noteClosed(opener, text) {
  beforeOpening = new WeakSet(walkEverything().marks.map((mark) => mark.element));
  begin();
  if (opener.matches("[aria-expanded]")) return opener.matches("[aria-expanded=true]");
  return opener.matches("[role=listbox]") || drawnOption(opener, text) !== null;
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

/** The one option of a menu drawn by script that matches. @param {Element} opener @param {string} text */
export function drawnOption(opener, text) {
  const found = bestMatches(drawnOptions(opener), nameOf, text);
  return found.length === 1 ? found[0] : null;
}

/** @param {Element} opener */
export function drawnLabels(opener) {
  return drawnOptions(opener).map(nameOf).filter(Boolean);
}

/** One of an open menu's options, through which the menu can be scrolled. @param {Element} opener */
export function lastDrawnOption(opener) {
  return drawnOptions(opener).at(-1) ?? null;
}

/** Selects the text of the field that filters an open menu, if there is one. */
export function selectFilter() {
  const field = focused();
  if (!(field instanceof HTMLInputElement) || !takesText(field) || field.readOnly) return false;
  field.select();
  return true;
}

/** Whether there was more of the menu to bring into sight. @param {Element} option */
export async function scrollMenu(option) {
  const box = nearest(option, (at) => scrollsItself(at, getComputedStyle(at)));
  return box !== null && (await scroll(box, "down", 1)).moved;
}

/** @param {Element} element */
export function shownBy(element) {
  return heldBy(element) || textOf(element);
}

/** Whether an option is still drawn, in a menu that lies over the page. @param {Element} option */
export function floatsOpen(option) {
  const floats = (/** @type {Element} */ at) => getComputedStyle(at).position === "absolute";
  return isShown(option) && nearest(option, floats) !== null;
}

/** The file input that an element is, labels or wraps. @param {Element} element */
export function fileInputOf(element) {
  const field = element instanceof HTMLLabelElement ? element.control : element;
  begin();
  return field?.matches("input[type=file]") ? field : element.querySelector("input[type=file]");
}
