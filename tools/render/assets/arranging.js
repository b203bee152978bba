// Sorting and filtering all rows of a table. The table page and the web UI's Data tab both use it.

/** @typedef {string | number | null} Plain */
/** @typedef {{column: number, sign: number} | null} Order */

// Chinese collation is by pinyin, and leaves Latin letters in their usual order.
const collator = new Intl.Collator("zh", { numeric: true });

/** @param {string} text */
const folded = (text) => text.normalize("NFKC").toLowerCase();

/** Ascending, then descending, then the original order. @param {Order} order @param {number} column @returns {Order} */
export function nextOrder(order, column) {
  if (order?.column !== column) return { column, sign: 1 };
  return order.sign > 0 ? { column, sign: -1 } : null;
}

/** Rows and columns are positions. What it works out once, it keeps, so that typing stays smooth. */
export class Arranger {
  /** @type {string[][]} */
  #texts;
  #last = { key: "", rows: /** @type {number[]} */ ([]) };

  /** @param {number} count @param {string[]} types Of each column.
   * @param {(row: number, column: number) => Plain} valueAt @param {(row: number, column: number) => string} shownAt */
  constructor(count, types, valueAt, shownAt) {
    this.count = count;
    this.types = types;
    this.valueAt = valueAt;
    this.shownAt = shownAt;
    this.#texts = types.map(() => new Array(count));
  }

  /** @param {Order} order @param {string} query @param {string} within A column's position, or nothing. */
  arrange(order, query, within) {
    const terms = folded(query).replace(/([<>=])\s+/g, "$1").split(/\s+/);
    const tests = terms.filter(Boolean).map((term) => this.#matcher(term));
    const columns = within ? [Number(within)] : [...this.types.keys()];
    return this.#sorted(order).filter((row) => tests.every((test) => columns.some((column) => test(row, column))));
  }

  /** Empty cells go last in both directions. @param {Order} order */
  #sorted(order) {
    const key = JSON.stringify(order);
    if (key === this.#last.key) return this.#last.rows;
    const rows = Array.from({ length: this.count }, (_, row) => row);
    if (order) {
      const values = rows.map((row) => this.valueAt(row, order.column));
      rows.sort((first, second) => {
        const [a, b] = [values[first], values[second]];
        if (a === null || b === null) return Number(a === null) - Number(b === null);
        if (typeof a === "number" && typeof b === "number") return order.sign * (a - b);
        return order.sign * collator.compare(String(a), String(b));
      });
    }
    this.#last = { key, rows };
    return rows;
  }

  /** Words to find, or a comparison such as ">100". @param {string} term @returns {(row: number, column: number) => boolean} */
  #matcher(term) {
    const [, operator, bound] = /^([<>]=?|=)(-?[\d,]*\.?\d+|\d{4}-[\d-]+)$/.exec(term) ?? [];
    if (!operator) {
      return (row, column) => {
        this.#texts[column][row] ??= folded(`${this.shownAt(row, column)}\n${this.valueAt(row, column) ?? ""}`);
        return this.#texts[column][row].includes(term);
      };
    }
    const number = Number(bound.replaceAll(",", ""));
    const isDate = Number.isNaN(number);
    return (row, column) => {
      const value = this.valueAt(row, column);
      if (isDate ? this.types[column] !== "date" || !value : typeof value !== "number") return false;
      const order = isDate ? String(value).slice(0, bound.length).localeCompare(bound) : Number(value) - number;
      return operator.includes(order < 0 ? "<" : order > 0 ? ">" : "=");
    };
  }
}
