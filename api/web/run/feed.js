// One run, kept current: its record, and each of its events once and in order.

import { ApiError, announce, call, get, isActive, isResumable, launch, path, retryDelay, send, sleep } from "../lib/api.js";
import { Progress } from "./progress.js";

/** @typedef {import("../lib/types.js").RunEvent} RunEvent */

const SILENCE_MS = 30_000; // the server sends a heartbeat every ten seconds
const POLL_MS = 2500;
const REFRESH_MS = 700;

/** Dispatches `change` after anything has changed. */
export class Feed extends EventTarget {
  /** @type {RunEvent[]} */
  events = [];
  progress = new Progress();
  /** Set while the user has the browser, which must be handed back before the run goes on.
   * @type {(() => Promise<unknown>) | null} */
  handBack = null;
  pausing = false;
  /** Whether this window has taken the run up again. */
  resumed = false;
  /** @type {Map<string, Promise<import("../lib/types.js").Dataset>>} */
  #datasets = new Map();
  /** @type {Set<string>} */
  #drafts = new Set();
  #nap = new AbortController();
  #refreshes = 0;
  #refreshTimer = 0;

  /** @param {import("../lib/types.js").Run} run @param {AbortSignal} signal */
  constructor(run, signal) {
    super();
    this.run = run;
    this.signal = signal;
    this.route = path`runs/${run.id}`;
    this.#follow();
  }

  /** Calls now, and after each change. @param {() => void} listener @param {AbortSignal} signal */
  watch(listener, signal = this.signal) {
    this.addEventListener("change", listener, { signal });
    listener();
  }

  get caughtUp() {
    return this.events.length >= this.run.lastSeq;
  }

  /** @param {string} id */
  dataset(id) {
    const loading = this.#datasets.get(id) ?? get(this.route + path`/datasets/${id}`);
    this.#datasets.set(id, loading);
    loading.catch(() => this.#datasets.delete(id));
    return loading;
  }

  /** @param {object} answers */
  async resume(answers = {}) {
    await this.handBack?.();
    await launch(`${this.route}/resume`, answers);
    this.resumed = true;
    await this.#wake();
  }

  /** The key under which what is typed in a card is kept, until it has been sent. @param {string} id */
  draftKey(id) {
    return `answer/${this.run.id}/${id}`;
  }

  /** Answers these cards, or else every question, with what has been typed in them.
   * @param {string[]} ids @param {{approve?: boolean, allowForm?: boolean}} decision */
  async answer(ids = this.run.questions.filter(({ kind }) => kind === "question").map(({ id }) => id), decision = {}) {
    const typed = ids.map((id) => [id, { ...decision, answer: sessionStorage.getItem(this.draftKey(id)) || null }]);
    await this.resume({ answers: Object.fromEntries(typed) });
    for (const id of ids) sessionStorage.removeItem(this.draftKey(id));
  }

  async pause() {
    await call("POST", `${this.route}/pause`);
    this.pausing = true;
    await this.#wake();
  }

  async stop() {
    await this.handBack?.();
    await call("POST", `${this.route}/cancel`);
    await this.#wake();
  }

  /** @param {string} message */
  async correct(message) {
    await call("POST", `${this.route}/messages`, { message });
    await this.#wake();
  }

  async #wake() {
    await this.#refresh();
    this.#nap.abort();
  }

  async #follow() {
    for (let failures = 0; !this.signal.aborted; ) {
      this.#nap = new AbortController();
      try {
        if (isActive(this.run.status) || !this.caughtUp) await this.#read();
        else if (isResumable(this.run.status)) await sleep(POLL_MS, this.signal, this.#nap.signal);
        else return;
        await this.#refresh();
        failures = 0;
      } catch (error) {
        if (error instanceof ApiError && error.status === 404) return announce("redraw");
        await sleep(retryDelay(failures++), this.signal, this.#nap.signal);
      }
    }
  }

  async #read() {
    const line = new AbortController();
    const hangUp = () => line.abort();
    let watchdog = setTimeout(hangUp, SILENCE_MS);
    this.signal.addEventListener("abort", hangUp);
    try {
      const route = `${this.route}/events?html=true&after=${this.events.length}`;
      const { body } = await send("GET", route, undefined, { signal: line.signal });
      const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
      let rest = "";
      for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
        clearTimeout(watchdog);
        watchdog = setTimeout(hangUp, SILENCE_MS);
        const lines = (rest + piece.value).split("\n");
        rest = lines.pop() ?? "";
        this.#add(lines.filter((text) => text.startsWith("data: ")).map((text) => JSON.parse(text.slice(6))));
      }
    } finally {
      clearTimeout(watchdog);
      this.signal.removeEventListener("abort", hangUp);
    }
  }

  /** @param {RunEvent[]} events */
  #add(events) {
    if (!events.length) return;
    for (const event of events) {
      this.events.push(event);
      this.progress.add(event);
      if (event.subType === "rows_progress" || event.type === "complete") this.#forgetDrafts(event);
    }
    // Usage, files and datasets are in the record alone.
    this.#refreshTimer ||= setTimeout(() => {
      this.#refreshTimer = 0;
      if (isActive(this.run.status) && !this.signal.aborted) this.#refresh().catch(() => null);
    }, REFRESH_MS);
    this.dispatchEvent(new Event("change"));
  }

  /** A job's rows so far are out of date once it has gone on. @param {RunEvent} event */
  #forgetDrafts({ data }) {
    if (data.dataset) this.#drafts.add(data.dataset);
    for (const id of this.#drafts) this.#datasets.delete(id);
  }

  async #refresh() {
    const turn = ++this.#refreshes;
    const run = await get(this.route);
    if (turn !== this.#refreshes) return;
    if (run.status !== this.run.status) announce("runs");
    this.pausing &&= isActive(run.status);
    this.run = run;
    this.dispatchEvent(new Event("change"));
  }
}
