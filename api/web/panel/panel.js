// The panel beside a conversation. It shows one run, and only its open tab does any work.

import { isActive } from "../lib/api.js";
import { confirmed, iconButton } from "../lib/controls.js";
import { fill, h, icon, set } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { browserTab } from "./browser.js";
import { dataTab } from "./data.js";
import { filesTab } from "./files.js";
import { graphTab } from "./graph.js";

/** @typedef {import("../run/feed.js").Feed} Feed */

/** @type {Record<string, [string, (feed: Feed, signal: AbortSignal, id?: string) => HTMLElement]>} */
const TABS = {
  browser: ["browser", browserTab],
  files: ["document", filesTab],
  data: ["table", dataTab],
  graph: ["graph", graphTab],
};
const beside = matchMedia("(min-width: 1100px)");

export class Panel {
  #body = h("div", { class: "body", role: "tabpanel" });
  #tabs = Object.entries(TABS).map(([name, [symbol]]) => {
    const onclick = () => this.#feed && this.show(this.#feed, name);
    return h("button", { type: "button", role: "tab", name, onclick }, icon(symbol), t(`tab.${name}`));
  });
  /** @type {Feed | null} */
  #feed = null;
  /** @type {Element | null} */
  #opener = null;
  #tab = "";
  #showing = new AbortController();
  /** Once the user has chosen what to see, the run no longer does. */
  #chosen = false;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const list = h("div", { role: "tablist", "aria-label": t("details") }, ...this.#tabs);
    const widen = iconButton("expand", t("widen"), () => this.element.classList.toggle("wide"), "widen");
    const top = h("header", {}, list, widen, iconButton("close", t("close"), () => this.toggle()));
    this.element = h("aside", { class: "panel", hidden: true, "aria-label": t("details") }, top, this.#body);
    list.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const at = this.#tabs.findIndex((tab) => tab.name === this.#tab);
      const next = step && this.#tabs.at((at + step) % this.#tabs.length);
      if (!next) return;
      next.click();
      next.focus();
    });
    signal.addEventListener("abort", () => this.#showing.abort());
  }

  /** Opens by itself for the browser and then for the result, where there is room.
   * @param {Feed} feed @param {AbortSignal} signal */
  follow(feed, signal) {
    this.#chosen = false;
    if (this.element.hidden) this.#feed = feed;
    feed.watch(() => {
      const { run, progress } = feed;
      const delivered = run.artifacts.length > 0 && !(isActive(run.status) && progress.branches.size);
      const tab = delivered && !run.questions.length ? "files" : progress.usesBrowser && "browser";
      const shown = this.#feed === feed && this.#tab === tab;
      if (tab && !shown && !this.#chosen && !this.#feed?.handBack && beside.matches) this.#open(feed, tab);
    }, signal);
  }

  /** @param {Feed} feed @param {string} tab A tab, `takeover`, or nothing for the likeliest. @param {string} [id] */
  async show(feed, tab, id) {
    const likeliest = feed.run.artifacts.length ? "files" : feed.progress.usesBrowser ? "browser" : "graph";
    const isShown = this.#feed === feed && this.#tab === (tab === "takeover" ? "browser" : tab || likeliest);
    if (this.#feed?.handBack && (isShown || !(await this.#mayLeave()))) return;
    const wasHidden = this.element.hidden;
    this.#chosen = tab !== "takeover";
    if (tab === "takeover") this.#open(feed, "browser", `takeover/${id}`);
    else if (id || !isShown) this.#open(feed, tab || likeliest, id);
    if (!wasHidden) return;
    this.#opener = document.activeElement;
    this.#tabs.find((each) => each.name === this.#tab)?.focus();
  }

  async toggle() {
    if (this.element.hidden) return this.#feed && this.show(this.#feed, "");
    if (this.#feed?.handBack && !(await this.#mayLeave())) return;
    this.#showing.abort();
    fill(this.#body);
    this.#tab = "";
    this.#chosen = true;
    this.element.hidden = true;
    if (this.#opener instanceof HTMLElement) this.#opener.focus({ preventScroll: true });
  }

  /** A take-over lasts only while the Browser tab is open. */
  #mayLeave() {
    return confirmed(t("leaveBrowser"), t("leaveBrowserAbout"), t("handBack"), "primary");
  }

  /** @param {Feed} feed @param {string} tab @param {string} [id] */
  #open(feed, tab, id) {
    this.#showing.abort();
    this.#showing = new AbortController();
    this.#feed = feed;
    this.#tab = tab;
    for (const each of this.#tabs) set(each, { "aria-selected": String(each.name === tab), tabindex: each.name === tab ? 0 : -1 });
    set(this.#body, { "aria-label": t(`tab.${tab}`) });
    fill(this.#body, TABS[tab][1](feed, this.#showing.signal, id));
    this.element.hidden = false;
  }
}
