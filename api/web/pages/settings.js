// Settings: the model, MCP servers, secrets, knowledge and the user's location.

import { announce, call, get, path } from "../lib/api.js";
import { button, confirmDelete, field, form, iconButton, input, notice, submit, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { bar } from "../sidebar.js";
import { knowledgeSection } from "./knowledge.js";
import { modelForm, overridden } from "./model-form.js";
import { localProgress } from "./model-offers.js";
import { box, mayUse, nameIn, row, rows, saved } from "./parts.js";

/** @type {Record<string, (signal: AbortSignal) => Promise<import("../lib/dom.js").Child[]>>} */
const SECTIONS = { model: modelSection, mcp: mcpSection, secrets: secretsSection, knowledge: knowledgeSection, location: locationSection };

/** @param {AbortSignal} signal @param {string} asked */
export async function settingsPage(signal, asked) {
  const current = Object.hasOwn(SECTIONS, asked) ? asked : "model";
  const links = Object.keys(SECTIONS).map((name) =>
    h("a", { href: `#/settings/${name}`, "aria-current": name === current && "page" }, t(`section.${name}`)),
  );
  const tabs = h("nav", { class: "sections", "aria-label": t("settings") }, ...links);
  const content = h("div", "sheet", tabs, h("p", "lead", t(`about.${current}`)), ...(await SECTIONS[current](signal)));
  return h("div", "page", bar(t("settings")), h("div", "scroller", content));
}

/** @param {object} change */
const save = (change) => call("PATCH", "settings", change).then(saved);

/** @param {AbortSignal} signal */
async function modelSection(signal) {
  /** @type {import("../lib/types.js").Settings} */
  const settings = await get("settings");
  const { inForce, model } = settings;
  const forget = () => confirmDelete(t("savedModel"), t("deleteModel"), () => save({ model: null }));
  const inUse = inForce && row(inForce.model ?? t("modelAsked"), inForce.host, h("span", "badge completed", t("inUse")));
  return [
    inUse ? rows([inUse]) : notice("info", t("noModel")),
    localProgress(settings, signal),
    box(t("connectModel"), modelForm(settings, saved)),
    model && h("div", {}, button(t("forgetModel"), forget, { kind: "quiet", icon: "trash" })),
  ];
}

async function mcpSection() {
  /** @type {import("../lib/types.js").Settings} */
  const { mcpServers } = await get("settings");
  const listed = mcpServers.map(({ name, host, saved: own, fixed }) =>
    row(
      name,
      host ?? t("localCommand"),
      fixed && h("span", "tag", t(own ? "overriddenServer" : "fromFile")),
      own && iconButton("trash", t("deleteNamed", { name }), () =>
        confirmDelete(name, t("deleteServer"), () => save({ mcpServers: { [name]: null } })),
      ),
    ),
  );
  const name = input({ required: true, placeholder: "amap" });
  const url = input({ inputmode: "url", required: true, placeholder: "https://…/mcp" });
  const header = input({ placeholder: "Authorization" });
  const value = input({ type: "password", autocomplete: "new-password", placeholder: "Bearer …" });
  const change = () => {
    const headers = value.value ? { [header.value.trim() || header.placeholder]: value.value } : {};
    return { mcpServers: { [nameIn(name)]: { url: url.value, headers } } };
  };
  const [add, test] = [submit(t("add")), submit(t("testConnection"), "")];
  const adding = form(
    async (say, by) => {
      if (by !== test) {
        const own = (await get("settings")).mcpServers.filter((/** @type {{saved: boolean}} */ server) => server.saved);
        return (await mayUse(nameIn(name), own, t("replaceServer"))) && save(change());
      }
      say(`${t("connected")} ${(await call("POST", "settings/check", change())).findings.join(" ")}`);
    },
    h("div", "fields", field(t("name"), name), field(t("url"), url)),
    h("div", "fields", field(t("header"), header), field(t("headerValue"), value)),
    h("p", "muted", t("noCommands")),
    h("div", "buttons start", add, test),
  );
  return [rows(listed), box(t("addServer"), adding)];
}

async function secretsSection() {
  /** @type {{name: string, domain: string}[]} */
  const secrets = await get("secrets");
  const listed = secrets.map(({ name, domain }) => {
    const remove = () => call("DELETE", path`secrets/${name}`).then(() => announce("redraw"));
    const tool = iconButton("trash", t("deleteNamed", { name }), () => confirmDelete(name, t("deleteSecret"), remove));
    return row(h("code", {}, `{{secret:${name}}}`), domain, tool);
  });
  const name = input({ required: true, placeholder: "shop_password" });
  const domain = input({ required: true, placeholder: "example.com" });
  const value = input({ required: true, type: "password", autocomplete: "new-password" });
  const adding = form(
    async () => {
      if (!(await mayUse(nameIn(name), await get("secrets"), t("replaceSecret")))) return;
      await call("PUT", path`secrets/${nameIn(name)}`, { domain: domain.value, value: value.value }).then(saved);
    },
    h("div", "fields", field(t("name"), name), field(t("onlyOn"), domain)),
    field(t("value"), value),
    h("div", "buttons start", submit(t("add"))),
  );
  return [rows(listed), box(t("addSecret"), adding)];
}

async function locationSection() {
  const { location, fixed } = await get("settings");
  const variables = fixed.filter((/** @type {string} */ name) => name === "HANDIWORK_LOCATION");
  const place = input({ value: location, maxlength: 200, placeholder: t("placeExample"), readonly: variables.length > 0 });
  const saving = form(
    () => call("PATCH", "settings", { location: place.value || null }).then(() => toast(t("saved"))),
    overridden(variables),
    field(t("place"), place),
    !variables.length && h("div", "buttons start", submit(t("save"))),
  );
  return [box("", saving)];
}
