// Making a schedule, or editing one.

import { announce, call, get, path, upload } from "../lib/api.js";
import { dialog, field, form, input, submit, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { parameterFields } from "./parts.js";
import { timeFields } from "./schedule-times.js";

/** @typedef {Partial<import("../lib/types.js").Schedule>} Given */

const REASONS = ["always", "change", "failure", "rows"];

/** @param {Given} given A stored schedule, or what a new one starts with. */
export async function scheduleForm(given) {
  const [recipes, options] = await Promise.all([get("recipes"), get("schedules/options")]);
  const name = input({ value: given.name, maxlength: 200 });
  const zone = input({ required: true, list: "zones", value: given.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone });
  const zones = h("datalist", { id: "zones" }, ...Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })));
  const [work, times, notices] = [workFields(given, recipes), timeFields(given.cron ?? "0 9 * * *"), noticeFields(given, options.email)];
  async function save() {
    const body = { ...(await work.values()), ...notices.values(), name: name.value.trim() || undefined, cron: times.value(), timeZone: zone.value.trim() };
    await (given.id ? call("PATCH", path`schedules/${given.id}`, body) : call("POST", "schedules", body));
    asking.close();
    if (!given.id) location.hash = "#/schedules";
    toast(t("saved"));
    announce("runs");
  }
  const fields = [work.element, times.element, h("div", "fields", field(t("timeZone"), zone), field(t("name"), name)), zones, notices.element];
  const asking = dialog(t(given.id ? "editSchedule" : "newSchedule"), form(save, ...fields, h("div", "buttons", submit(t("save")))));
  asking.querySelector("select")?.focus();
}

/** @param {string} label @param {boolean} checked @param {string} value */
function tick(label, checked, value) {
  return h("label", {}, h("input", { type: "checkbox", checked, value }), label);
}

/** @param {Element} group */
const ticked = (group) => [...group.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);

/** The recipe or the errand, with its files. @param {Given} given @param {import("../lib/types.js").Recipe[]} recipes */
function workFields(given, recipes) {
  const names = [...new Set([...recipes.map(({ name }) => name), ...(given.recipe ? [given.recipe] : [])])];
  const options = names.map((name) => h("option", { value: name, selected: name === given.recipe }, name));
  const what = h("select", {}, ...options, h("option", { value: "", selected: Boolean(given.message) }, t("anErrand")));
  const message = h("textarea", { rows: 3, required: true }, given.message);
  const picker = h("input", { type: "file", multiple: true });
  const kept = h("div", "checks", ...(given.attachments ?? []).map(({ id, name }) => tick(name, true, id)));
  const subject = h("div", "form");
  let parameters = parameterFields({});
  const takesFiles = () => !what.value || Boolean(recipes.find(({ name }) => name === what.value)?.attachments);
  const ask = () => {
    const defaults = recipes.find(({ name }) => name === what.value)?.parameters ?? {};
    const own = what.value === given.recipe ? (given.parameters ?? {}) : {};
    parameters = parameterFields(Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, own[name] ?? value])));
    const files = takesFiles() ? [field(t("attach"), picker), kept.hasChildNodes() && kept] : [];
    fill(subject, what.value ? parameters.element : field(t("errand"), message), ...files).hidden = !subject.firstChild;
  };
  what.addEventListener("change", ask);
  ask();
  async function values() {
    const uploads = takesFiles() ? await Promise.all([...(picker.files ?? [])].map((file) => upload("files", file))) : [];
    const files = takesFiles() ? [...ticked(kept), ...uploads.map(({ id }) => id)] : [];
    return what.value ? { recipe: what.value, parameters: parameters.values(), files } : { message: message.value, parameters: {}, files };
  }
  return { element: h("div", "form", field(t("whatToRun"), what), subject), values };
}

/** Whom to tell, and when. @param {Given} given @param {boolean} canEmail */
function noticeFields({ webhook: old, notify, email: addresses = [] }, canEmail) {
  const url = input({ inputmode: "url", placeholder: "https://…", value: old?.url });
  const secret = input({ type: "password", autocomplete: "new-password", placeholder: old?.secret && t("keyKept") });
  const email = input({ inputmode: "email", value: addresses.join(", ") });
  const reasons = REASONS.map((reason) => tick(t(`notify.${reason}`), (notify?.when ?? ["always"]).includes(reason), reason));
  const when = h("fieldset", "checks", h("legend", {}, t("notifyWhen")), ...reasons);
  const query = input({ value: notify?.query, placeholder: "SELECT * FROM result WHERE Price < 100" });
  const condition = field(t("notifyQuery"), query, t("notifyQueryHint"));
  const ask = () => {
    condition.hidden = !ticked(when).includes("rows");
  };
  when.addEventListener("change", ask);
  ask();
  function values() {
    if (!ticked(when).length) throw new Error(t("tickAReason"));
    const address = url.value.trim();
    // The address that is shown is cut short, so it is sent only if it was typed anew.
    const changed = address === old?.url ? {} : { url: address, format: null };
    return {
      webhook: address ? { ...changed, secret: secret.value || undefined } : null,
      email: email.value.split(/[\s,;，；]+/).filter(Boolean),
      notify: { when: ticked(when), query: condition.hidden ? null : query.value },
    };
  }
  const hook = [field(t("webhook"), url, t("webhookHint")), field(t("webhookSecret"), secret)];
  const mail = canEmail || addresses.length ? field(t("emailTo"), email) : h("small", "muted", t("noEmail"));
  const attributes = { class: "more", open: Boolean(old || addresses.length) };
  return { element: h("details", attributes, h("summary", {}, t("notices")), h("div", "form", ...hook, mail, when, condition)), values };
}
