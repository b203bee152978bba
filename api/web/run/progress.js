// What a run's events add up to: time worked, screenshots, and the nodes that have run.

/** @typedef {import("../lib/types.js").RunEvent} RunEvent */

export class Progress {
  /** The steps that have a screenshot. @type {RunEvent[]} */
  shots = [];
  /** The agent of each sub-task that is under way. @type {Map<string, string>} */
  branches = new Map();
  /** The node that the newest event came from. */
  node = "";
  /** The sub-task that last took a step in a page. @type {string | null} */
  browsing = null;
  usesBrowser = false;
  visited = new Set(["__start__"]);
  #worked = 0;
  #since = 0;
  #last = 0;

  /** Waiting for a person, or for a server that was down, does not count. @param {boolean} active */
  elapsed(active) {
    return this.#worked + (this.#since && (active ? Date.now() : this.#last) - this.#since);
  }

  /** @param {RunEvent} event */
  add(event) {
    this.#time(event);
    this.#move(event);
    if (event.subType !== "execution_process") return;
    if (event.data.screenshot) this.shots.push(event);
    if (event.data.url) this.browsing = event.data.task;
    this.usesBrowser ||= Boolean(event.data.url);
  }

  /** @param {RunEvent} event */
  #time({ type, subType, timestamp, data }) {
    if (type === "complete") {
      const end = data.status === "interrupted" ? this.#last : timestamp;
      this.#worked += this.#since && end - this.#since;
      this.#since = 0;
    } else if (subType !== "user_message") {
      this.#since ||= timestamp;
      this.#last = timestamp;
    }
  }

  /** @param {RunEvent} event */
  #move({ subType, data }) {
    this.node = data.node ?? "";
    this.visited.add(this.node);
    if (subType === "summary_overview") this.visited.add("__end__");
    if (subType === "execution_quality") this.branches.delete(data.task);
    if (subType !== "execution_target") return;
    this.branches.set(data.task, data.agent);
    this.visited.add(data.agent);
    this.usesBrowser ||= data.agent === "browser";
  }
}
