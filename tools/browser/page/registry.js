// Numbers for elements and for feeds of data, within one document. Nothing is written to the page.

import { Refusal } from "./dom.js";
import { isCodeEditor } from "./editors.js";
import { keyLength, rowOf, runsOf } from "./groups.js";
import { isEditor } from "./names.js";

/**
 * @typedef {Element | import("./feeds.js").Feed} Subject
 * @typedef {{id: number, ref: WeakRef<Subject>, runs: string[] | null, region: boolean}} Entry
 */

/** @type {WeakMap<Subject, Entry>} */
const entryOf = new WeakMap();
/** @type {Map<number, Entry>} */
const entries = new Map();
let lastId = 0;

/** One of the buttons under a form, whose words may follow what is typed. @param {Element} element */
function isFormButton(element) {
  const form = element instanceof HTMLButtonElement ? element.form : null;
  if (!form?.querySelector("textarea,[contenteditable]")) return false;
  const bar = element.parentElement;
  const words = [...(bar?.querySelectorAll("button,a") ?? [])].flatMap((each) => runsOf(each, 8));
  return !!bar && !element.closest("tr,li,[role=row]") && runsOf(bar, 40).length === words.length;
}

/** The row of a list whose text says what a control acts on. @param {Element} element */
function ownRow(element) {
  if (isFormButton(element) || isEditor(element) || isCodeEditor(element)) return null;
  const own = runsOf(element, 2).join();
  const tag = CSS.escape(element.localName);
  const found = rowOf(element, (row) => runsOf(row, 3).join() !== own);
  return found?.other?.querySelector(tag)
    ? found
    : rowOf(element, (row) => runsOf(row, 3).join() === own);
}

/** Whether a list now uses the element for another item. @param {Subject} element @param {Entry} entry */
function isRecycled(element, { runs }) {
  const found = runs && element instanceof Element ? ownRow(element) : null;
  if (!runs || !found?.other) return false;
  const now = runsOf(found.row, 8);
  if (now.join() === runs.join()) return false;
  return now
    .slice(0, keyLength(now, found.other))
    .some((run, i) => i < runs.length && run !== runs[i]);
}

/**
 * @param {Subject} element
 * @param {boolean} [region] A table, list, box or frame, which stays itself when its content changes.
 */
export function idOf(element, region = true) {
  const known = entryOf.get(element);
  if (known && !isRecycled(element, known)) return known.id;
  if (known) entries.delete(known.id);
  const row = region || !(element instanceof Element) ? null : ownRow(element)?.row;
  const entry = {
    id: ++lastId,
    ref: new WeakRef(element),
    runs: row ? runsOf(row, 8) : null,
    region,
  };
  entryOf.set(element, entry);
  entries.set(entry.id, entry);
  return entry.id;
}

/** @param {number} id */
export function subjectOf(id) {
  const entry = entries.get(id);
  const element = entry?.ref.deref();
  if (!entry || !element?.isConnected) throw new Refusal("stale: it is no longer on the page");
  if (isRecycled(element, entry)) throw new Refusal("stale: its list now shows another item there");
  return element;
}

/** @param {number} id */
export function elementOf(id) {
  const subject = subjectOf(id);
  if (subject instanceof Element) return subject;
  throw new Refusal("it is data behind the page, which only collect takes");
}

/** @param {Element} element */
export function isRegion(element) {
  return entryOf.get(element)?.region ?? false;
}
