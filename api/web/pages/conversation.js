// A conversation: its runs in order, the composer, and the panel beside them.

import { Composer } from "../composer.js";
import { rename } from "../conversations.js";
import { get, isActive, keepLooking, launch, path } from "../lib/api.js";
import { button, empty, iconButton, reason, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { Panel } from "../panel/panel.js";
import { Feed } from "../run/feed.js";
import { statusBar } from "../run/status.js";
import { turn } from "../run/turn.js";
import { bar } from "../sidebar.js";

/** @typedef {import("../lib/types.js").Conversation} Conversation */

const NEAR_THE_END = 60;
const GESTURE_MS = 500;
const PAGE = 20;

/** @param {AbortSignal} signal @param {string} sessionId */
export async function conversationPage(signal, sessionId = "") {
  const [about, agents] = await Promise.all([get(path`conversations/${sessionId}`).catch(unlessGone), get("agents")]);
  if (!about?.runs) return h("div", "page", bar(t("gone")), empty("question", t("noSuchConversation")));
  const view = new ConversationView(about, signal);
  await view.open(agents);
  return view.element;
}

/** @param {{status?: number}} error */
function unlessGone(error) {
  if (error.status !== 404) throw error;
}

class ConversationView {
  /** Oldest first. @type {{feed: Feed, element: HTMLElement}[]} */
  #turns = [];
  /** Each dataset's title, by its id. @type {Map<string, string>} */
  #titles = new Map();
  #earlier = button(t("earlierRuns"), () => this.#showEarlier(), { kind: "quiet" });
  #thread = h("div", "thread", this.#earlier);
  #dock = h("div", "dock", h("div"));
  /** The run that the status bar, the panel and the composer belong to. @type {Feed | null} */
  #current = null;
  #following = new AbortController();
  /** @type {Composer | null} */
  #composer = null;
  #top;

  /** @param {Conversation} about @param {AbortSignal} signal */
  constructor(about, signal) {
    this.about = about;
    this.signal = signal;
    this.panel = new Panel(signal);
    const scroller = h("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": t("conversation") }, this.#thread);
    this.scrolling = stickToEnd(scroller, this.#thread, signal);
    const tools = [iconButton("edit", t("rename"), () => rename(this.about)), iconButton("panel", t("togglePanel"), () => this.panel.toggle())];
    this.#top = bar(about.title, ...tools);
    this.element = h("div", "split", h("div", "page talk", this.#top, scroller, this.#dock), this.panel.element);
    signal.addEventListener("abort", () => this.#following.abort());
  }

  /** @param {{id: string, maxStep: number}[]} agents */
  async open(agents) {
    const runs = await this.#list(0);
    this.#composer = new Composer(this.about.sessionId, agents, (errand, key) => this.#deliver(errand, key), runs[0].aiAgentId);
    this.#dock.append(this.#composer.element);
    for (const { id, title } of await get(path`runs/${runs[0].id}/datasets`)) this.#titles.set(id, title);
    await this.#add(runs.map(({ id }) => id));
    keepLooking(() => this.#look(), this.signal);
  }

  /** @param {number} offset @returns {Promise<import("../lib/types.js").RunSummary[]>} Newest first. */
  #list(offset) {
    return get(path`runs?sessionId=${this.about.sessionId}&limit=${PAGE}&offset=${offset}`);
  }

  /** A schedule, or another window, may add a run or change the title. */
  async #look() {
    this.about = await get(path`conversations/${this.about.sessionId}`);
    fill(/** @type {Element} */ (this.#top.querySelector("h1")), this.about.title);
    await this.#add((await this.#list(0)).map(({ id }) => id));
  }

  async #showEarlier() {
    this.scrolling.holdAt(this.#turns[0].element);
    await this.#add((await this.#list(this.#turns.length)).map(({ id }) => id));
  }

  /** @param {string[]} ids */
  async #add(ids) {
    const isNew = (/** @type {string} */ id) => this.#turns.every(({ feed }) => feed.run.id !== id);
    const found = await Promise.all(ids.filter(isNew).map((id) => get(path`runs/${id}`).catch(unlessGone)));
    for (const run of found.reverse()) {
      if (!run || !isNew(run.id) || this.signal.aborted) continue;
      const feed = new Feed(run, this.signal);
      const element = turn(feed, (tab, id) => this.panel.show(feed, tab, id), this.#titles);
      const next = this.#turns.find((each) => each.feed.run.createdAt > run.createdAt);
      this.#thread.insertBefore(element, next?.element ?? null);
      this.#turns.splice(next ? this.#turns.indexOf(next) : this.#turns.length, 0, { feed, element });
      feed.addEventListener("change", () => this.#follow());
      feed.addEventListener("followup", (event) => {
        const errand = { message: /** @type {CustomEvent} */ (event).detail, aiAgentId: run.aiAgentId };
        this.#start(errand).catch((error) => toast(reason(error)));
      });
    }
    this.#earlier.hidden = this.#turns.length >= this.about.runs;
    this.#follow();
  }

  /** The newest run is followed, unless an earlier one has been taken up again. */
  #follow() {
    const feeds = this.#turns.map(({ feed }) => feed);
    const newest = feeds[feeds.length - 1];
    const kept = this.#current?.run.status === "waiting" && this.#current.resumed ? this.#current : null;
    const feed = feeds.findLast(({ run }) => isActive(run.status)) ?? kept ?? newest;
    if (!feed || this.signal.aborted) return;
    const purpose = purposeOf(feed.run);
    this.#composer?.invite(t(`invite.${purpose}`), purpose === "followUp");
    if (feed === this.#current) return;
    this.#current = feed;
    this.#following.abort();
    this.#following = new AbortController();
    fill(this.#dock.children[0], statusBar(feed, this.#following.signal));
    this.panel.follow(feed, this.#following.signal);
  }

  /** @param {import("../composer.js").Errand} errand @param {string} key */
  async #deliver(errand, key) {
    const feed = /** @type {Feed} */ (this.#current);
    const purpose = purposeOf(feed.run);
    if (purpose === "followUp") await this.#start(errand, key);
    else if (purpose === "correct") await feed.correct(errand.message);
    else await feed.resume({ answer: errand.message });
    this.scrolling.toTheEnd();
  }

  /** @param {object} errand @param {string} [key] */
  async #start(errand, key) {
    await this.#add([await launch("agent/auto_agent", { ...errand, sessionId: this.about.sessionId }, key)]);
  }
}

/** What a message typed now would be. @param {import("../lib/types.js").Run} run */
function purposeOf({ status, questions }) {
  if (isActive(status)) return "correct";
  if (status !== "waiting" && status !== "interrupted") return "followUp";
  if (!questions.length) return "resume";
  return questions.length === 1 && questions[0].kind === "question" ? "answer" : "correct";
}

/** Keeps the newest in view, unless the reader has scrolled up or opened something.
 * @param {HTMLElement} scroller @param {HTMLElement} content @param {AbortSignal} signal */
function stickToEnd(scroller, content, signal) {
  let stuck = true;
  /** @type {Element | null} */
  let held = null;
  let [top, height, touched] = [0, 0, -Infinity];
  const toTheEnd = () => {
    [stuck, held] = [true, null];
    scroller.scrollTop = scroller.scrollHeight;
  };
  /** Keeps that part in view while what is above it loads. @param {Element} part */
  const holdAt = (part) => {
    [stuck, held] = [false, part];
  };
  scroller.addEventListener("scroll", () => {
    const atTheEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END;
    // Content that changes its size moves the view too, and that is not the reader's doing.
    const byReader = scroller.scrollHeight === height || performance.now() - touched < GESTURE_MS;
    stuck = byReader && scroller.scrollTop < top ? atTheEnd : stuck || atTheEnd;
    [top, height] = [scroller.scrollTop, scroller.scrollHeight];
  });
  const touch = () => {
    [touched, held] = [performance.now(), null];
  };
  for (const name of ["wheel", "touchmove", "keydown", "pointerdown"]) scroller.addEventListener(name, touch, { passive: true });
  content.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    if (target.closest("summary")) stuck = false;
    else if (target.closest(".card button")) stuck = true;
  });
  const observer = new ResizeObserver(() => (held ? held.scrollIntoView() : stuck && toTheEnd()));
  observer.observe(content);
  observer.observe(scroller);
  signal.addEventListener("abort", () => observer.disconnect());
  return { toTheEnd, holdAt };
}
