import { Arranger, nextOrder } from "./arranging.js";
import { cells, data, element, link, one, say } from "./data.js";
import { csv, download, unpack, xlsx } from "./export.js";
import { hideReceipt } from "./receipts.js";

/** @typedef {number[]} Row The ids of its cells. */

/** Groups stand in the order of their first rows. @param {Row[]} rows @param {string} column */
function grouped(rows, column) {
  /** @type {Map<import("./data.js").Value, Row[]>} */
  const groups = new Map();
  for (const row of rows) {
    const key = column ? cells[row[Number(column)]].value : null;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(row);
  }
  return groups;
}

/** @param {number} id */
function cellNode(id) {
  const { column, value, shown, mark } = cells[id];
  const kind = `hw-${column.type}${shown.length > 14 ? " hw-long" : ""}`;
  const content = /^https?:\/\/\S+$/i.test(shown) ? link(String(value), shown) : shown;
  return element("td", { "data-cell": String(id), class: kind, ...(mark && { "data-mark": mark }) }, content);
}

/** @param {number} n */
function rowCount(n) {
  return say(n === 1 ? "one_row" : "rows", { n });
}

/** A table that sorts, filters and groups all of its rows, and draws one page of them. */
export class GridView {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.grid = data.grids[Number(root.dataset.grid)];
    const cellAt = (/** @type {number} */ row, /** @type {number} */ column) => cells[this.grid.rows[row][column]];
    const types = this.grid.columns.map((id) => data.columns[id].type);
    this.arranger = new Arranger(this.grid.rows.length, types, (...at) => cellAt(...at).value, (...at) => cellAt(...at).shown);
    /** @type {import("./arranging.js").Order} */
    this.order = null;
    this.rows = this.grid.rows;
    this.groups = grouped([], "");
    this.page = 0;
    this.listen();
    this.arrange();
  }

  /** @param {string} name */
  control(name) {
    return one(this.root, `[name=${name}]`);
  }

  listen() {
    for (const name of ["filter", "within", "group"]) {
      this.control(name).addEventListener("input", () => this.arrange());
    }
    this.root.querySelectorAll("thead th").forEach((head, column) => {
      head.addEventListener("click", () => this.sortBy(head, column));
    });
    this.control("page").addEventListener("change", () => this.turnTo(this.control("page").selectedIndex));
    this.control("previous").addEventListener("click", () => this.turnTo(this.page - 1));
    this.control("next").addEventListener("click", () => this.turnTo(this.page + 1));
    this.control("print").addEventListener("click", () => print());
    for (const [suffix, write] of Object.entries({ csv, xlsx })) {
      this.control(suffix).addEventListener("click", async () => {
        const positions = new Map(this.grid.rows.map((row, n) => [row, n + 1]));
        const wanted = this.rows.map((row) => positions.get(row) ?? 0);
        download(write(await unpack(this.root.dataset.files ?? ""), wanted), this.grid.title, suffix);
      });
    }
    addEventListener("beforeprint", () => this.draw(this.rows));
    addEventListener("afterprint", () => this.turnTo(this.page));
  }

  /** @param {Element} head @param {number} column */
  sortBy(head, column) {
    this.order = nextOrder(this.order, column);
    one(this.root, "[aria-sort]")?.removeAttribute("aria-sort");
    if (this.order) head.setAttribute("aria-sort", this.order.sign > 0 ? "ascending" : "descending");
    this.arrange();
  }

  arrange() {
    const kept = this.arranger.arrange(this.order, this.control("filter").value, this.control("within").value).map((n) => this.grid.rows[n]);
    this.groups = grouped(kept, this.control("group").value);
    this.rows = [...this.groups.values()].flat();
    const [n, total, size] = [kept.length, this.grid.rows.length, this.grid.pageRows];
    const count = n === total ? rowCount(n) : say(n ? "rows_of" : "no_rows", { n, total });
    one(this.root, "[role=status]").textContent = count;
    const pages = Array.from({ length: Math.ceil(n / size) }, (_, page) =>
      new Option(`${page * size + 1}–${Math.min(n, (page + 1) * size)}`));
    this.control("page").replaceChildren(...pages);
    one(this.root, "nav").hidden = pages.length < 2;
    this.turnTo(0);
  }

  /** @param {number} page */
  turnTo(page) {
    const size = this.grid.pageRows;
    this.page = page;
    this.control("page").selectedIndex = page;
    this.control("previous").disabled = page === 0;
    this.control("next").disabled = (page + 1) * size >= this.rows.length;
    this.draw(this.rows.slice(page * size, (page + 1) * size));
    one(this.root, ".hw-scroll").scrollTop = 0;
  }

  /** @param {Row[]} rows */
  draw(rows) {
    hideReceipt();
    const body = element("tbody", {});
    const column = this.control("group").value;
    for (const [key, members] of grouped(rows, column)) {
      if (column) {
        const label = key === null ? say("empty") : cells[members[0][Number(column)]].shown;
        const size = element("small", {}, rowCount(this.groups.get(key)?.length ?? 0));
        const head = element("th", { colspan: String(this.grid.columns.length) }, label, size);
        body.append(element("tr", { class: "hw-group" }, head));
      }
      for (const row of members) body.append(element("tr", {}, ...row.map(cellNode)));
    }
    body.querySelector("td")?.setAttribute("tabindex", "0");
    one(this.root, "tbody").replaceWith(body);
  }
}
