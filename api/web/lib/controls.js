// Buttons, forms, notices and dialogs. Each shows the failure of whatever it starts.

import { fill, h, icon, isComposing, randomId, set } from "./dom.js";
import { t } from "./words.js";

/** @typedef {import("./dom.js").Child} Child */

export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {string} text */
export function toast(text) {
  const element = h("p", {}, text);
  fill(toasts, element);
  setTimeout(() => element.remove(), 3000 + 40 * text.length);
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Not `disabled`, which would drop the keyboard's focus.
 * @param {Element} element @param {() => unknown} work @param {(text: string) => void} report */
export async function busy(element, work, report = toast) {
  if (element.hasAttribute("aria-busy")) return;
  set(element, { "aria-busy": "true" });
  try {
    await work();
  } catch (error) {
    report(reason(error));
  } finally {
    set(element, { "aria-busy": null });
  }
}

/** @param {string} label @param {() => unknown} work @param {{icon?: string, kind?: string}} options */
export function button(label, work, options = {}) {
  const attributes = { type: "button", class: `button ${options.kind ?? ""}` };
  const element = h("button", attributes, options.icon && icon(options.icon), h("span", {}, label));
  element.addEventListener("click", () => busy(element, work));
  return element;
}

/** @param {string} name @param {string} label @param {() => unknown} work */
export function iconButton(name, label, work, kind = "") {
  const attributes = { type: "button", class: `tool ${kind}`, title: label, "aria-label": label };
  const element = h("button", attributes, icon(name));
  element.addEventListener("click", () => busy(element, work));
  return element;
}

/** @param {string} label */
export function submit(label, kind = "primary") {
  return h("button", `button ${kind}`, label);
}

/** @param {string} label @param {HTMLElement} control @param {Child} hint */
export function field(label, control, hint = null) {
  const id = `field-${randomId()}`;
  set(control, { id, "aria-describedby": hint && `${id}-hint` });
  const help = hint && h("small", { id: `${id}-hint` }, hint);
  return h("div", "field", h("label", { for: id }, label), control, help);
}

/** @param {Record<string, any>} attributes */
export function input(attributes = {}) {
  return h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/** @param {(say: (text: string) => void, by: HTMLElement | null) => unknown} work @param {...Child} children */
export function form(work, ...children) {
  const outcome = h("div", { class: "outcome", role: "status" });
  const element = h("form", "form", ...children, outcome);
  /** @param {"good" | "bad"} tone */
  const teller = (tone) => (/** @type {string} */ text) => {
    fill(outcome, notice(tone, text)).scrollIntoView({ block: "nearest" });
  };
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(outcome);
    const sent = edits;
    const say = (/** @type {string} */ text) => sent === edits && teller("good")(text);
    busy(event.submitter ?? element, () => work(say, event.submitter), teller("bad"));
  });
  // Good news is about the values that were sent, and goes when one of them changes.
  let edits = 0;
  element.addEventListener("input", () => {
    edits += 1;
    outcome.querySelector(".good")?.remove();
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && isComposing(event) && event.target instanceof HTMLInputElement) {
      event.preventDefault();
    }
  });
  return element;
}

/** @param {"good" | "bad" | "warn" | "info"} tone @param {...Child} children */
export function notice(tone, ...children) {
  const name = { good: "check", bad: "warning", warn: "warning", info: "info" }[tone];
  return h("div", `notice ${tone}`, icon(name), h("div", {}, ...children));
}

/** @param {string} name @param {string} text @param {...Child} more */
export function empty(name, text, ...more) {
  return h("div", "empty", icon(name), h("p", {}, text), ...more);
}

/** @param {[string, Child][]} pairs Those without a value are left out. */
export function facts(pairs) {
  const rows = pairs.filter(([, value]) => value);
  return h("dl", "facts", ...rows.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/** @param {string} title @param {...Child} children */
export function dialog(title, ...children) {
  const close = iconButton("close", t("close"), () => element.close());
  const inside = h("div", {}, h("header", {}, h("h2", {}, title), close), ...children);
  const element = h("dialog", { "aria-label": title }, inside);
  const open = new AbortController();
  addEventListener("hashchange", () => element.close(), { signal: open.signal });
  element.addEventListener("close", () => {
    open.abort();
    element.remove();
  });
  element.addEventListener("mousedown", (event) => event.target === element && element.close());
  document.body.append(element);
  element.showModal();
  element.querySelector("input")?.focus();
  return element;
}

/** Resolves to whether the person agreed. @param {string} title @param {string} text @param {string} agreement */
export function confirmed(title, text, agreement, kind = "danger") {
  const buttons = h("div", "buttons", button(t("cancel"), () => asking.close()), button(agreement, () => asking.close("yes"), { kind }));
  const asking = dialog(title, h("p", {}, text), buttons);
  return new Promise((resolve) => asking.addEventListener("close", () => resolve(asking.returnValue === "yes")));
}

/** @param {string} name @param {Child} consequence @param {() => unknown} work */
export function confirmDelete(name, consequence, work) {
  const buttons = h("div", "buttons", button(t("cancel"), () => asking.close()), submit(t("delete"), "danger"));
  const agreed = async () => {
    await work();
    asking.close();
  };
  const asking = dialog(t("deleteNamed", { name: name.slice(0, 60) }), form(agreed, h("div", "form", consequence), buttons));
}
