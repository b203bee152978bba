// Actions, in words.

import { h } from "../lib/dom.js";
import { named, t } from "../lib/words.js";

/** These arguments are code, or what another part of the timeline already shows. */
const UNSHOWN = ["sql", "code", "command", "template", "markdown", "content"];
const SPOKEN = ["done", "ask_human"];

/** Any JSON value as a person would write it. @param {unknown} value @returns {string} */
export function plain(value) {
  if (typeof value === "boolean") return t(value ? "yes" : "no");
  if (Array.isArray(value)) return value.map(plain).join(", ");
  if (value && typeof value === "object") return Object.entries(value).map(([name, each]) => `${name}: ${plain(each)}`).join("; ");
  return String(value ?? "");
}

/** The words among an action's arguments. Indexes and options mean nothing to a person. @param {object} given */
export function gist(given) {
  const told = Object.entries(given).filter(([name, value]) => typeof value === "string" && !UNSHOWN.includes(name));
  return told.map(([, value]) => value).join(" · ");
}

/** The text with each dataset's title in place of its id. @param {string} text @param {Map<string, string>} titles */
export function titled(text, titles) {
  return text.replace(/(?<![\w/.=-])d\d+(?![\w/-])/g, (id) => (titles.get(id) ? `“${titles.get(id)}”` : id));
}

/** @param {string} json */
function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return {}; // It was long, and so was cut off.
  }
}

/** It unfolds to the arguments as the model gave them, and later the result as the model got it.
 * @param {{name: string, arguments?: string, target?: string}} call @param {Map<string, string>} titles */
export function actionLine({ name, arguments: json = "", target }, titles = new Map()) {
  const detail = SPOKEN.includes(name) ? "" : titled(gist(parsed(json)), titles);
  const head = h("summary", {}, h("b", {}, named("action", name)), target && h("q", {}, target), detail && h("span", {}, detail));
  return h("details", "action", head, json.length > 2 && h("code", {}, json));
}
