// What the pages of lists and forms share.

import { ApiError, announce, conversationUrl, get, path } from "../lib/api.js";
import { confirmed, field, input, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/words.js";

/** @typedef {import("../lib/dom.js").Child} Child */

/** @param {string} title @param {...Child} children */
export function box(title, ...children) {
  return h("section", "box", title && h("h2", {}, title), ...children);
}

/** @param {Child} title @param {Child} detail @param {...Child} tools */
export function row(title, detail, ...tools) {
  return h("li", {}, h("div", "what", h("b", {}, title), h("small", {}, detail)), h("div", "tools", ...tools));
}

/** @param {HTMLElement[]} items */
export function rows(items) {
  return items.length > 0 && h("ul", "rows", ...items);
}

/** @param {string} runId */
export async function openRun(runId) {
  location.hash = conversationUrl((await get(path`runs/${runId}`)).sessionId);
}

/** Whether the name is free, or the person agrees to replace what has it.
 * @param {string} name @param {{name: string}[]} taken @param {string} consequence */
export async function mayUse(name, taken, consequence) {
  return taken.every((each) => each.name !== name) || confirmed(t("replaceNamed", { name }), consequence, t("replace"));
}

/** Stores something, and asks first if the server says that its name is in use. Gives null for a no.
 * @template T @param {string} name @param {string} consequence @param {(replace: boolean) => Promise<T>} store */
export function askingToReplace(name, consequence, store) {
  return store(false).catch(async (error) => {
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    return (await mayUse(name, [{ name }], consequence)) ? store(true) : null;
  });
}

/** People write names with spaces, which cannot stand in a placeholder or an address. @param {HTMLInputElement} box */
export const nameIn = (box, joint = "_") => box.value.trim().replace(/\s+/g, joint);

export function saved() {
  toast(t("saved"));
  announce("redraw");
}

/** A field for each of a recipe's parameters. @param {Record<string, string>} defaults */
export function parameterFields(defaults) {
  const inputs = Object.entries(defaults).map(([name, value]) => ({ name, box: input({ required: true, value }) }));
  return {
    element: inputs.length > 0 && h("div", "fields", ...inputs.map(({ name, box }) => field(name, box))),
    values: () => Object.fromEntries(inputs.map(({ name, box }) => [name, box.value])),
  };
}
