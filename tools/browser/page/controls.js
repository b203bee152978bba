// Which elements are controls, and the state that each is in.

import { ask, isShown, lineage, tidy } from "./dom.js";
import { repeatedChildren } from "./groups.js";
import { isEditor, labelsOf } from "./names.js";
import { textOf } from "./text.js";
import { shownStyle } from "./visible.js";

const NATIVE = new Set(["button", "input", "select", "textarea", "summary"]);
const ROLES = new Set(
  `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox
  textbox searchbox slider spinbutton treeitem`.split(/\s+/),
);
const CHOSEN = /(?:^|[-_])(active|selected|checked)$|^(?:is-)?(current)$/i;
const NOT_CHOSEN = /(?:^|[-_])(?:not?|non|un|in)[-_]|:/i;
const SECRET_FIELD = /^(current-password|new-password|cc-csc)$/;

/** The role of an element that declares itself a control, or "". @param {Element} element */
export function declaredRole(element) {
  const tag = element.localName;
  if (tag === "input" || tag === "select" || tag === "textarea") return tag;
  const role = element.getAttribute("role");
  if (role && ROLES.has(role)) return role === "link" ? "a" : role;
  if (NATIVE.has(tag) || (tag === "a" && element.hasAttribute("href"))) return tag;
  if (element.matches("video[controls],audio[controls]")) return tag;
  return isEditor(element) ? "textbox" : "";
}

/**
 * Whether an ordinary element behaves as a control.
 * @param {Element} element
 * @param {boolean} ownPointer It has a cursor that invites a click, and its parent has not.
 */
export function actsAsControl(element, ownPointer) {
  return (
    ownPointer ||
    element.getAttribute("draggable") === "true" ||
    element.matches("[aria-haspopup],[aria-expanded]") ||
    ask("listens", element) ||
    holdsMenu(element)
  );
}

/** A menu that a style sheet opens on hover has no listener to show for it. @param {Element} element */
function holdsMenu(element) {
  const menu = element.lastElementChild;
  if (
    !menu ||
    !element.matches("li,[class*=drop],[class*=menu]") ||
    !menu.querySelector("a,li,button")
  )
    return false;
  return !menu.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true });
}

/** The children that are the real controls, when their parent handles clicks for all. @param {Element} parent */
export function delegatesOf(parent) {
  if (parent instanceof HTMLTableElement || parent instanceof HTMLTableSectionElement) {
    // In a calendar each cell is a control; in a table of data, each row.
    const rows = [...parent.rows];
    const cells = rows.length < 9 ? rows.flatMap((row) => [...row.cells]) : [];
    const brief = cells.every(
      (cell) => cell.localName === "th" || tidy(cell.textContent).length < 4,
    );
    return cells.length && brief ? cells.filter((cell) => cell.localName === "td") : rows;
  }
  if (parent.childElementCount < 2 && !parent.matches("ul,ol")) return [];
  const items = repeatedChildren(parent);
  if (items[0]?.matches("li,tr")) return items;
  if (items.length < parent.childElementCount || parent.matches("tr,li,svg")) return [];
  const marked = items.every((item) =>
    item.getAttributeNames().some((name) => /^data-(?!v-)/.test(name)),
  );
  const twins = items[0]?.classList.length && items[0].classList[0] === items[1].classList[0];
  return items.length > 2 || marked || twins ? items : [];
}

/** The label through which a person works a field that is itself hidden. @param {Element} field */
export function standIn(field) {
  if (!field.matches("input:is([type=checkbox],[type=radio],[type=file])")) return null;
  // A wrapper without a width hides it as well as a style of its own would.
  if (isShown(field) && [...lineage(field)].slice(1, 3).every(shownStyle)) return null;
  return labelsOf(field).find(isShown) ?? null;
}

/** @param {Element} element */
export function isDisabled(element) {
  return element.matches(":disabled,[aria-disabled=true]");
}

/** @param {Element} field */
export function isPassword(field) {
  if (!(field instanceof HTMLInputElement)) return false;
  if (field.type === "password" || SECRET_FIELD.test(field.autocomplete)) passwords.add(field);
  const masked = getComputedStyle(field).getPropertyValue("-webkit-text-security");
  return passwords.has(field) || (masked !== "" && masked !== "none");
}
/** A "show password" button changes a field's type, but not what it holds. */
const passwords = new WeakSet();

/** What a field holds. Never a password. @param {Element} field */
export function heldBy(field, limit = 5000) {
  if (field instanceof HTMLSelectElement) {
    return [...field.selectedOptions].map((option) => tidy(option.label)).join(", ");
  }
  if (field instanceof HTMLInputElement) {
    if (isPassword(field)) return field.value ? "••••" : "";
    if (field.type === "file") return [...(field.files ?? [])].map((file) => file.name).join(", ");
    if (/^(checkbox|radio|button|submit|reset|image)$/.test(field.type)) return "";
    return field.value.slice(0, limit);
  }
  if (field instanceof HTMLTextAreaElement) return field.value.slice(0, limit);
  const now = field.getAttribute("aria-valuetext") ?? field.getAttribute("aria-valuenow");
  return now ?? (isEditor(field) || field.matches("[role=textbox]") ? textOf(field, limit) : "");
}

/** @param {Element} element */
export function isChecked(element) {
  return element.matches("input:checked,[aria-checked=true]");
}

/** The state of something that a click turns on or off; otherwise "". @param {Element} element */
export function tickOf(element) {
  if (element.matches("input:is([type=checkbox],[type=radio]),[aria-checked]"))
    return isChecked(element) ? "checked" : "not checked";
  if (element.matches("[aria-selected=true],[aria-pressed=true]")) return "selected";
  return element.matches("[aria-pressed]") ? "not selected" : "";
}

/** Many tabs, filters and drawn menus mark their choice with a class alone. @param {Element} element */
function chosenClass(element) {
  const item = element.parentElement;
  const holders = item?.localName === "li" && item.childElementCount === 1 ? [item] : [];
  const classes = [element, ...holders].flatMap((holder) => [...holder.classList]);
  const words = classes
    .filter((name) => !NOT_CHOSEN.test(name))
    .flatMap((name) => CHOSEN.exec(name)?.slice(1).join("").toLowerCase() ?? []);
  return [...new Set(words)].join(" ");
}

/**
 * The attributes shown inside an element's angle brackets. `true` stands for a bare word.
 * @param {Element} element
 * @returns {Record<string, string | true | string[]>}
 */
export function stateOf(element) {
  /** @type {Record<string, string | boolean | string[] | null>} */
  const state = {};
  if (element instanceof HTMLInputElement) {
    state.type = element.type !== "text" && element.type;
    state.combobox = element.matches("[role=combobox],[list],[aria-autocomplete]");
  }
  state.value = heldBy(element);
  if (element instanceof HTMLSelectElement) {
    state.multiple = element.multiple;
    state.options = [...element.options].filter((o) => !o.hidden).map((o) => tidy(o.label));
  }
  if (element.matches("[type=range],[type=number],[role=slider]")) {
    state.min = element.getAttribute("min") ?? element.getAttribute("aria-valuemin");
    state.max = element.getAttribute("max") ?? element.getAttribute("aria-valuemax");
  }
  if (element.attributes.length > 1 || element.localName !== "a") {
    const details = element.localName === "summary" ? element.parentElement : null;
    state.checked = isChecked(element);
    state.mixed = element.matches("[type=checkbox]:indeterminate,[aria-checked=mixed]");
    state.selected = element.matches("[aria-selected=true],[aria-pressed=true]");
    state.current = element.matches("[aria-current]:not([aria-current=false])");
    state.expanded = element.matches("[aria-expanded=true]") || !!details?.matches("[open]");
    state.collapsed =
      element.matches("[aria-expanded=false]") || !!details?.matches(":not([open])");
    state.disabled = isDisabled(element);
    state.readonly = element.matches("[readonly]");
    state.required = element.matches(":required,[aria-required=true]");
    state.invalid = element.matches(
      state.value && !element.matches("select")
        ? ":invalid,[aria-invalid=true]"
        : ":user-invalid,[aria-invalid=true]",
    );
    state.draggable = element.getAttribute("draggable") === "true";
  }
  if (!(state.checked || state.selected || state.current)) state.class = chosenClass(element);
  return /** @type {any} */ (
    Object.fromEntries(Object.entries(state).filter(([, value]) => value))
  );
}
