// What a run has to do with recipes: being saved as one, being a replay, and offering a repair.

import { call, fileUrl, get, launch, path, upload } from "../lib/api.js";
import { button, confirmed, dialog, field, form, input, notice, submit, toast } from "../lib/controls.js";
import { h, redraw } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { askingToReplace, nameIn } from "../pages/parts.js";

/** @typedef {import("./feed.js").Feed} Feed */

/** @param {Feed} feed */
export function recipeTools(feed) {
  const { id, recipe } = feed.run;
  const below = h("div");
  if (!recipe) return { above: null, below, button: button(t("saveAsRecipe"), () => saveAs(id), { kind: "quiet", icon: "recipe" }) };
  feed.watch(() => {
    const replay = feed.events.findLast((event) => event.subType === "summary_overview")?.data.replay;
    redraw(below, Boolean(replay), () => [replay?.demo && afterDemo(), replay?.offersVersion && repairOffer(id, replay)]);
  });
  return { above: notice("info", t("replayOf", { name: recipe })), below, button: null };
}

/** A run keeps the version that it began with, so a recipe that was edited since is replayed anew.
 * @param {Feed} feed @param {string} name */
export async function retryReplay(feed, name) {
  const { createdAt, sessionId, parameters, attachments } = feed.run;
  const newest = await get(path`recipes/${name}`).catch(() => null);
  if (!newest || newest.savedAt <= createdAt) return feed.resume();
  const mayHaveSent = newest.recipe.tasks.some((/** @type {{steps: {risk: string | null}[], loop: unknown}} */ task) => task.loop || task.steps.some(({ risk }) => risk));
  if (mayHaveSent && !(await confirmed(t("retry"), t("replaysFromStart"), t("replay"), "primary"))) return;
  const copy = async (/** @type {import("../lib/types.js").StoredFile} */ file) =>
    (await upload("files", new File([await (await fetch(fileUrl(file.id))).blob()], file.name))).id;
  const kept = Object.entries(parameters).filter(([parameter]) => parameter in newest.parameters);
  await launch(path`recipes/${name}/replay`, { sessionId, parameters: Object.fromEntries(kept), files: await Promise.all(attachments.map(copy)) });
}

function afterDemo() {
  const connect = h("a", { class: "button primary", href: "#/settings/model" }, t("connectModel"));
  return h("div", "offer", h("p", {}, t("afterDemo")), connect);
}

/** @param {string} runId @param {{recipe: string, version: number}} replay */
function repairOffer(runId, { recipe, version }) {
  const offer = h("div", { class: "offer", hidden: true });
  /** @param {{name: string, version: number} | null} kept */
  const show = (kept) => {
    const about = h("p", {}, h("b", {}, t("repaired")), h("small", {}, t("repairedAbout", { name: recipe, version })));
    redraw(offer, kept, () => (kept ? [h("p", { role: "status" }, t("recipeSaved", kept))] : [about, button(t("keepRepair"), accept, { kind: "primary" })]));
    offer.hidden = false;
  };
  const accept = async () => show(await askingToReplace(recipe, t("recipeChangedSince"), (replace) => save({ runId, replace })));
  get(path`runs/${runId}/repair`).catch(() => null).then(show);
  return offer;
}

/** @param {object} request */
const save = (request) => call("POST", "recipes", request);

/** @param {string} runId */
function saveAs(runId) {
  const name = input();
  const replace = h("input", { type: "checkbox" });
  /** @type {HTMLInputElement[][]} */
  const named = [];
  const pairs = h("div", { class: "form", hidden: true });
  function addParameter() {
    const [label, value] = [input({ placeholder: "city" }), input()];
    named.push([label, value]);
    pairs.append(h("div", "fields", field(t("parameterName"), label), field(t("parameterValue"), value)));
    pairs.hidden = false;
    label.focus();
  }
  async function store() {
    const parameters = Object.fromEntries(named.map((pair) => [nameIn(pair[0]), pair[1].value.trim()]).filter((pair) => pair.some(Boolean)));
    toast(t("recipeSaved", await save({ runId, name: nameIn(name, "-") || null, parameters, replace: replace.checked })));
    asking.close();
    location.hash = "#/recipes";
  }
  const asking = dialog(
    t("saveAsRecipe"),
    form(
      store,
      h("p", "muted", t("aboutSaving")),
      field(t("name"), name, t("recipeNameHint")),
      h("div", "checks", h("label", {}, replace, t("replaceRecipe"))),
      pairs,
      h("div", "buttons", button(t("nameParameter"), addParameter, { icon: "plus" }), submit(t("save"))),
    ),
  );
}
