// Schedules: the list, which keeps itself current.

import { announce, call, conversationUrl, get, keepLooking, path } from "../lib/api.js";
import { button, confirmDelete, empty, iconButton, notice } from "../lib/controls.js";
import { h, icon, redraw, set } from "../lib/dom.js";
import { moment, t } from "../lib/words.js";
import { bar } from "../sidebar.js";
import { row, rows } from "./parts.js";
import { scheduleForm } from "./schedule-form.js";
import { historyPage } from "./schedule-history.js";
import { timesOf } from "./schedule-times.js";

/** @typedef {import("../lib/types.js").Schedule} Schedule */

/** @param {AbortSignal} signal @param {string} [id] The schedule whose history is wanted. */
export async function schedulesPage(signal, id) {
  if (id) return historyPage(signal, id, scheduleRow);
  const list = h("div");
  async function look() {
    /** @type {Schedule[]} */
    const schedules = await get("schedules");
    redraw(list, schedules, () => [rows(schedules.map((each) => scheduleRow(each))) || empty("clock", t("noSchedules"))]);
  }
  await look();
  keepLooking(look, signal);
  const add = button(t("newSchedule"), () => scheduleForm({}), { kind: "primary", icon: "plus" });
  return h("div", "page", bar(t("schedules"), add), h("div", "scroller", h("div", "sheet", h("p", "lead", t("aboutSchedules")), list)));
}

/** @param {Schedule} schedule */
function scheduleRow(schedule, withHistory = true) {
  const { id, name, cron, timeZone, parameters, enabled, nextAt, lastRun, lastError, recipe, recipeExists } = schedule;
  const route = path`schedules/${id}`;
  const runNow = async () => {
    location.hash = conversationUrl((await call("POST", `${route}/run`)).sessionId);
    announce("runs");
  };
  const toggle = () => call("POST", `${route}/${enabled ? "pause" : "enable"}`).then(() => announce("runs"));
  const remove = async () => {
    await call("DELETE", route);
    location.hash = "#/schedules";
    announce("runs");
  };
  const next = nextAt ? t("nextAt", { time: moment(nextAt, timeZone) }) : t("paused");
  const last = lastRun && t("lastRun", { status: t(`status.${lastRun.status}`) });
  const item = row(
    [name, ...Object.values(parameters)].join(" · "),
    h("span", {}, `${timesOf(cron) ?? ""} (${timeZone}) `, h("code", "tag", cron), h("br"), next),
    lastRun && h("a", { class: `badge ${lastRun.status}`, href: conversationUrl(lastRun.sessionId) }, last),
    button(t("runNow"), runNow),
    withHistory && h("a", { class: "tool", href: `#/${route}`, title: t("history"), "aria-label": t("historyOf", { name }) }, icon("clock")),
    iconButton("edit", t("editNamed", { name }), () => scheduleForm(schedule)),
    iconButton(enabled ? "pause" : "play", t(enabled ? "pauseNamed" : "enableNamed", { name }), toggle),
    iconButton("trash", t("deleteNamed", { name }), () => confirmDelete(name, t("deleteSchedule"), remove)),
  );
  set(item, { "data-key": id });
  if (recipeExists === false) item.append(notice("bad", t("recipeGone", { name: recipe ?? "" })));
  else if (lastError) item.append(notice("bad", lastError));
  return item;
}
