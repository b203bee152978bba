// Filling in fields.

import { heldBy, isDisabled, isPassword } from "./controls.js";
import { ask, focused, holds, isShown, lineage, nearest, nextFrame, Refusal, shadowOf } from "./dom.js";
import { editorAround, focusEditor } from "./editors.js";
import { isEditor } from "./names.js";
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
export function takesText(element) {
  if (element instanceof HTMLInputElement)
    return !/^(checkbox|radio|file|button|submit|reset|image|hidden)$/.test(element.type);
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLElement &&
      (element.isContentEditable || !!(/** @type {any} */ (element).editContext)))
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
  if (editorAround(element)) return "code";
  if (element.matches("[role=slider]")) return "slider";
  if (element.matches("[readonly]")) return "readonly";
  if (element.matches("input,button,a[href],summary") && !takesText(element))
    throw new Refusal("it does not take text");
  // Typing begins with a click, which must not set off something that is not a field.
  const field =
    takesText(element) || element.matches("[role=combobox],[role=textbox],[role=searchbox]");
  if (!field && !element.querySelector("input,textarea,[contenteditable]"))
    throw new Refusal("it does not take text");
  return element instanceof HTMLInputElement ? "line" : "lines";
}

/** Whether no script can tell text that comes at once from text that comes key by key. @param {Element} field */
function isUnwatched(field) {
  const plain = /^(text|textarea|search|email|url|tel|password)$/;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
  const path = [...lineage(field)];
  return (
    plain.test(field.type) &&
    !path.some(shadowOf) &&
    [...path, document, window].every((target) => ask("ignoresTyping", target))
  );
}

/**
 * After a click on an element: the field that keys now go to, with its content selected.
 * @param {Element} element @param {boolean} clicked
 */
export async function focusField(element, clicked) {
  const editor = editorAround(element);
  if (editor && focusEditor(editor)) return { field: editor, unwatched: false };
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
  return { field, unwatched: isUnwatched(field) };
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
    value: row
      ? boxesIn(row)
          .map((box) => heldBy(box))
          .join("")
      : heldBy(field, Infinity),
    hiddenLength: isPassword(field) && !row ? input.value.length : null,
    problem: input.validationMessage ?? "",
  };
}

/** @param {Element} field */
export function announce(field) {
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

/** The file input that an element is, labels or wraps. @param {Element} element */
export function fileInputOf(element) {
  const field = element instanceof HTMLLabelElement ? element.control : element;
  begin();
  return field?.matches("input[type=file]") ? field : element.querySelector("input[type=file]");
}
