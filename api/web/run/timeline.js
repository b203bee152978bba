// A run's plan as a checklist, with each sub-task's steps folded inside its line.

import { notice } from "../lib/controls.js";
import { fill, h, icon, prose, redraw } from "../lib/dom.js";
import { named, t } from "../lib/words.js";
import { actionLine, titled } from "./actions.js";
import { jobOf, rowsProgress } from "./rows.js";

/** @typedef {import("../lib/types.js").RunEvent} RunEvent */
/** @typedef {(tab: string, id?: string) => void} Show Opens something in the side panel. */

const SHEAF = 20;
const ICONS = ["browser", "tools", "map", "table", "chart", "document"];

class Task {
  #steps = h("div", "steps");
  #count = h("span", "count");
  #rows = h("div", "rows-progress");
  #mark = h("span", "mark", h("span", "spinner"));
  /** The latest step's actions that have no result yet, by position. @type {Map<number, HTMLElement>} */
  #pending = new Map();
  /** @type {HTMLElement | null} */
  #step = null;
  #touched = false;

  /** @param {RunEvent} event @param {Show} show */
  constructor(event, show) {
    const { agent } = event.data;
    this.show = show;
    const goal = h("span", "goal", prose(event).textContent);
    const who = h("span", "who", icon(ICONS.includes(agent) ? agent : "tools"), named("agent", agent));
    const head = h("summary", {}, this.#mark, goal, h("span", "about", who, this.#count, icon("chevron")));
    head.addEventListener("click", () => {
      this.#touched = true;
    });
    this.element = h("details", { class: "task", open: true }, head, this.#rows, this.#steps);
  }

  /** @param {RunEvent} event @param {Map<string, string>} titles */
  think(event, titles) {
    this.#dropPending();
    /** @type {HTMLElement[]} */
    const lines = event.data.actions.map((/** @type {{name: string}} */ call) => actionLine(call, titles));
    this.#pending = new Map(lines.entries());
    const { step, screenshot } = event.data;
    const label = t("showStep", { step });
    const onclick = () => this.show("browser", screenshot);
    const number = screenshot
      ? h("button", { type: "button", class: "number", "aria-label": label, title: label, onclick }, String(step))
      : h("span", "number", String(step));
    this.#begin(number, prose(event, "thought"), ...lines);
    if (!this.#rows.hasChildNodes()) this.#count.textContent = t("steps", { count: step });
  }

  /** @param {RunEvent} event */
  advance(event) {
    const attributes = { type: "button", class: "chip", onclick: () => this.show("data", event.data.dataset) };
    redraw(this.#rows, event.seq, () => [...rowsProgress(event), h("button", attributes, icon("table"), t("seeRows"))]);
    this.#count.textContent = `${event.data.done} / ${t("rows", { count: event.data.total })}`;
  }

  /** @param {RunEvent} event */
  result(event) {
    const { position, action, error } = event.data;
    const line = this.#pending.get(position) ?? this.add(actionLine({ name: action }));
    this.#pending.delete(position);
    line.classList.add(error ? "failed" : "done");
    if (error) line.firstElementChild?.append(h("span", "result", prose(event).textContent));
    else line.append(h("small", {}, t("agentWasTold")), prose(event, "result"));
  }

  /** @param {HTMLElement} element */
  add(element) {
    return (this.#step ?? this.#begin()).appendChild(element);
  }

  /** A correction stands between the steps before it and after it, and stays in view. @param {HTMLElement} said */
  interject(said) {
    this.#begin(said);
    this.#touched = true;
    this.element.open = true;
  }

  get isOver() {
    return this.element.matches(".done, .failed");
  }

  /** Steps are kept in sheaves, and a full sheaf that is out of view is not laid out.
   * @param {...HTMLElement} parts */
  #begin(...parts) {
    let sheaf = this.#steps.lastElementChild;
    if (!sheaf || sheaf.childElementCount === SHEAF) sheaf = this.#steps.appendChild(h("div", "sheaf"));
    this.#step = sheaf.appendChild(h("div", "step", ...parts));
    return this.#step;
  }

  /** @param {RunEvent} event */
  finish(event) {
    const { success } = event.data;
    this.#dropPending();
    this.element.classList.add(success ? "done" : "failed");
    fill(this.#mark, icon(success ? "check" : "close"), h("span", "unseen", t(success ? "taskDone" : "taskFailed")));
    this.add(prose(event, "report"));
    if (!this.#touched && !this.element.contains(document.activeElement)) this.element.open = !success;
  }

  #dropPending() {
    for (const line of this.#pending.values()) {
      line.classList.add("dropped");
      line.firstElementChild?.append(h("span", "result", t("notRun")));
    }
    this.#pending.clear();
  }
}

export class Timeline {
  element = h("div", "timeline");
  /** @type {Map<string, Task>} */
  #tasks = new Map();
  /** The supervisor's verdict comes as several events. @type {Record<string, RunEvent>} */
  #verdict = {};
  /** @type {HTMLElement | null} */
  #strategy = null;
  /** @type {Map<string, RunEvent>} */
  asked = new Map();

  /** @param {Show} show @param {Map<string, string>} titles Of the conversation's datasets, by id. */
  constructor(show, titles) {
    this.show = show;
    this.titles = titles;
  }

  /** @param {RunEvent} given */
  add(given) {
    const event = this.#withTitles(given);
    const { type, subType, data } = event;
    const task = this.#tasks.get(data.task) ?? this.#tasks.get(jobOf(data.task));
    if (type === "supervision") return this.#supervise(event);
    switch (subType) {
      case "analysis_strategy":
        this.#strategy = prose(event, "strategy");
        return this.element.append(this.#strategy);
      case "analysis_task_status": // the answer says it better
        return event.content === "COMPLETED" && this.#strategy?.remove();
      case "execution_target": {
        const started = new Task(event, this.show);
        this.#tasks.set(data.task, started);
        return this.element.append(started.element);
      }
      case "execution_process":
        return task?.think(event, this.titles);
      case "execution_result":
        if (task) return task.result(event);
        return data.error && this.element.append(notice("warn", prose(event)));
      case "execution_quality":
        return this.#tasks.get(data.task)?.finish(event);
      case "rows_progress":
        return task?.advance(event);
      case "dataset":
        return task?.add(this.#dataset(event));
      case "warning":
        return this.element.append(notice("warn", prose(event)));
      case "user_message":
        return this.#correct(h("p", "said aside", data.text));
      case "question":
      case "approval":
        return this.asked.set(data.id, event);
      case "answered":
        return this.#answered(event);
    }
  }

  /** @param {HTMLElement} said */
  #correct(said) {
    const working = [...this.#tasks.values()].findLast((task) => !task.isOver);
    if (working) working.interject(said);
    else this.element.append(said);
  }

  /** The model and the checks call a dataset by its id, which a person never sees. @param {RunEvent} event */
  #withTitles(event) {
    if (event.subType === "dataset") this.titles.set(event.data.id, prose(event).textContent ?? "");
    if (!/\bd\d/.test(event.html ?? "") || (event.subType === "execution_result" && !event.data.error)) return event;
    const content = prose(event);
    const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text; text = texts.nextNode()) text.textContent = titled(text.textContent ?? "", this.titles);
    return { ...event, html: content.innerHTML };
  }

  /** @param {RunEvent} event */
  #dataset(event) {
    const { id, rows } = event.data;
    const attributes = { type: "button", class: "chip", onclick: () => this.show("data", id) };
    const title = h("span", {}, prose(event).textContent || t("untitled"));
    return h("button", attributes, icon("table"), title, h("small", {}, t("rows", { count: rows })));
  }

  /** @param {RunEvent} event */
  #answered(event) {
    const { id } = event.data;
    const question = this.asked.get(id);
    const isApproval = question?.subType === "approval";
    const reply = event.html ? prose(event) : h("div", {}, t("carriedOn"));
    const asked = question && !isApproval && prose(question, "asked");
    const record = h("div", "answered", icon(isApproval ? "shield" : "question"), h("div", {}, asked, reply));
    const task = this.#tasks.get(jobOf(id.split(".")[0]));
    if (task) task.add(record);
    else this.element.append(record);
  }

  /** @param {RunEvent} event */
  #supervise(event) {
    this.#verdict[event.subType ?? ""] = event;
    if (event.subType !== "pass") return;
    const { assessment, issues, suggestions, score } = this.#verdict;
    const { passed } = event.data;
    const lists = [issues, suggestions].filter((list) => list?.content.startsWith("- "));
    const head = h(
      "summary",
      {},
      icon(passed ? "shield" : "warning"),
      h("b", {}, t(passed ? "passed" : "sentBack")),
      h("span", {}, t("score", { score: score.data.score })),
      h("span", "gist", prose(assessment).textContent),
    );
    const parts = lists.flatMap((list) => [h("b", {}, t(`verdict.${list.subType}`)), prose(list)]);
    const attributes = { class: `verdict ${passed ? "" : "failed"}`, open: !passed };
    this.element.append(h("details", attributes, head, h("div", {}, prose(assessment), ...parts)));
  }
}
