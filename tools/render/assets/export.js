import { element } from "./data.js";
import { zip } from "./zip.js";

/** @typedef {{csv: string[], xlsx: Record<string, string>}} Bundle The server's files for a whole table. */

/** These sheets have a header, and then a row for each row of the table. */
const ROW_SHEETS = ["xl/worksheets/sheet1.xml", "xl/worksheets/sheet3.xml"];

/** @param {Blob} blob @param {string} title @param {string} suffix */
export function download(blob, title, suffix) {
  const href = URL.createObjectURL(blob);
  const name = title.replace(/[<>:"/\\|?*\p{Cc}]+/gu, "_").slice(0, 80) || "data";
  element("a", { href, download: `${name}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {string} packed @returns {Promise<Bundle>} */
export function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {Bundle} bundle @param {number[]} wanted The positions of the rows, from 1, in their new order. */
export function csv(bundle, wanted) {
  // Without the byte order mark, Excel reads the file in the system's code page.
  return new Blob(["\ufeff", [0, ...wanted].map((n) => bundle.csv[n]).join("")], { type: "text/csv;charset=utf-8" });
}

/** @param {string} sheet @param {number[]} wanted */
function withRows(sheet, wanted) {
  const [before, body, after] = sheet.split(/<\/?sheetData>/);
  // A row of empty cells is left out, so rows are found by their numbers.
  const rows = new Map(body.split(/(?=<row )/).map((row) => [Number(row.split('"', 2)[1]) - 1, row]));
  const moved = [0, ...wanted].map((n, at) => rows.get(n)?.replace(/(<(?:row|c) r="[A-Z]*)\d+/g, (_, tag) => tag + (at + 1)));
  const start = before.replace(/(<dimension ref="A1:[A-Z]+)\d+/, (_, tag) => tag + moved.length);
  return `${start}<sheetData>${moved.join("")}</sheetData>${after}`;
}

/** @param {Bundle} bundle @param {number[]} wanted */
export function xlsx(bundle, wanted) {
  const parts = Object.entries(bundle.xlsx).map(([path, xml]) => [path, ROW_SHEETS.includes(path) ? withRows(xml, wanted) : xml]);
  return zip(Object.fromEntries(parts), "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet");
}
