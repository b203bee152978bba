import { data, one, say } from "./data.js";
import { download } from "./export.js";
import { hideReceipt, isPinned, showReceipt } from "./receipts.js";

/** Without a font for them, all characters are drawn as the same box. */
function hasChineseFont() {
  const [first, second] = ["中", "文"].map((character) => {
    const canvas = document.createElement("canvas");
    canvas.getContext("2d")?.fillText(character, 0, 20);
    return canvas.toDataURL();
  });
  return first !== second;
}

/** @param {HTMLElement} root @param {import("./data.js").Chart} chart */
function offerExports(root, chart) {
  const type = "image/svg+xml;charset=utf-8";
  one(root, "[name=svg]").addEventListener("click", () => {
    download(new Blob([chart.picture], { type }), chart.title, "svg");
  });
  one(root, "[name=png]").addEventListener("click", async () => {
    if (/\p{Script=Han}/u.test(chart.picture) && !hasChineseFont()) {
      one(root, "[role=status]").textContent = say("no_font");
    }
    const image = new Image();
    image.src = `data:${type},${encodeURIComponent(chart.picture)}`;
    await image.decode();
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [image.width * 2, image.height * 2];
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => blob && download(blob, chart.title, "png"));
  });
}

/** The page holds the widest drawing, and a narrow place gets one that was laid out for it. @param {HTMLElement} root */
export function startChart(root) {
  const chart = data.charts[Number(root.dataset.chart)];
  const canvas = one(root, ".hw-canvas");
  const widest = canvas.innerHTML;
  let shown = widest;
  const fit = () => {
    const svg = chart.narrower.find(([width]) => canvas.clientWidth < width * 1.3)?.[1] ?? widest;
    if (svg !== shown && canvas.clientWidth) canvas.innerHTML = shown = svg;
  };
  for (const type of ["pointerover", "click"]) {
    canvas.addEventListener(type, (/** @type {Event} */ event) => {
      const mark = /** @type {SVGElement} */ (event.target);
      const heading = mark.getAttribute("aria-label")?.replace(/: [^:]*$/, "") ?? "";
      if (mark.dataset.point) showReceipt(mark, mark.dataset.point.split(" ").map(Number), heading, type === "click");
    });
  }
  canvas.addEventListener("pointerout", () => isPinned() || hideReceipt());
  offerExports(root, chart);
  fit();
  addEventListener("resize", fit);
}
