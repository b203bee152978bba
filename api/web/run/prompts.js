// Cards for what a run needs from a person: an answer, an approval, or a decision to go on.

import { button, facts, form, input, submit } from "../lib/controls.js";
import { h, icon, prose } from "../lib/dom.js";
import { named, t } from "../lib/words.js";
import { plain } from "./actions.js";
import { jobOf, rowsToApprove } from "./rows.js";

/** @typedef {import("./feed.js").Feed} Feed */
/** @typedef {import("../lib/types.js").Prompt} Prompt */

/** @param {string} kind @param {string} name @param {string} title @param {...import("../lib/dom.js").Child} children */
function card(kind, name, title, ...children) {
  return h("section", { class: `card ${kind}`, "aria-label": title }, h("h2", {}, icon(name), title), ...children);
}

/** @param {Feed} feed @param {Prompt} prompt @param {import("../lib/types.js").RunEvent | undefined} event
 * @param {import("./timeline.js").Show} show */
export function questionCard(feed, { id, text, task }, event, show) {
  const answer = input({ "aria-label": t("yourAnswer"), placeholder: t("yourAnswer") });
  const inBrowser = feed.progress.branches.get(jobOf(task)) === "browser";
  const takeOver = inBrowser && button(t("takeOver"), () => show("takeover", task), { icon: "pointer" });
  const reply = () => feed.resume({ answers: { [id]: { answer: answer.value || null } } });
  const row = h("div", "buttons start", answer, submit(t("continue")), takeOver);
  return card("asking", "question", t("question"), event ? prose(event) : h("p", {}, text), form(reply, row));
}

/** @param {Feed} feed @param {Prompt} prompt */
export function approvalCard(feed, { id, details }) {
  const note = input({ "aria-label": t("note"), placeholder: t("note") });
  /** @param {boolean} approve */
  const decide = (approve, allowForm = false) => feed.resume({ answers: { [id]: { approve, allowForm, answer: note.value || null } } });
  /** @param {object} values */
  const listed = (values) => {
    const pairs = Object.entries(values ?? {});
    return pairs.length > 0 && facts(pairs.map(([name, value]) => [name, plain(value) || "—"]));
  };
  /** @type {[string, import("../lib/dom.js").Child][]} */
  const rows = [[t("willDo"), h("b", {}, named("action", details.action))], [t("with"), listed(details.arguments)]];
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
  if (details.action === "for_each") return card("asking", "shield", t("approval"), ...rowsToApprove(details), row);
  const why = details.risk ? t("because", { risk: named("risk", details.risk) }) : t("approveAll");
  return card("asking", "shield", t("approval"), h("p", {}, why), facts(rows), row);
}

/** @param {Feed} feed */
export function failureCard(feed) {
  const again = button(t("retry"), () => feed.resume(), { kind: "primary", icon: "reload" });
  const settings = h("a", { class: "button", href: "#/settings" }, t("settings"));
  const row = h("div", "buttons start", again, settings);
  return card("failure", "warning", t("runFailed"), h("p", {}, feed.run.error), h("p", "muted", t("nothingLost")), row);
}
