// The first page: a new errand, or on a first run the choice of a model.

import { Composer } from "../composer.js";
import { announce, get, launch } from "../lib/api.js";
import { h, icon } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { bar } from "../sidebar.js";
import { modelForm } from "./model-form.js";
import { localProgress, modelOffers } from "./model-offers.js";
import { openRun } from "./parts.js";
import { demoButton } from "./recipes.js";

const EXAMPLES = ["chart", "table", "browser", "document"];

/** @param {AbortSignal} signal */
export async function homePage(signal) {
  const [settings, agents] = await Promise.all([get("settings"), get("agents")]);
  const content = settings.inForce ? newErrand(agents, localProgress(settings, signal)) : firstRun(settings);
  return h("div", "page", bar(""), h("div", "scroller", content));
}

/** @param {{id: string, maxStep: number}[]} agents @param {HTMLElement | null} progress */
function newErrand(agents, progress) {
  const composer = new Composer("", agents, async (errand, key) => openRun(await launch("agent/auto_agent", errand, key)));
  composer.invite(t("invite.new"), true);
  const examples = EXAMPLES.map((name) => {
    const text = t(`example.${name}`);
    const attributes = { type: "button", class: "example", onclick: () => composer.write(text) };
    return h("button", attributes, icon(name), h("span", {}, h("b", {}, t(`exampleTitle.${name}`)), h("span", {}, text)));
  });
  const intro = [h("h1", {}, t("greeting")), h("p", "lead", t("promise"))];
  return h("div", "home", ...intro, progress, composer.element, h("div", "examples", ...examples));
}

/** @param {import("../lib/types.js").Settings} settings */
function firstRun(settings) {
  const demo = h("section", "box demo", h("div", {}, h("h2", {}, t("demoTitle")), h("p", "muted", t("demoAbout"))), demoButton());
  const connect = h("section", "box", h("h2", {}, t("connectModel")), modelForm(settings, () => announce("redraw")));
  return h("div", "home welcome", h("h1", {}, t("welcome")), h("p", "lead", t("promise")), demo, ...modelOffers(settings), connect);
}
