// Knowledge bases: their documents, and which agents may search them.

import { announce, call, get, path, upload } from "../lib/api.js";
import { busy, confirmDelete, field, form, iconButton, input, reason, submit, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { moment, named, t } from "../lib/words.js";
import { box, row, rows } from "./parts.js";

/** @typedef {{id: string, knowledge: string[]}} Agent */

export async function knowledgeSection() {
  /** @type {[{name: string}[], Agent[]]} */
  const [bases, agents] = await Promise.all([get("knowledge"), get("agents")]);
  const name = input({ required: true, list: "bases", value: bases[0]?.name ?? t("defaultBase") });
  const known = h("datalist", { id: "bases" }, ...bases.map((base) => h("option", { value: base.name })));
  const files = h("input", { type: "file", multiple: true, required: true, accept: ".docx,.pptx,.pdf,.md,.markdown,.txt,.html,.htm" });
  async function add() {
    const remarks = [];
    for (const file of files.files ?? []) {
      const added = upload(path`knowledge/${name.value.trim()}/documents`, file);
      const said = await added.then(({ warnings }) => warnings, (error) => [reason(error)]);
      remarks.push(...said.map((/** @type {string} */ text) => `${file.name}: ${text}`));
    }
    toast(remarks.join("\n") || t("saved"));
    announce("redraw");
  }
  const fields = h("div", "fields", field(t("base"), name), field(t("documents"), files));
  const adding = box(t("addDocuments"), form(add, fields, known, h("div", "buttons start", submit(t("add")))));
  return [...(await Promise.all(bases.map((base) => baseBox(base.name, agents)))), adding];
}

/** @param {string} base @param {Agent[]} agents */
async function baseBox(base, agents) {
  /** @type {{id: string, name: string, passages: number, addedAt: string}[]} */
  const documents = await get(path`knowledge/${base}/documents`);
  const listed = documents.map(({ id, name, passages, addedAt }) => {
    const remove = () => call("DELETE", path`knowledge/${base}/documents/${id}`).then(() => announce("redraw"));
    const tool = iconButton("trash", t("deleteNamed", { name }), () => confirmDelete(name, t("deleteDocument"), remove));
    return row(name, `${t("passages", { count: passages })} · ${moment(addedAt)}`, tool);
  });
  const users = h("fieldset", "checks", h("legend", {}, t("searchedBy")), ...agents.map((agent) => permission(base, agent)));
  return box(base, rows(listed), users);
}

/** @param {string} base @param {Agent} agent */
function permission(base, { id, knowledge }) {
  const check = h("input", { type: "checkbox", checked: knowledge.includes(base) });
  async function change() {
    const wanted = check.checked;
    try {
      /** @type {Agent} */
      const agent = await get(path`agents/${id}`);
      const others = agent.knowledge.filter((name) => name !== base);
      await call("PUT", path`agents/${id}`, { ...agent, knowledge: wanted ? [...others, base] : others });
      check.checked = wanted;
      toast(t("saved"));
    } catch (error) {
      check.checked = !wanted;
      throw error;
    }
  }
  check.addEventListener("change", () => busy(check, change));
  return h("label", {}, check, named("profile", id));
}
