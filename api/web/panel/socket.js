// The line to a run's browser. It is open, and frames are made, only while someone looks.

import { retryDelay } from "../lib/api.js";
import { toast } from "../lib/controls.js";
import { language } from "../lib/words.js";

/** @typedef {{live: boolean, control: boolean, task: string | null, tasks: string[], url: string,
 *   tabs: {number: number, title: string, current: boolean}[], dialog: {kind: string, message: string} | null}} State */

/** @type {State} */
const CLOSED = { live: false, control: false, task: null, tasks: [], url: "", tabs: [], dialog: null };

export class BrowserLine {
  state = CLOSED;
  /** An object URL of the latest frame. */
  frame = "";
  /** Whether the server has said how things stand. */
  ready = false;
  /** @type {WebSocket | null} */
  #socket = null;
  #wanted = false;
  #failures = 0;
  /** The timer that runs between a closed socket and the next. */
  #resting = 0;
  /** @type {(() => void)[]} */
  #waiting = [];

  /** @param {string} route @param {AbortSignal} signal @param {(refused?: boolean) => void} changed */
  constructor(route, signal, changed) {
    this.address = new URL(`api/v1/${route}/browser?uiLanguage=${language}`, location.href).href.replace(/^http/, "ws");
    this.signal = signal;
    this.changed = changed;
    // Someone in control may look away, for a code sent to them, and must find the page as it was.
    document.addEventListener("visibilitychange", () => this.want(this.#wanted), { signal });
    signal.addEventListener("abort", () => {
      this.want(false);
      URL.revokeObjectURL(this.frame);
    });
  }

  /** @param {boolean} wanted */
  want(wanted) {
    this.#wanted = wanted;
    const needed = wanted && !this.signal.aborted && (!document.hidden || this.state.control);
    if (!needed) this.#socket?.close();
    else if (!this.#socket && !this.#resting) this.#connect();
  }

  /** @param {object} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  /** Resolves once the server has saved the browser and let go of the run. */
  release() {
    this.send({ type: "release" });
    return new Promise((resolve) => (this.state.control ? this.#waiting.push(() => resolve(null)) : resolve(null)));
  }

  #connect() {
    this.#socket = new WebSocket(this.address);
    this.#socket.addEventListener("message", ({ data }) => {
      if (data instanceof Blob) {
        URL.revokeObjectURL(this.frame);
        this.frame = URL.createObjectURL(new Blob([data], { type: "image/jpeg" }));
        return this.changed();
      }
      const message = JSON.parse(data);
      if (message.type === "state") return this.#become(message);
      toast(message.detail);
      this.changed(true);
    });
    this.#socket.addEventListener("close", () => {
      this.#socket = null;
      this.#failures = this.ready ? 0 : this.#failures + 1;
      this.#resting = setTimeout(() => {
        this.#resting = 0;
        this.want(this.#wanted);
      }, retryDelay(this.#failures));
      this.#become(CLOSED);
    });
  }

  /** @param {State} state */
  #become(state) {
    this.state = state;
    this.ready = state !== CLOSED;
    if (!state.control) for (const resolve of this.#waiting.splice(0)) resolve();
    if (!this.signal.aborted) this.changed();
  }
}
