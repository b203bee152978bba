// Shows the state of each figure of an answer, and makes it open its receipt.

import { toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { showFigure } from "../panel/receipt.js";

/**
 * @typedef {{value: string, formula: string, cells: {dataset: string, row: number | null, column: number}[],
 *   passages: {snapshot: string, start: number, end: number}[]}} FigureReceipt
 * @typedef {{text: string, state: string, reason: string, receipt: FigureReceipt | null}} Figure
 */

const STATES = ["confirmed", "flagged", "unchecked"];

/** @param {HTMLElement} answer @param {Figure[]} figures @param {import("./feed.js").Feed} feed */
export function showFigures(answer, figures, feed) {
  for (const place of answer.querySelectorAll("span[data-figure]")) {
    const figure = figures[Number(place.getAttribute("data-figure"))];
    const attributes = { class: "figure", "data-state": figure.state, title: figure.reason || t("whereFrom") };
    const open = () => showFigure(feed, figure).catch((error) => toast(error.message));
    const control = place.closest("a") ? h("span", attributes) : h("button", { ...attributes, type: "button", onclick: open });
    control.append(...place.childNodes);
    place.replaceWith(control);
  }
  const counts = STATES.map((state) => ({ state, n: figures.filter((figure) => figure.state === state).length }));
  const legend = counts.filter(({ n }) => n).map(({ state, n }) => h("span", { "data-state": state }, t(`figures.${state}`, { n })));
  if (legend.length) answer.append(h("p", "tally", ...legend));
}
