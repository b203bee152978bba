// The browser: live, or at a past step; and taking it over.

import { fileUrl, isActive, isResumable } from "../lib/api.js";
import { button, empty, form, iconButton, input, notice, submit, toast } from "../lib/controls.js";
import { h, prose, redraw, set } from "../lib/dom.js";
import { named, t } from "../lib/words.js";
import { inputLayer } from "./input.js";
import { BrowserLine } from "./socket.js";

/** @typedef {import("../run/feed.js").Feed} Feed */
/** @typedef {import("../lib/types.js").RunEvent} RunEvent */

/** @param {Feed} feed @param {AbortSignal} signal @param {string} [id] A screenshot's, or `takeover/` and a sub-task's. */
export function browserTab(feed, signal, id) {
  return new BrowserView(feed, signal, id).element;
}

class BrowserView {
  #top = h("div", "toolbar");
  #tabs = h("div", "pages");
  #address = input({ class: "address", "aria-label": t("url") });
  #picture = h("img", { alt: t("browserPicture"), draggable: "false" });
  #marks = h("div");
  #slider = h("input", { type: "range", min: 0, "aria-label": t("pastSteps") });
  #position = h("span", "position");
  #scrubber = h("div", "scrubber", this.#slider, this.#position);
  #dialog = h("div");
  #below = h("div", "below");
  #blank = h("div", "blank");
  /** The index of the step on show; null follows the run. @type {number | null} */
  #at = null;
  /** The sub-task that the user chose to see. @type {string | null} */
  #task = null;
  /** @type {string | null} */
  #watched = null;
  /** A take-over first waits for the run to stand still, and then for the server.
   * @type {"no" | "wanted" | "asked"} */
  #taking = "no";
  #line;
  #keys;
  #screen;

  /** @param {Feed} feed @param {AbortSignal} signal @param {string} id */
  constructor(feed, signal, id = "") {
    this.feed = feed;
    this.#line = new BrowserLine(feed.route, signal, (refused) => {
      if (refused) this.#taking = "no";
      this.#update();
    });
    this.#keys = inputLayer((message) => this.#line.send(message), () => this.#below.querySelector("button")?.focus());
    this.#screen = h("div", "screen", this.#picture, this.#marks, this.#keys);
    const stage = h("div", "stage", h("div", "window", this.#top, this.#tabs, this.#screen, this.#blank), this.#dialog, this.#scrubber, this.#below);
    this.element = h("div", "tab browsing", stage);

    const step = feed.progress.shots.findIndex((shot) => shot.data.screenshot === id);
    this.#at = step < 0 ? null : step;
    if (id.startsWith("takeover/")) [this.#taking, this.#task] = ["wanted", id.slice(9)];
    this.#slider.addEventListener("input", () => {
      this.#at = this.#slider.value === this.#slider.max ? null : this.#slider.valueAsNumber;
      this.#update();
    });
    this.#address.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !this.#line.state.control) return;
      const typed = this.#address.value.trim();
      this.#line.send({ type: "go", text: typed.includes("://") ? typed : `https://${typed}` });
      this.#keys.focus();
    });
    signal.addEventListener("abort", () => {
      if (feed.handBack) toast(t("handedBack"));
      feed.handBack = null;
    });
    feed.watch(() => this.#update(), signal);
  }

  #update() {
    this.#steer();
    const { state, frame } = this.#line;
    const { shots } = this.feed.progress;
    const isLive = state.live && Boolean(frame);
    const at = state.control || (isLive && this.#at === null) ? null : (this.#at ?? shots.length - 1);
    const shot = at === null ? undefined : shots[at];
    const source = shot ? fileUrl(shot.data.screenshot) : frame;
    if (source && this.#picture.getAttribute("src") !== source) this.#picture.src = source;
    this.#screen.hidden = !source;
    this.#blank.hidden = Boolean(source);
    const waits = isActive(this.feed.run.status) && this.feed.progress.usesBrowser;
    redraw(this.#blank, waits, () => [empty("browser", t(waits ? "openingBrowser" : "noPictures"))]);
    redraw(this.#marks, shot?.seq, () => (shot?.data.targets ?? []).map(mark));
    this.element.classList.toggle("in-control", state.control);
    const entering = state.control && this.#keys.hidden;
    this.#keys.hidden = !state.control;
    if (entering && matchMedia("(pointer: fine)").matches) this.#keys.focus();

    set(this.#address, { readonly: !state.control });
    if (!state.control || document.activeElement !== this.#address) this.#address.value = shot ? shot.data.url : state.url;
    redraw(this.#top, [state.control, isLive && !shot], () => this.#toolbar(isLive && !shot));
    redraw(this.#tabs, !shot && [state.control, state.task, state.tasks, state.tabs], () => (shot ? [] : this.#pages()));
    redraw(this.#dialog, [state.control, state.dialog], () => [this.#pageDialog()]);

    const last = shots.length - (isLive ? 0 : 1);
    this.#scrubber.hidden = last < 1 || state.control;
    this.#slider.max = String(last);
    this.#slider.value = String(at ?? last);
    this.#position.textContent = shot ? `${Number(at) + 1} / ${shots.length}` : t("live");
    const { status } = this.feed.run;
    const facts = [status, state.control, state.live, this.#line.ready, this.#taking, shot?.seq];
    redraw(this.#below, facts, () => [shot && caption(shot), this.#offer()]);
  }

  /** Keeps the line, the watched sub-task and a take-over in step with the run. */
  #steer() {
    const [{ run, progress }, line] = [this.feed, this.#line];
    line.want(isActive(run.status) || isResumable(run.status));
    const task = this.#task ?? progress.browsing;
    if (line.ready && task !== this.#watched) line.send({ type: "watch", task });
    this.#watched = line.ready ? task : null;
    if (line.state.control || (!line.ready && this.#taking === "asked")) this.#taking = "no";
    if (this.#taking === "wanted" && line.ready && isResumable(run.status)) {
      this.#taking = "asked";
      this.#at = null;
      line.send({ type: "take", task });
    }
    this.feed.handBack = line.state.control ? () => line.release() : null;
  }

  /** @param {boolean} isLive */
  #toolbar(isLive) {
    if (!this.#line.state.control) return [this.#address, isLive && h("span", "live", t("live"))];
    const tool = (/** @type {string} */ type) => iconButton(type, t(`page.${type}`), () => this.#line.send({ type }));
    return [tool("back"), tool("reload"), this.#address];
  }

  #pages() {
    const { tasks, task, tabs, control } = this.#line.state;
    /** @param {string} label @param {boolean} current @param {(() => void) | false} onclick */
    const pill = (label, current, onclick) =>
      h("button", { type: "button", "aria-pressed": String(current), disabled: !onclick, onclick }, label);
    const choose = (/** @type {string} */ name) => () => {
      this.#task = name;
      this.#update();
    };
    return [
      ...(tasks.length > 1 ? tasks : []).map((name) => pill(t("subTask", { name: name.replace(/^t/, "") }), name === task, choose(name))),
      ...(tabs.length > 1 ? tabs : []).map(({ number, title, current }) =>
        pill(title, current, control && (() => this.#line.send({ type: "tab", text: String(number) }))),
      ),
    ];
  }

  #pageDialog() {
    const { dialog, control } = this.#line.state;
    if (!dialog) return null;
    const text = input({ "aria-label": dialog.message, hidden: dialog.kind !== "prompt" });
    const buttons = h("div", "buttons start", text, submit(t("ok")), button(t("cancel"), () => this.#line.send({ type: "dismiss" })));
    const reply = control && form(() => this.#line.send({ type: "accept", text: text.value }), buttons);
    return notice("info", h("p", {}, t("pageAsks", { message: dialog.message })), reply);
  }

  #offer() {
    const [{ feed }, { state, ready }] = [this, this.#line];
    const { status, questions } = feed.run;
    if (state.control) {
      // A question is answered by carrying on. An approval never is.
      const goesOn = questions.every(({ kind }) => kind === "question") && questions.length < 2;
      const back = button(t(goesOn ? "handBackAndGo" : "handBack"), () => (goesOn ? feed.answer() : this.#line.release()), { kind: "primary" });
      return h("div", "offer", h("p", {}, h("b", {}, t("inControl")), h("small", {}, t("notRecorded"))), back);
    }
    if (!ready || !feed.progress.usesBrowser || (isActive(status) && !state.live)) return null;
    const take = async () => {
      if (isActive(feed.run.status)) await feed.pause();
      this.#taking = "wanted";
      this.#update();
    };
    const waiting = this.#taking !== "no";
    const about = waiting ? (isActive(status) ? "takingAfterStep" : "taking") : state.live ? "takeOverAbout" : "takeOverRestores";
    return h("div", "offer", h("p", {}, h("small", {}, t(about))), waiting ? h("span", "spinner") : button(t("takeOver"), take, { icon: "pointer" }));
  }
}

/** @param {{position: number, box: number[]}} target */
function mark({ position, box }) {
  const element = h("div", "target", h("span", {}, String(position + 1)));
  const [left, top, width, height] = box.map((part) => `${part * 100}%`);
  Object.assign(element.style, { left, top, width, height });
  return element;
}

/** @param {RunEvent} shot */
function caption(shot) {
  const actions = shot.data.actions.map((/** @type {{name: string}} */ { name }) => named("action", name)).join(" → ");
  return h("div", "caption", h("b", {}, `${t("stepNumber", { step: shot.data.step })} · ${actions}`), prose(shot));
}
