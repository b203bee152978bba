/**
 * @typedef {string | number | null} Value
 * @typedef {{name: string, type: string, unit: string | null, note: string | null, heading: string}} Column
 * @typedef {{column: Column, value: Value, shown: string, source: Source, original: string, mark: string}} Cell
 * @typedef {{number: number, kind: string, title: string, location: string, link: string,
 *   time: string, inputs: {title: string, cites: number[]}[]}} Source
 * @typedef {{title: string, columns: number[], rows: number[][], group: number | null, pageRows: number}} Grid
 * @typedef {{title: string, narrower: [number, string][], picture: string}} Chart
 */

/**
 * @type {{words: Record<string, string>, columns: Column[], sources: Source[], grids: Grid[],
 *   charts: Chart[], cells: [number, Value, string, number, string, string][]}}
 */
export const data = JSON.parse(
  document.querySelector("body > script#hw-data")?.textContent ?? "",
);

/** @type {Cell[]} */
export const cells = data.cells.map(([column, value, shown, source, original, mark]) => ({
  column: data.columns[column],
  value,
  shown,
  source: data.sources[source - 1],
  original,
  mark,
}));

/** @param {string} key @param {Record<string, number>} [counts] */
export function say(key, counts = {}) {
  return data.words[key].replace(/\{(\w+)\}/g, (_, name) => counts[name].toLocaleString("en"));
}

/**
 * Children that are strings become text, never markup.
 * @param {string} tag @param {Record<string, string>} attributes @param {...(Node | string)} children
 */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @param {string} href @param {string} text */
export function link(href, text) {
  return element("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);
}

/** @param {ParentNode} root @param {string} selector @returns {any} */
export function one(root, selector) {
  return root.querySelector(selector);
}

/** The time in the reader's zone, which it names. @param {string} iso */
export function localTime(iso) {
  const time = new Date(iso);
  const offset = -time.getTimezoneOffset();
  const clock = new Date(time.getTime() + offset * 60000).toISOString().slice(0, 16);
  const minutes = Math.abs(offset) % 60;
  const zone = `${offset < 0 ? "-" : "+"}${Math.floor(Math.abs(offset) / 60)}${minutes ? `:${minutes}` : ""}`;
  return `${clock.replace("T", " ")} UTC${offset ? zone : ""}`;
}
