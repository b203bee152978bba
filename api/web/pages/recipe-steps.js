// A recipe's steps in plain words, to read or to change.

import { field, input } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { named, t } from "../lib/words.js";

/**
 * @typedef {{role: string, name: string, context: string}} Target
 * @typedef {{do: string, with: Record<string, unknown>, find: Record<string, Target>, makes: Record<string, {columns: object}>,
 *   optional: boolean, needs_model: string | null, binds?: Record<string, {text: string | null}[]>, reads?: string[]}} Step
 * @typedef {{agent: string, goal: string, steps: Step[], loop?: {learnt: {ways: {steps: Step[]}[]}} | null}} Task
 * @typedef {{name: string, errand: string, parameters: Record<string, string>, tasks: Task[]}} RecipeFile
 */

/** The arguments that are words for a person. The rest are code and options. */
const WORDED = ["url", "text", "query", "keys", "goal", "title", "question", "name"];

/** Text with blanks, each shown as its parameter's value. @param {string} text @param {Record<string, string>} values */
export function withBlanks(text, values) {
  const pieces = text.split(/\$\{([^{}]*)\}/);
  return h("span", {}, ...pieces.map((piece, n) => (n % 2 ? h("mark", { title: piece }, values[piece] ?? piece) : piece)));
}

/** With `editable`, fields change the recipe in place. @param {RecipeFile} recipe */
export function stepsOf(recipe, editable = false) {
  const made = recipe.tasks.flatMap(({ steps }, n) => steps.flatMap((step) => Object.keys(step.makes).map((name) => [name, t("dataOfTask", { number: n + 1 })])));
  const values = { ...Object.fromEntries(made), ...recipe.parameters };
  const tasks = recipe.tasks.map(({ agent, goal, steps, loop }) => {
    const lines = steps.map((step) => {
      const perRow = loop?.learnt.ways[0]?.steps.map((each) => h("li", {}, sentence(each, agent, values))) ?? [];
      return h("li", {}, sentence(step, agent, values), perRow.length > 0 && h("ol", {}, ...perRow), editable && fieldsOf(step));
    });
    return h("li", {}, h("b", {}, withBlanks(goal, values)), h("ol", {}, ...lines));
  });
  return h("ol", "recipe-steps", ...tasks);
}

/** @param {Step} step @param {string} agent @param {Record<string, string>} values */
function sentence(step, agent, values) {
  const bound = Object.entries(step.binds ?? {}).map(([name, [first]]) => [name, first?.text]);
  const given = { ...step.with, ...Object.fromEntries(bound) };
  const texts = WORDED.map((name) => given[name]).filter((value) => typeof value === "string");
  const target = step.find.element ?? Object.values(step.find)[0];
  const columns = [...Object.values(step.makes).flatMap((made) => Object.keys(made.columns)), ...(step.reads ?? [])];
  return h(
    "p",
    {},
    h("b", {}, named("action", step.do === "render" ? agent : step.do)),
    target && h("span", {}, named("role", target.role), " ", h("q", {}, withBlanks(given["element.name"] ?? target.name, values))),
    ...texts.map((text) => h("span", {}, target && "← ", withBlanks(text.slice(0, 200), values))),
    step.find.next && h("span", "muted", t("turningPages", { name: step.find.next.name })),
    columns.length > 0 && h("span", "muted", `→ ${columns.join(", ")}`),
    step.optional && h("span", "tag", t("ifPresent")),
    step.needs_model && h("span", "badge warn", t("byModel")),
  );
}

/** @param {Step} step */
function fieldsOf(step) {
  /** @param {string} label @param {Record<string, any>} owner @param {string} key */
  const bound = (label, owner, key) => {
    const box = input({ value: owner[key] });
    box.addEventListener("input", () => Object.assign(owner, { [key]: box.value }));
    return field(label, box);
  };
  // A one-line field would drop a text's line breaks.
  const lines = WORDED.filter((name) => typeof step.with[name] === "string" && !String(step.with[name]).includes("\n"));
  const fields = [
    ...Object.entries(step.find).map(([part, target]) => bound(t(part === "next" ? "nextLabel" : "targetLabel"), target, "name")),
    ...lines.map((name) => bound(t(name === "url" ? "url" : "value"), step.with, name)),
  ];
  return fields.length > 0 && h("div", "fields", ...fields);
}
