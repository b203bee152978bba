import { startChart } from "./chart.js";
import { localTime } from "./data.js";
import { GridView } from "./grid.js";
import { startReceipts } from "./receipts.js";

/** @param {string} selector @returns {HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));

document.documentElement.dataset.live = "";
startReceipts();
for (const time of all(".hw-header time, .hw-footer time")) {
  time.textContent = localTime(time.getAttribute("datetime") ?? "");
}
for (const root of all("[data-grid]")) new GridView(root);
addEventListener("beforeprint", () => {
  for (const details of all("details")) details.setAttribute("open", "");
});
for (const root of all("[data-chart]")) startChart(root);
document.documentElement.dataset.ready = "";
