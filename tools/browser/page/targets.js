// Describing an element so that it can be judged, and found again without its index.

import { declaredRole, heldBy, isChecked } from "./controls.js";
import { focused, isShown, nearest, tidy } from "./dom.js";
import { contextOfFeed, currentFeeds, Feed } from "./feeds.js";
import { cardsIn, keyLength, rowCount, rowOf, runsOf } from "./groups.js";
import { answerToFormerName, givenName, headingOf, isField, nameOf, regionName } from "./names.js";
import { walkEverything } from "./news.js";
import { idOf, isRegion } from "./registry.js";
import { textNodes, textOf } from "./text.js";

const FIELDS = "input:not([type=hidden]),select,textarea,[contenteditable]";
const SUBMITTERS = "button:not([type=button],[type=reset]),input[type=submit],input[type=image]";
const PLAIN_LINK = "a[href]:not([href=''],[href^='#'],[href^=javascript],[onclick],[data-method])";
const DIALOGS = "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]";

/** @param {Element} element @param {boolean} region */
function identityOf(element, region) {
  if (region) {
    const role = rowCount(element) ? "table" : cardsIn(element).length ? "list" : "scrollable";
    return { role, name: regionName(element) };
  }
  const role = declaredRole(element) || element.localName;
  const kind = element instanceof HTMLInputElement && element.type !== "text" ? element.type : role;
  return {
    role: { a: "link", input: "textbox", submit: "button" }[kind] ?? kind,
    name: nameOf(element),
  };
}

/** @param {Element} row @param {Element} element */
function runsBeside(row, element) {
  const runs = [];
  for (const node of textNodes(row)) {
    const text =
      element.contains(node) || node.parentElement?.closest("button,label") ? "" : tidy(node.data);
    if (text && runs.push(text) === 8) break;
  }
  return runs;
}

/** @param {Element} element @param {boolean} region */
function contextOf(element, region) {
  const found = region ? null : rowOf(element, (row) => runsBeside(row, element).length > 0);
  // A row's title needs no context, and the cells after it may change from day to day.
  const title = found && runsOf(found.row, 4).find((run) => /\p{L}/u.test(run));
  const listed = found?.row.matches("tr,li,article,[role=row]") && title !== runsOf(element, 1)[0];
  if (found && (listed || isEchoed(element, found.other))) {
    const runs = runsBeside(found.row, element);
    const key = runs.slice(0, keyLength(runs, found.other));
    return { context: key.join(" ").slice(0, 400), in_row: true };
  }
  const part = element.parentElement?.closest(`form,fieldset,nav,section,${DIALOGS}`);
  return { context: (part && givenName(part)) || headingOf(element), in_row: false };
}

/** Whether another row has a control of the same name. @param {Element} element @param {Element | null} other */
function isEchoed(element, other) {
  const name = nameOf(element);
  return [...(other?.querySelectorAll(element.localName) ?? [])]
    .slice(0, 20)
    .some((twin) => nameOf(twin) === name);
}

/** A real form, or else the few ancestors that hold an element together with fields. @param {Element} element */
function formOf(element) {
  const form = /** @type {HTMLInputElement} */ (element).form ?? element.closest("form");
  if (form || element.matches("a[href]:not([href^='#'],[href^=javascript])")) return form;
  let depth = 0;
  const wanted = isField(element) ? "button,[role=button],[type=submit]" : FIELDS;
  return nearest(element.parentElement, (at) => depth++ < 4 && at.querySelector(wanted));
}

/** @param {Element} form */
function valuesOf(form) {
  /** @type {Record<string, string>} */
  const values = {};
  for (const field of [...form.querySelectorAll(FIELDS)].slice(0, 300)) {
    const value = isChecked(field) ? "checked" : heldBy(field);
    if (!value || !(isChecked(field) || field.checkVisibility())) continue;
    const name = nameOf(field);
    let key = name;
    for (let n = 2; Object.hasOwn(values, key); n++) key = `${name} (${n})`;
    values[key] = value;
  }
  return values;
}

/** @param {Feed} feed */
function describeFeed(feed) {
  return { role: "data", name: feed.identity, context: contextOfFeed(feed), in_row: false };
}

describe.takesFeeds = true;

/** @param {Element | Feed} element */
export function describe(element) {
  if (element instanceof Feed) return { ...describeFeed(element), origin: window.origin };
  const region =
    isRegion(element) && !declaredRole(element) && identityOf(element, true).role !== "scrollable";
  const asRegion =
    region ||
    (isRegion(element) &&
      element.scrollHeight > element.clientHeight + 8 &&
      !declaredRole(element));
  const form = asRegion ? null : formOf(element);
  const real = form instanceof HTMLFormElement;
  const buttons = [
    ...(form?.querySelectorAll(real ? SUBMITTERS : "button,[role=button],[type=submit]") ?? []),
  ];
  const submits = real && element.matches(SUBMITTERS);
  const dialog = nearest(
    element,
    (at) => at.matches(DIALOGS) || /modal|dialog|popconfirm/i.test(at.getAttribute("class") ?? ""),
  );
  const fields = [...(form?.querySelectorAll(FIELDS) ?? [])].slice(0, 60);
  /** @param {string} name */
  const formAttribute = (name) =>
    (real &&
      (element.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(form, name))) ||
    "";
  return {
    ...identityOf(element, asRegion),
    ...contextOf(element, asRegion),
    url: document.URL.startsWith("about:") ? document.baseURI : location.href,
    origin: window.origin,
    form: form ? valuesOf(form) : {},
    hints: tidy(`${givenName(element)} ${element.getAttribute("title") ?? ""}`),
    href: element instanceof HTMLAnchorElement ? (element.getAttribute("href") ?? "") : "",
    method: element.getAttribute("data-method") ?? formAttribute("method"),
    action: formAttribute("action"),
    submits,
    is_field: isField(element),
    default_button: buttons
      .filter(isShown)
      .slice(0, real ? 1 : 3)
      .map(nameOf)
      .join(" / "),
    field_hints: fields
      .map(
        (field) =>
          ["type", "name", "autocomplete"].map((a) => field.getAttribute(a) ?? "").join(" ") +
          (field.matches("textarea,[contenteditable]") ? " multiline" : ""),
      )
      .join(" "),
    searches: !!element.closest("search,[role=search]"),
    question: dialog && dialog !== document.body ? textOf(dialog) : submits ? questionOf(form) : "",
  };
}

/** What a page that is only a confirmation asks. @param {Element} form */
function questionOf(form) {
  const bare = ![...form.querySelectorAll(FIELDS)].some(isField) && form.parentElement;
  return bare ? `${document.title} ${headingOf(form)} ${textOf(bare, 200)}` : "";
}

export function focusedElement() {
  return focused() ?? document.body;
}

/** Every element of the document with this role and name, give or take its digits. @param {string} role @param {string} name */
export function candidates(role, name) {
  const opening = (/** @type {string} */ text) => text.replace(/\d+/g, "0").slice(0, 12);
  if (role === "data") {
    return currentFeeds().map((feed) => ({ ...describeFeed(feed), id: idOf(feed), href: "" }));
  }
  const found = [];
  for (const { element, kind, role: marked } of walkEverything().marks) {
    if (!marked || kind === "frame") continue;
    const region = kind === "region";
    answerToFormerName(element, name);
    const identity = identityOf(element, region);
    if (
      identity.role !== role ||
      (region ? opening(identity.name) !== opening(name) : !identity.name.startsWith(name))
    )
      continue;
    found.push({
      id: idOf(element, region),
      name: identity.name,
      ...contextOf(element, region),
      href: element.matches(PLAIN_LINK) ? /** @type {HTMLAnchorElement} */ (element).href : "",
    });
  }
  return found;
}

/** The frames that are drawn in this document. */
export function frameIds() {
  if (!window.length && !document.querySelector("iframe")) return [];
  return walkEverything()
    .marks.filter((mark) => mark.kind === "frame")
    .map((mark) => idOf(mark.element));
}

/** Where a frame's document begins; null for any other element. @param {Element} element */
export function frameCorner(element) {
  if (!element.matches("iframe,frame")) return null;
  const { left, top } = element.getBoundingClientRect();
  return [left + element.clientLeft, top + element.clientTop];
}
