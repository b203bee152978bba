// Knowledge bases: their documents, searching and reading them, and which agents may search them.

import { announce, call, get, path, upload } from "../lib/api.js";
import { busy, button, confirmDelete, dialog, field, form, iconButton, input, notice, reason, submit, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { moment, named, t } from "../lib/words.js";
import { askingToReplace, box, row, rows } from "./parts.js";

/** @typedef {{id: string, knowledge: string[]}} Agent */
/** @typedef {{id: string, name: string, passages: number, addedAt: string}} Stored */
/** @typedef {{document: string, page: number | null, text: string}} Passage */

const KINDS = ".docx,.pptx,.pdf,.md,.markdown,.txt,.html,.htm";
const PAGE = 20;
const LEAST_OVERLAP = 20;

export async function knowledgeSection() {
  const [listed, known] = [h("div", "form"), h("datalist", { id: "bases" })];
  async function list() {
    /** @type {[{name: string}[], Agent[]]} */
    const [bases, agents] = await Promise.all([get("knowledge"), get("agents")]);
    fill(known, ...bases.map((base) => h("option", { value: base.name })));
    fill(listed, ...(await Promise.all(bases.map((base) => baseBox(base.name, agents))))).hidden = !bases.length;
  }
  await list();
  const name = input({ required: true, list: "bases", value: known.options[0]?.value ?? t("defaultBase") });
  const files = h("input", { type: "file", multiple: true, required: true, accept: KINDS });

  /** The form keeps its base, and the files that were not added. @param {(text: string) => void} say */
  async function add(say) {
    const [route, left] = [path`knowledge/${name.value.trim()}/documents`, new DataTransfer()];
    const [added, remarks, refusals] = /** @type {string[][]} */ ([[], [], []]);
    for (const file of [...(files.files ?? [])]) {
      const send = (/** @type {boolean} */ replace) => upload(`${route}?replace=${replace}`, file);
      const result = await askingToReplace(file.name, t("replaceDocument"), send).catch((error) => void refusals.push(reason(error)));
      if (!result) left.items.add(file);
      else added.push(file.name);
      remarks.push(...(result?.warnings ?? []));
    }
    files.files = left.files;
    await list();
    const news = added.length ? [t("documentsAdded", { names: added.join(", ") }), ...remarks] : [];
    if (refusals.length) throw new Error([...refusals, ...news].join("\n"));
    if (added.length) say(news.join("\n"));
  }
  const fields = h("div", "fields", field(t("base"), name, t("baseHint")), field(t("documents"), files));
  return [listed, box(t("addDocuments"), form(add, fields, known, h("div", "buttons start", submit(t("add")))))];
}

/** @param {string} base @param {Agent[]} agents */
async function baseBox(base, agents) {
  /** @type {Stored[]} */
  const documents = await get(path`knowledge/${base}/documents`);
  const listed = documents.map((stored) => {
    const { id, name, passages, addedAt } = stored;
    const remove = () => call("DELETE", path`knowledge/${base}/documents/${id}`).then(() => announce("redraw"));
    return row(
      name,
      `${t("passages", { count: passages })} · ${moment(addedAt)}`,
      iconButton("document", t("previewNamed", { name }), () => preview(base, stored)),
      iconButton("trash", t("deleteNamed", { name }), () => confirmDelete(name, t("deleteDocument"), remove)),
    );
  });
  const users = h("fieldset", "checks", h("legend", {}, t("searchedBy")), ...agents.map((agent) => permission(base, agent)));
  const unused = notice("warn", t("searchedByNone"));
  const warn = () => {
    unused.hidden = Boolean(users.querySelector(":checked"));
  };
  users.addEventListener("change", warn);
  warn();
  return box(base, searchForm(base), rows(listed), users, unused);
}

/** @param {string} base */
function searchForm(base) {
  const label = t("searchNamed", { name: base });
  const query = input({ type: "search", required: true, maxlength: 500, "aria-label": label, placeholder: label });
  const results = h("div", { class: "passages", "aria-live": "polite" });
  async function search() {
    /** @type {{passages: Passage[], warnings: string[]}} */
    const { passages, warnings } = await get(path`knowledge/${base}/search?query=${query.value}`);
    const found = passages.map(({ document, page, text }) =>
      h("blockquote", {}, h("b", {}, document, page !== null && ` · ${t("pageNumber", { page })}`), text));
    fill(results, ...warnings.map((text) => notice("warn", text)), ...found, !found.length && h("p", "muted", t("nothingFound")));
  }
  query.addEventListener("input", () => query.value || fill(results));
  return form(search, h("div", "buttons start", query, submit(t("search"), "")), results);
}

/** The text as agents find it. @param {string} base @param {Stored} stored */
async function preview(base, { id, name, passages: total }) {
  const text = h("div", { class: "source reading", tabindex: 0, role: "region", "aria-label": name });
  /** @type {Passage[]} */
  const read = [];
  async function extend() {
    for (const passage of await get(path`knowledge/${base}/documents/${id}/passages?limit=${PAGE}&offset=${read.length}`)) {
      const before = read.at(-1);
      if (passage.page && passage.page !== before?.page) text.append(h("h3", {}, t("pageNumber", { page: passage.page })));
      text.append(before && before.page === passage.page ? after(before.text, passage.text) : passage.text);
      read.push(passage);
    }
    more.hidden = read.length >= total;
  }
  const more = button(t("more"), extend);
  await extend();
  dialog(name, text, h("div", "buttons", more)).classList.add("broad");
}

/** A passage without the part that it shares with the one before. @param {string} before @param {string} text */
function after(before, text) {
  for (let size = Math.min(before.length, text.length); size >= LEAST_OVERLAP; size--) {
    if (before.endsWith(text.slice(0, size))) return text.slice(size);
  }
  return `\n${text}`;
}

/** @param {string} base @param {Agent} agent */
function permission(base, { id, knowledge }) {
  const check = h("input", { type: "checkbox", checked: knowledge.includes(base) });
  let saved = check.checked;
  async function save() {
    try {
      while (check.checked !== saved) {
        await call(saved ? "DELETE" : "PUT", path`knowledge/${base}/agents/${id}`);
        saved = !saved;
      }
      toast(t("saved"));
    } finally {
      check.checked = saved;
    }
  }
  check.addEventListener("change", () => busy(check, save));
  return h("label", {}, check, named("profile", id));
}
