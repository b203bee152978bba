// Recipes: the list, replaying one, and the demo.

import { announce, call, get, launch, path, upload } from "../lib/api.js";
import { busy, button, confirmDelete, dialog, empty, field, form, iconButton, notice, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { language, t } from "../lib/words.js";
import { bar } from "../sidebar.js";
import { openRun, parameterFields, row, rows } from "./parts.js";
import { importRecipe, openRecipe } from "./recipe-editor.js";
import { withBlanks } from "./recipe-steps.js";
import { scheduleForm } from "./schedule-form.js";

/** @typedef {import("../lib/types.js").Recipe} Recipe */

export function demoButton(kind = "primary") {
  const start = async () => openRun(await launch("demo", { language: language.slice(0, 2) }));
  return button(t("runDemo"), start, { icon: "play", kind });
}

export async function recipesPage() {
  /** @type {Recipe[]} */
  const recipes = await get("recipes");
  const picker = h("input", { type: "file", accept: ".yaml,.yml,.json", hidden: true });
  const importing = button(t("import"), () => picker.click(), { icon: "plus" });
  picker.addEventListener("change", () =>
    busy(importing, async () => {
      const file = picker.files?.[0];
      picker.value = "";
      if (file) await importRecipe(file);
    }),
  );
  const list = rows(recipes.map(recipeRow)) || empty("recipe", t("noRecipes"), demoButton(""));
  const content = h("div", "sheet", h("p", "lead", t("aboutRecipes")), list);
  return h("div", "page", bar(t("recipes"), importing, picker), h("div", "scroller", content));
}

/** @param {Recipe} recipe */
const errandOf = ({ errand, parameters }) => withBlanks(errand, parameters);

/** @param {string} name */
async function remove(name) {
  /** @type {import("../lib/types.js").Schedule[]} */
  const schedules = await get("schedules");
  const names = schedules.filter(({ recipe }) => recipe === name).map((schedule) => `“${schedule.name}”`).join(", ");
  const consequence = h("div", "form", h("p", {}, t("deleteRecipe")), names && notice("warn", t("usedBySchedules", { names })));
  confirmDelete(name, consequence, () => call("DELETE", path`recipes/${name}`).then(() => announce("redraw")));
}

/** @param {Recipe} recipe */
function recipeRow(recipe) {
  const { name, version, needsModel } = recipe;
  const needs = needsModel.length
    ? h("span", "badge warn", t("needsModel", { count: needsModel.length }))
    : h("span", "badge good", t("needsNoModel"));
  return row(
    h("span", "labelled", name, h("span", "tag", t("version", { version })), needs),
    errandOf(recipe),
    button(t("replay"), () => replay(recipe), { icon: "play" }),
    iconButton("clock", t("scheduleNamed", { name }), () => scheduleForm({ recipe: name })),
    iconButton("document", t("viewNamed", { name }), () => openRecipe(name)),
    iconButton("trash", t("deleteNamed", { name }), () => remove(name)),
  );
}

/** @param {Recipe} recipe */
function replay(recipe) {
  const { name, attachments } = recipe;
  const parameters = parameterFields(recipe.parameters);
  const pickers = Array.from({ length: attachments }, () => h("input", { type: "file", required: true }));
  async function start() {
    const uploads = await Promise.all(pickers.flatMap((picker) => [...(picker.files ?? [])]).map((file) => upload("files", file)));
    const body = { parameters: parameters.values(), files: uploads.map(({ id }) => id) };
    await openRun(await launch(path`recipes/${name}/replay`, body));
    asking.close();
  }
  const files = pickers.map((picker, n) => field(t("fileNumber", { number: n + 1 }), picker));
  const go = h("div", "buttons", submit(t("replay")));
  const asking = dialog(t("replayNamed", { name }), form(start, h("p", "muted", errandOf(recipe)), parameters.element, ...files, go));
}
