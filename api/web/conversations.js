// The sidebar's list of conversations: searching it, and renaming or deleting one.

import { announce, call, conversationUrl, get, keepLooking, path } from "./lib/api.js";
import { button, confirmDelete, dialog, field, form, iconButton, input, submit } from "./lib/controls.js";
import { h, redraw } from "./lib/dom.js";
import { day, moment, t } from "./lib/words.js";

/** @typedef {import("./lib/types.js").Conversation} Conversation */

const PAGE = 50;
const TYPING_MS = 200;

/** @param {() => void} drawn */
export function conversationList(drawn) {
  const search = input({ type: "search", maxlength: 200, "aria-label": t("searchConversations"), placeholder: t("searchConversations") });
  const list = h("div", { class: "conversations", tabindex: -1 });
  let [pages, latest, typing] = [1, 0, 0];
  const more = () => {
    pages += 1;
    return refresh();
  };
  async function refresh() {
    const [turn, words] = [++latest, search.value.trim()];
    const asked = Array.from({ length: pages }, (_, n) => get(path`conversations?search=${words}&limit=${PAGE}&offset=${n * PAGE}`));
    /** @type {Conversation[] | undefined} */
    const found = (await Promise.all(asked).catch(() => null))?.flat();
    if (!found || turn !== latest) return;
    redraw(list, [found, Boolean(words), new Date().getDate()], () => [
      ...(found.length ? byDay(found) : [h("p", "none", t(words ? "nothingFound" : "noConversations"))]),
      found.length === pages * PAGE && button(t("more"), more, { kind: "quiet" }),
    ]);
    drawn();
  }
  search.addEventListener("input", () => {
    pages = 1;
    clearTimeout(typing);
    typing = setTimeout(refresh, TYPING_MS);
  });
  keepLooking(refresh, new AbortController().signal);
  refresh();
  return [search, list];
}

/** @param {Conversation[]} conversations The latest first. */
function byDay(conversations) {
  const days = conversations.map(({ continuedAt }) => day(continuedAt));
  return conversations.flatMap((each, n) => [days[n] !== days[n - 1] && h("h2", {}, days[n]), entry(each)]);
}

/** @param {Conversation} conversation */
function entry(conversation) {
  const { sessionId, status, title, continuedAt } = conversation;
  const [href, name, label] = [conversationUrl(sessionId), title.slice(0, 30), t(`status.${status}`)];
  const quiet = status === "completed" || status === "cancelled";
  const dot = !quiet && h("span", { class: `dot ${status}`, role: "img", "aria-label": label, title: label });
  async function remove() {
    await call("DELETE", path`conversations/${sessionId}`);
    if (`${location.hash}/`.startsWith(`${href}/`)) location.hash = "#/";
    announce("runs");
  }
  return h(
    "div",
    { class: "entry", "data-key": sessionId },
    h("a", { href, title: `${title}\n${moment(continuedAt)}` }, h("span", "title", title), dot),
    iconButton("edit", t("renameNamed", { name }), () => rename(conversation), "rename"),
    iconButton("trash", t("deleteNamed", { name }), () => confirmDelete(title, t("deleteConversation"), remove)),
  );
}

/** @param {Conversation} conversation */
export function rename({ sessionId, title }) {
  const box = input({ value: title, maxlength: 200 });
  async function save() {
    await call("PATCH", path`conversations/${sessionId}`, { title: box.value });
    asking.close();
    announce("runs");
  }
  const asking = dialog(t("rename"), form(save, field(t("name"), box, t("titleHint")), h("div", "buttons", submit(t("save")))));
  box.select();
}
