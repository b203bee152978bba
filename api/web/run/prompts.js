// Cards for what a run needs from a person: an answer, an approval, or a decision to go on.

import { button, facts, form, input, submit } from "../lib/controls.js";
import { h, icon, prose } from "../lib/dom.js";
import { named, t } from "../lib/words.js";
import { openRecipe } from "../pages/recipe-editor.js";
import { plain } from "./actions.js";
import { retryReplay } from "./recipe.js";
import { jobOf, rowsToApprove } from "./rows.js";

/** @typedef {import("./feed.js").Feed} Feed */
/** @typedef {import("../lib/types.js").Prompt} Prompt */

/** @param {string} kind @param {string} name @param {string} title @param {...import("../lib/dom.js").Child} children */
function card(kind, name, title, ...children) {
  return h("section", { class: `card ${kind}`, "aria-label": title }, h("h2", {}, icon(name), title), ...children);
}

/** What is typed here outlasts the card, which is drawn anew when another one is answered.
 * @param {Feed} feed @param {string} id @param {string} label */
function draftBox(feed, id, label) {
  const box = input({ "aria-label": label, placeholder: label, value: sessionStorage.getItem(feed.draftKey(id)) });
  box.addEventListener("input", () => sessionStorage.setItem(feed.draftKey(id), box.value));
  return box;
}

/** @param {Feed} feed @param {Prompt} prompt @param {import("../lib/types.js").RunEvent | undefined} event
 * @param {import("./timeline.js").Show} show */
export function questionCard(feed, { id, text, task }, event, show) {
  const answer = draftBox(feed, id, t("yourAnswer"));
  const inBrowser = feed.progress.branches.get(jobOf(task)) === "browser";
  const takeOver = inBrowser && button(t("takeOver"), () => show("takeover", task), { icon: "pointer" });
  const reply = () => feed.answer([id]);
  const row = h("div", "buttons start", answer, submit(t("continue")), takeOver);
  return card("asking", "question", t("question"), event ? prose(event) : h("p", {}, text), form(reply, row));
}

/** @param {Feed} feed @param {Prompt} prompt @param {import("./timeline.js").Show} show */
export function approvalCard(feed, { id, details }, show) {
  const note = draftBox(feed, id, t("note"));
  /** @param {boolean} approve */
  const decide = (approve, allowForm = false) => feed.answer([id], { approve, allowForm });
  /** @param {object} values */
  const listed = (values) => {
    const pairs = Object.entries(values ?? {});
    return pairs.length > 0 && facts(pairs.map(([name, value]) => [name, plain(value) || "—"]));
  };
  const withoutIndexes = Object.fromEntries(Object.entries(details.arguments ?? {}).filter(([name]) => !(name in (details.targets ?? {}))));
  /** @type {[string, import("../lib/dom.js").Child][]} */
  const rows = [[t("willDo"), h("b", {}, named("action", details.action))], [t("with"), listed(withoutIndexes)]];
  for (const { role, name, context, origin, frame, form: values } of Object.values(details.targets ?? {})) {
    rows.push(
      [t("target"), h("span", {}, h("b", {}, name), " ", h("span", "tag", named("role", role)))],
      [t("near"), context],
      [t("site"), origin],
      [t("frame"), frame],
      [t("formHolds"), listed(values)],
    );
  }
  // Not a form: Enter in the note must never approve.
  const approve = button(t("approve"), () => decide(true), { kind: "primary" });
  const allow = details.canAllowForm && button(t("allowForm"), () => decide(true, true));
  const row = h("div", "buttons start", note, button(t("reject"), () => decide(false)), allow, approve);
  if (details.action === "for_each") return card("asking", "shield", t("approval"), ...rowsToApprove(details, show), row);
  const why = details.risk ? t("because", { risk: named("risk", details.risk) }) : t("approveAll");
  return card("asking", "shield", t("approval"), h("p", {}, why), facts(rows), row);
}

/** @param {Feed} feed */
export function failureCard(feed) {
  const { recipe } = feed.run;
  const again = button(t("retry"), () => (recipe ? retryReplay(feed, recipe) : feed.resume()), { kind: "primary", icon: "reload" });
  const edit = recipe && button(t("editRecipe"), () => openRecipe(recipe, "steps"), { icon: "edit" });
  const settings = h("a", { class: "button", href: "#/settings" }, t("settings"));
  const row = h("div", "buttons start", again, edit, settings);
  return card("failure", "warning", t("runFailed"), h("p", {}, feed.run.error), h("p", "muted", t("nothingLost")), row);
}
