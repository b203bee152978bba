// One run in a conversation: the message, the work, the answer and the files.

import { downloadUrl, isActive, isResumable } from "../lib/api.js";
import { button, toast } from "../lib/controls.js";
import { fill, h, icon, prose, redraw } from "../lib/dom.js";
import { moment, size, t } from "../lib/words.js";
import { showFigures } from "./figures.js";
import { approvalCard, failureCard, questionCard } from "./prompts.js";
import { recipeTools } from "./recipe.js";
import { retryButton } from "./rows.js";
import { meter } from "./status.js";
import { Timeline } from "./timeline.js";

/** @typedef {import("./feed.js").Feed} Feed */
/** @typedef {import("./timeline.js").Show} Show */
/** @typedef {import("../lib/types.js").RunEvent} RunEvent */

const OWN_FILE = /\/content\/open\/([\w-]+)$/;

/** @param {Feed} feed @param {Show} show @param {Map<string, string>} titles Of the conversation's datasets, by id. */
export function turn(feed, show, titles) {
  const timeline = new Timeline(show, titles);
  const answer = new Answer(feed, show);
  const [files, cards, end] = [h("div", "files"), h("div", "cards"), h("footer", "end")];
  const attached = feed.run.attachments.map((file) =>
    h("a", { class: "chip", href: downloadUrl(file) }, icon("attach"), h("span", {}, file.name)),
  );
  const when = h("time", { class: "meter", datetime: new Date(feed.run.createdAt).toISOString() }, moment(feed.run.createdAt));
  const said = h("div", "request", h("p", "said", feed.run.message), h("div", "chips", ...attached), when);
  const recipe = recipeTools(feed);
  const element = h("article", "turn", said, recipe.above, timeline.element, answer.element, files, recipe.below, cards, end);
  let seen = 0;
  feed.watch(() => {
    const { run, caughtUp } = feed;
    for (const event of feed.events.slice(seen)) {
      timeline.add(event);
      answer.add(event);
    }
    seen = feed.events.length;
    element.dataset.status = run.status;
    const over = caughtUp && !isActive(run.status);
    if (over) answer.settle();
    redraw(files, run.artifacts, () => run.artifacts.map((file) => fileCard(file, show)));
    const wasAnswering = cards.contains(document.activeElement);
    redraw(cards, over && [run.status, run.questions, run.error], () => {
      if (!over) return [];
      if (run.status === "failed") return [failureCard(feed)];
      return run.questions.map((prompt) =>
        prompt.kind === "approval" ? approvalCard(feed, prompt, show) : questionCard(feed, prompt, timeline.asked.get(prompt.id), show),
      );
    });
    if (wasAnswering && !cards.hasChildNodes() && matchMedia("(pointer: fine)").matches) {
      /** @type {HTMLElement | null} */ (document.querySelector(".composer textarea"))?.focus();
    }
    redraw(end, over && run.status, () => (over ? ending(feed, show, recipe.button) : []));
  });
  return element;
}

class Answer {
  element = h("div", "answer");
  #final = false;
  #settled = false;

  /** @param {Feed} feed @param {Show} show */
  constructor(feed, show) {
    this.feed = feed;
    this.element.addEventListener("click", (event) => {
      const id = event.target instanceof Element && this.#fileOf(event.target.closest("a"));
      if (!id) return;
      event.preventDefault();
      show("files", id);
    });
  }

  /** @param {RunEvent} event */
  add(event) {
    if (event.subType === "summary_overview") {
      fill(this.element, prose(event));
      showFigures(this.element, event.data.figures ?? [], this.feed);
      this.#final = true;
    } else if (event.subType === "answer_delta") {
      if (event.html || !event.data.offset) fill(this.element, prose(event, "draft"));
      const unrendered = !event.html && event.content.replaceAll("&#60;", "<").replaceAll("&#91;", "[");
      if (unrendered) this.element.firstElementChild?.append(unrendered);
    }
  }

  /** Once the run has stopped, and its record has its files. What it left half written is a draft. */
  settle() {
    const draft = !this.#final && this.element.querySelector(".draft");
    if (draft && !this.element.querySelector(".tally")) draft.before(h("p", "tally", t("draftAnswer")));
    if (!this.#final || this.#settled) return;
    this.#settled = true;
    // The answer ends with a list of its files, for clients that have no cards for them.
    const list = this.element.querySelector(".prose > ul:last-child");
    if (list && [...list.children].every((item) => this.#fileOf(item.querySelector("a")))) {
      list.previousElementSibling?.remove();
      list.remove();
    }
  }

  /** @param {HTMLAnchorElement | null} link */
  #fileOf(link) {
    const id = link?.href.match(OWN_FILE)?.[1];
    return this.feed.run.artifacts.find((file) => file.id === id)?.id;
  }
}

/** @param {import("../lib/types.js").StoredFile} file @param {Show} show */
function fileCard(file, show) {
  const label = h("span", {}, h("b", {}, file.title || file.name), h("small", {}, `${file.name} · ${size(file.size)}`));
  const open = h("button", { type: "button", onclick: () => show("files", file.id) }, icon("document"), label);
  const name = t("downloadNamed", { name: file.name });
  const download = h("a", { class: "tool", href: downloadUrl(file), "aria-label": name, title: name }, icon("download"));
  return h("div", "file", open, download);
}

/** @param {Feed} feed @param {Show} show @param {HTMLElement | null} recipeButton */
function ending(feed, show, recipeButton) {
  const { status, answer } = feed.run;
  if (isResumable(status) && status !== "failed") return [];
  const copy = () => navigator.clipboard.writeText(answer ?? "").then(() => toast(t("copied")));
  const tools = h(
    "span",
    "tools",
    answer && isSecureContext && button(t("copy"), copy, { kind: "quiet", icon: "copy" }),
    status === "completed" && recipeButton,
    !feed.run.recipe && retryButton(feed),
    button(t("details"), () => show(""), { kind: "quiet", icon: "panel" }),
  );
  return [h("span", `badge ${status}`, t(`status.${status}`)), h("span", "meter", meter(feed)), tools];
}
