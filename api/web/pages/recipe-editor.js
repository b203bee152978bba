// Reading a recipe, editing it, and importing one.

import { ApiError, announce, call, get, path, upload } from "../lib/api.js";
import { button, dialog, field, form, input, submit, toast } from "../lib/controls.js";
import { fill, h, icon } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { nameIn } from "./parts.js";
import { stepsOf } from "./recipe-steps.js";

/** @param {{name: string, version: number}} saved */
function announceSaved({ name, version }) {
  toast(t("recipeSaved", { name, version }));
  announce("redraw");
}

/** @param {string} name @param {"read" | "steps"} mode */
export async function openRecipe(name, mode = "read") {
  const route = path`recipes/${name}`;
  const { recipe, text } = await get(route);
  const body = h("div");
  /** The server checks it, and keeps it as the next version. @param {string} file */
  async function save(file) {
    const saved = await call("PUT", route, { text: file });
    shown.close();
    announceSaved(saved);
  }
  function read() {
    const download = h("a", { class: "button", href: `api/v1/${route}/export` }, icon("download"), t("download"));
    const buttons = [download, button(t("editFile"), editFile), button(t("editSteps"), editSteps, { kind: "primary", icon: "edit" })];
    fill(body, h("div", "form", stepsOf(recipe), h("div", "buttons", ...buttons)));
  }
  function editSteps() {
    const about = h("p", "muted", t("aboutEditing"));
    fill(body, form(() => save(JSON.stringify(recipe)), about, stepsOf(recipe, true), h("div", "buttons", submit(t("save")))));
    body.querySelector("input")?.focus();
  }
  function editFile() {
    const source = h("textarea", { class: "source", rows: 22, wrap: "off", spellcheck: "false", autocapitalize: "off" }, text);
    fill(body, form(() => save(source.value), field(t("recipeFile"), source), h("div", "buttons", submit(t("save")))));
    source.focus();
  }
  const shown = dialog(name, body);
  shown.classList.add("broad");
  (mode === "read" ? read : editSteps)();
}

/** If the file's name is in use, it asks for another, or whether to replace. @param {File} file */
export async function importRecipe(file) {
  try {
    announceSaved(await upload("recipes/upload", file));
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    const name = input();
    const [renaming, replacing] = [submit(t("importRenamed")), submit(t("replace"), "")];
    /** @param {unknown} _ @param {HTMLElement | null} by */
    async function choose(_, by) {
      if (by !== replacing && !nameIn(name)) throw new Error(t("giveNewName"));
      announceSaved(await upload(by === replacing ? "recipes/upload?replace=true" : path`recipes/upload?name=${nameIn(name, "-")}`, file));
      asking.close();
    }
    const parts = [h("p", {}, error.message), field(t("newName"), name, t("replacingKeeps")), h("div", "buttons", renaming, replacing)];
    const asking = dialog(t("import"), form(choose, ...parts));
  }
}
