// The conversation's datasets. Every cell opens its receipt.

import { get, isActive, path } from "../lib/api.js";
import { button, empty, notice, reason } from "../lib/controls.js";
import { fill, h, icon, redraw } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { retryButton, rowsProgress } from "../run/rows.js";
import { Grid, statusColumn } from "./grid.js";
import { showReceipts } from "./receipt.js";

/** @typedef {import("../run/feed.js").Feed} Feed */
/** @typedef {import("../lib/types.js").Dataset} Dataset */
/** @typedef {import("../lib/types.js").DatasetSummary} DatasetSummary */

const SMALL = 200;
const FORMATS = { xlsx: "Excel", csv: "CSV" };

/** @param {Feed} feed @param {AbortSignal} signal @param {string} [id] */
export function dataTab(feed, signal, id) {
  return new DatasetsView(feed, signal, id).element;
}

class DatasetsView {
  #choice = h("select", { "aria-label": t("tab.data") });
  #links = h("span", "tools");
  #top = h("div", "toolbar", this.#choice, h("small", "muted", t("clickACell")), this.#links);
  #job = h("div", "job");
  #statuses = h("div", "pages");
  #notes = h("div");
  #view = h("div", "preview");
  /** Those of the conversation's other runs too. @type {DatasetSummary[] | null} */
  #all = null;
  /** @type {{id: string, grid: Grid} | null} */
  #showing = null;
  #loaded = "";

  /** @param {Feed} feed @param {AbortSignal} signal @param {string} [id] */
  constructor(feed, signal, id) {
    this.feed = feed;
    this.signal = signal;
    this.key = `dataset/${feed.run.id}`;
    this.element = h("div", "tab", this.#top, h("div", "above", this.#job, this.#notes, this.#statuses), this.#view);
    if (id) sessionStorage.setItem(this.key, id);
    this.#choice.addEventListener("change", () => {
      sessionStorage.setItem(this.key, this.#choice.value);
      this.#update();
    });
    get(`${feed.route}/datasets`).catch(() => []).then((all) => {
      this.#all = all;
      if (!signal.aborted) this.#update();
    });
    feed.watch(() => this.#update(), signal);
  }

  #update() {
    const { run, events } = this.feed;
    const datasets = [...(this.#all ?? []).filter(({ id }) => run.datasets.every((own) => own.id !== id)), ...run.datasets];
    const chosen = datasets.find(({ id }) => id === sessionStorage.getItem(this.key));
    const current = chosen ?? (this.#all && datasets.at(-1));
    this.#top.hidden = !current;
    redraw(this.#choice, datasets, () =>
      datasets.map(({ id, title, rowCount }) => h("option", { value: id }, `${title || t("untitled")} · ${t("rows", { count: rowCount })}`)),
    );
    const progress = events.findLast((event) => event.subType === "rows_progress");
    const isJobs = progress && current && run.datasets.includes(current) && statusColumn(current) >= 0;
    redraw(this.#job, isJobs && [progress.seq, run.status], () =>
      isJobs ? [...rowsProgress(progress), ["completed", "incomplete"].includes(run.status) && retryButton(this.feed)] : [],
    );
    if (!current) return redraw(this.#view, Boolean(this.#all), () => [empty("table", t(this.#all ? "noData" : "loading"))]);
    this.#choice.value = current.id;
    redraw(this.#links, current.id, () => Object.entries(FORMATS).map(([format, name]) => this.#download(current.id, format, name)));
    // A job's rows grow while it runs. A long table is loaded again only once it has grown by a tenth.
    const growth = current.rowCount < SMALL ? current.rowCount : Math.round(Math.log(current.rowCount) / Math.log(1.1)) + SMALL;
    const version = JSON.stringify([current.id, growth, isJobs && isActive(run.status)]);
    if (version !== this.#loaded) this.#load(current.id, version);
  }

  /** @param {string} id @param {string} format @param {string} name */
  #download(id, format, name) {
    const href = `api/v1/${this.feed.route}${path`/datasets/${id}/export?format=${format}`}`;
    return h("a", { class: "button quiet", href, title: t("downloadAll", { format: name }) }, icon("download"), name);
  }

  /** @param {string} id @param {string} version */
  async #load(id, version) {
    this.#loaded = version;
    if (this.#showing?.id !== id) {
      this.#showing = null;
      for (const part of [this.#notes, this.#statuses]) redraw(part, null, () => []);
      fill(this.#view, empty("table", t("loading")));
    }
    try {
      const dataset = await this.feed.dataset(id);
      if (version === this.#loaded && !this.signal.aborted) this.#show(id, dataset);
    } catch (error) {
      if (version !== this.#loaded) return;
      this.#showing = null;
      fill(this.#view, empty("warning", reason(error), button(t("retry"), () => this.#load(id, version))));
    }
  }

  /** @param {string} id @param {Dataset} dataset */
  #show(id, dataset) {
    if (!this.#showing) {
      const grid = new Grid(`${this.feed.run.sessionId}/${id}`, (cell) => showReceipts(this.feed, [cell]), this.signal);
      this.#showing = { id, grid };
      fill(this.#view, grid.element);
    }
    const { grid } = this.#showing;
    grid.show(dataset);
    const { notes, complete } = dataset;
    redraw(this.#notes, notes, () => [notes.length > 0 && notice(complete ? "info" : "warn", notes.join(" "))]);
    const column = statusColumn(dataset);
    const counts = ["done", "failed", "unknown", "skipped"].map((status) => ({
      status,
      count: column < 0 ? 0 : dataset.rows.filter((row) => row[column] === status).length,
    })).filter(({ count }) => count);
    /** @param {string} label @param {string} status */
    const only = (label, status) => h("button", { type: "button", onclick: () => grid.filter(column, status) }, label);
    redraw(this.#statuses, counts, () =>
      counts.length ? [only(t("allRows"), ""), ...counts.map(({ status, count }) => only(`${t(`row.${status}`)} ${count}`, t(`row.${status}`)))] : [],
    );
  }
}
