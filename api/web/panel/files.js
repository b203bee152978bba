// A run's files. A page is shown in a frame that has no origin, and so no way into the UI.

import { downloadUrl, fileUrl, get, path } from "../lib/api.js";
import { empty, reason } from "../lib/controls.js";
import { fill, h, icon, prose, redraw } from "../lib/dom.js";
import { t } from "../lib/words.js";

const SANDBOX = "allow-scripts allow-downloads allow-popups allow-popups-to-escape-sandbox allow-modals";
const LONGEST_TEXT = 200_000;

/** @param {import("../run/feed.js").Feed} feed @param {AbortSignal} signal @param {string} [chosen] */
export function filesTab(feed, signal, chosen) {
  const [top, view] = [h("div", "toolbar"), h("div", "preview")];
  const choice = h("select", { "aria-label": t("tab.files") });
  const links = h("span", "tools");
  const update = () => {
    const files = feed.run.artifacts;
    const file = files.find(({ id }) => id === chosen) ?? files.findLast((f) => f.mediaType === "text/html") ?? files.at(-1);
    top.hidden = !file;
    redraw(choice, files, () => files.map(({ id, name }) => h("option", { value: id }, name)));
    choice.value = file?.id ?? "";
    redraw(view, file?.id, () => [file ? preview(pageFor(file, files)) : empty("document", t("noFiles"))]);
    if (!file) return;
    redraw(links, file.id, () => [
      h("a", { class: "tool", href: fileUrl(file.id), target: "_blank", "aria-label": t("openInTab"), title: t("openInTab") }, icon("external")),
      h("a", { class: "tool", href: downloadUrl(file), "aria-label": t("download"), title: t("download") }, icon("download")),
    ]);
  };
  choice.addEventListener("change", () => {
    chosen = choice.value;
    update();
  });
  feed.watch(update, signal);
  return h("div", "tab", fill(top, choice, links), view);
}

/**
 * A browser cannot show slides or a Word file, so the page that was saved with one stands in for it.
 * @param {import("../lib/types.js").StoredFile} file @param {import("../lib/types.js").StoredFile[]} files
 */
function pageFor(file, files) {
  const kind = /\.(docx|pptx)$/.exec(file.name)?.[1];
  const pages = files.filter(({ title, mediaType }) => kind && title === file.title && mediaType === "text/html");
  return pages.findLast(({ name }) => /\.slides( \(\d+\))?\.html$/.test(name) === (kind === "pptx")) ?? file;
}

/** @param {import("../lib/types.js").StoredFile} file */
function preview(file) {
  const [src, title] = [fileUrl(file.id), file.title || file.name];
  if (file.mediaType === "text/html") return h("iframe", { sandbox: SANDBOX, src, title });
  if (file.mediaType.startsWith("image/")) return h("img", { src, alt: title });
  if (["text/markdown", "application/pdf"].includes(file.mediaType)) return rendered(file, title);
  if (!/^text\/|json$/.test(file.mediaType) || file.size > LONGEST_TEXT) return noPreview(file, t("noPreview"));
  const text = h("pre", { tabindex: 0 });
  fetch(src).then((response) => response.text()).catch(reason).then((content) => fill(text, content));
  return text;
}

/** The server renders these, since phones cannot show a PDF in a frame.
 * @param {import("../lib/types.js").StoredFile} file @param {string} title */
function rendered(file, title) {
  const paper = h("div", { class: "paper", tabindex: 0, role: "region", "aria-label": title });
  /** @param {{html: string | null, pages: [number, number][]}} preview */
  const draw = ({ html, pages }) => {
    const pictures = pages.map(([width, height], n) => {
      const size = { width: Math.round(width), height: Math.round(height) };
      return h("img", { ...size, loading: "lazy", src: path`api/v1/files/${file.id}/pages/${n + 1}`, alt: t("pageNumber", { page: n + 1 }) });
    });
    fill(paper, html !== null && prose({ html }), ...pictures, html === null && !pages.length && noPreview(file, t("noPreview")));
  };
  get(path`files/${file.id}/preview`).then(draw, (error) => fill(paper, noPreview(file, reason(error))));
  return paper;
}

/** @param {import("../lib/types.js").StoredFile} file @param {string} why */
function noPreview(file, why) {
  return empty("document", why, h("a", { class: "button", href: downloadUrl(file) }, t("download")));
}
