// A dataset as a table that searches and sorts all of its rows, and draws only those in view.

import { Arranger, nextOrder } from "../lib/arranging.js";
import { input } from "../lib/controls.js";
import { fill, h, set } from "../lib/dom.js";
import { named, shown, t } from "../lib/words.js";
import { caution } from "./receipt.js";

/** @typedef {import("../lib/types.js").Dataset} Dataset */
/** @typedef {{order: import("../lib/arranging.js").Order, query: string, within: string, top: number, left: number}} Place */

const ROW_PX = 34;
const SPARE_ROWS = 12;
// Browsers cut off anything much taller.
const TALLEST_PX = 12e6;
const SAMPLE_ROWS = 200;
const TYPING_MS = 120;
/** @type {Record<string, [number, number]>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-15, 0], PageDown: [15, 0], Home: [-Infinity, 0], End: [Infinity, 0] };

export class Grid {
  #search = input({ type: "search", "aria-label": t("searchRows"), placeholder: t("searchRowsHint") });
  #within = h("select", { "aria-label": t("searchWithin") });
  #count = h("small", { class: "muted", role: "status" });
  #head = h("tr", { "aria-rowindex": 1 });
  #body = h("tbody");
  #table = h("table", {}, h("thead", {}, this.#head), this.#body);
  #sheet = h("div", {}, this.#table);
  #scroller = h("div", { class: "grid", tabindex: 0, role: "region", "aria-label": t("tab.data") }, this.#sheet);
  /** The dataset's rows that pass the filter, in the order on show. @type {number[]} */
  #rows = [];
  /** The drawn rows, by their place in that order. @type {Map<number, HTMLTableRowElement>} */
  #drawn = new Map();
  /** @type {{dataset: Dataset, arranger: Arranger} | null} */
  #source = null;
  /** @type {Place} */
  #place;
  #key;
  #open;

  /** @param {string} key Under it, the search, order and scrolling are kept for as long as the window is open.
   * @param {(cell: import("../lib/types.js").Cell) => void} open @param {AbortSignal} signal */
  constructor(key, open, signal) {
    this.#key = `place/${key}`;
    this.#open = open;
    this.#place = { order: null, query: "", within: "", top: 0, left: 0, ...JSON.parse(sessionStorage.getItem(this.#key) ?? "{}") };
    this.#search.value = this.#place.query;
    this.element = h("div", "preview", h("div", "toolbar finder", this.#search, this.#within, this.#count), this.#scroller);
    let typing = 0;
    this.#search.addEventListener("input", () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.#change({ query: this.#search.value }), TYPING_MS);
    });
    this.#within.addEventListener("change", () => this.#change({ within: this.#within.value }));
    this.#scroller.addEventListener("scroll", () => {
      this.#keep({ top: this.#scroller.scrollTop, left: this.#scroller.scrollLeft });
      this.#draw();
    });
    this.#scroller.addEventListener("keydown", (event) => this.#move(event));
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.#arrange()));
    observer.observe(this.#scroller);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** Also for a dataset that has grown: the reader keeps their place. @param {Dataset} dataset */
  show(dataset) {
    const { columns, rows } = dataset;
    const valueAt = (/** @type {number} */ row, /** @type {number} */ column) => rows[row][column];
    const arranger = new Arranger(rows.length, columns.map(({ type }) => type), valueAt, (row, column) => textOf(dataset, row, column));
    this.#source = { dataset, arranger };
    const options = columns.map(({ name }, n) => h("option", { value: n, selected: String(n) === this.#place.within }, name));
    fill(this.#within, h("option", { value: "" }, t("allColumns")), ...options);
    fill(this.#head, ...columns.map((_, column) => this.#heading(dataset, column)));
    this.#place.within = this.#within.value;
    if ((this.#place.order?.column ?? 0) >= columns.length) this.#place.order = null;
    this.#arrange();
  }

  /** Shows only the rows that hold the text in that column. @param {number} column @param {string} query */
  filter(column, query) {
    [this.#search.value, this.#within.value] = [query, query && String(column)];
    this.#change({ query, within: this.#within.value });
  }

  /** @param {Dataset} dataset @param {number} column */
  #heading(dataset, column) {
    const { name, type, unit } = dataset.columns[column];
    const onclick = () => this.#change({ order: nextOrder(this.#place.order, column) });
    const label = h("button", { type: "button", onclick }, name, unit && h("small", {}, ` ${unit}`));
    const heading = h("th", { class: type === "number" && "numeric", scope: "col" }, label);
    // The width is fixed, or the columns would shift as rows come into view.
    const step = Math.ceil(dataset.rows.length / SAMPLE_ROWS);
    const sample = Array.from({ length: Math.min(dataset.rows.length, SAMPLE_ROWS) }, (_, n) => dataset.rows[Math.min(n * step, dataset.rows.length - 1)][column]);
    const widths = [`${name} ${unit ?? ""} ↑`, ...sample.map(shown)].map((text) => text.length + (text.match(/[^\p{ASCII}]/gu)?.length ?? 0));
    heading.style.width = `${Math.min(Math.max(...widths), 40) + 5}ch`;
    return heading;
  }

  /** @param {Partial<Place>} change */
  #keep(change) {
    sessionStorage.setItem(this.#key, JSON.stringify(Object.assign(this.#place, change)));
  }

  /** @param {Partial<Place>} change */
  #change(change) {
    this.#keep({ ...change, top: 0 });
    this.#arrange();
  }

  #arrange() {
    if (!this.#source) return;
    const { order, query, within, top, left } = this.#place;
    this.#rows = this.#source.arranger.arrange(order, query, within);
    const [count, total] = [this.#rows.length, this.#source.arranger.count];
    this.#count.textContent = count === total ? t("rows", { count }) : t("rowsOf", { count, total });
    for (const heading of this.#head.cells) {
      set(heading, { "aria-sort": order?.column === heading.cellIndex && (order.sign > 0 ? "ascending" : "descending") });
    }
    set(this.#table, { "aria-rowcount": count + 1 });
    this.#sheet.style.height = `${Math.min((count + 1) * ROW_PX, TALLEST_PX)}px`;
    this.#scroller.scrollTo(left, top);
    const focused = this.#focused();
    this.#drawn.clear();
    fill(this.#body);
    this.#draw();
    if (focused) this.#button(...focused)?.focus({ preventScroll: true });
  }

  /** How many pixels of rows one pixel of scrolling stands for. It is 1 unless there are very many. */
  get #scale() {
    const view = this.#scroller.clientHeight;
    return Math.max(1, ((this.#rows.length + 1) * ROW_PX - view) / (TALLEST_PX - view));
  }

  #draw() {
    const { scrollTop, clientHeight } = this.#scroller;
    const offset = scrollTop * this.#scale;
    const first = Math.max(0, Math.floor(offset / ROW_PX) - SPARE_ROWS);
    const end = Math.min(this.#rows.length, Math.ceil((offset + clientHeight) / ROW_PX) + SPARE_ROWS);
    for (const [place, line] of this.#drawn) {
      if (place >= first && place < end) continue;
      if (line.contains(document.activeElement)) this.#scroller.focus({ preventScroll: true });
      line.remove();
      this.#drawn.delete(place);
    }
    for (let place = end - 1; place >= first; place--) {
      if (!this.#drawn.has(place)) this.#drawn.set(place, this.#body.insertBefore(this.#line(place), this.#drawn.get(place + 1) ?? null));
    }
    this.#sheet.style.paddingTop = `${Math.max(0, scrollTop - offset + first * ROW_PX)}px`;
  }

  /** @param {number} place */
  #line(place) {
    const [{ dataset }, row] = [/** @type {{dataset: Dataset}} */ (this.#source), this.#rows[place]];
    const cells = dataset.columns.map(({ type }, column) => {
      const at = { dataset, row, column };
      const kind = `${type === "number" ? "numeric" : ""} ${caution(at) === "unverified" ? "doubtful" : ""}`;
      const text = textOf(dataset, row, column) || "—";
      const content = column === statusColumn(dataset) ? h("span", `badge row-${dataset.rows[row][column]}`, text) : text;
      // The table is one stop for Tab, and arrow keys move within it.
      return h("td", kind, h("button", { type: "button", tabindex: -1, onclick: () => this.#open(at) }, content));
    });
    return h("tr", { "aria-rowindex": place + 2 }, ...cells);
  }

  /** @param {number} place @param {number} column */
  #button(place, column) {
    return this.#drawn.get(place)?.cells[column]?.querySelector("button");
  }

  /** @returns {[number, number] | null} */
  #focused() {
    const cell = this.#body.contains(document.activeElement) && document.activeElement?.closest("td");
    return cell ? [Number(cell.parentElement?.getAttribute("aria-rowindex")) - 2, cell.cellIndex] : null;
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const move = MOVES[event.key];
    if (!move || !this.#rows.length) return;
    event.preventDefault();
    const scroller = this.#scroller;
    const top = Math.ceil((scroller.scrollTop * this.#scale) / ROW_PX);
    const [row, column] = this.#focused() ?? [top - Math.sign(move[0]), -move[1]];
    const place = Math.max(0, Math.min(row + move[0], this.#rows.length - 1));
    const [least, most] = [(place + 2) * ROW_PX - scroller.clientHeight, place * ROW_PX].map((px) => px / this.#scale);
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), most);
    this.#draw();
    (this.#button(place, column + move[1]) ?? this.#button(place, column))?.focus();
  }
}

/** The position of the column that says how each row of a job went, or -1. @param {Pick<Dataset, "columns">} dataset */
export function statusColumn({ columns }) {
  return columns.at(-2)?.name === "Status" && columns.at(-1)?.name === "Note" ? columns.length - 2 : -1;
}

/** @param {Dataset} dataset @param {number} row @param {number} column */
function textOf(dataset, row, column) {
  const text = shown(dataset.rows[row][column]);
  return column === statusColumn(dataset) ? named("row", text) : text;
}
