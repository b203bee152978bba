// The visible content of a document as plain HTML, without scripts, styles or hidden text.

import { childrenOf } from "../../page/dom.js";
import { isCodeEditor } from "../../page/editors.js";
import { switchIn } from "../../page/states.js";
import { areStacked, BREAK } from "../../page/text.js";
import {
  controlText,
  isIcon,
  isInline,
  isStruck,
  linkOf,
  shownStyle,
  showsText,
} from "../../page/visible.js";
import { isScrambled, markScrambled } from "./fonts.js";
import { isSpaced, raisedText } from "./values.js";

const KEPT =
  /^(h[1-6]|p|[uod]l|li|d[td]|table|caption|t(head|body|foot|r|d|h)|pre|code|blockquote|main|article|section|nav|aside|header|footer|figure|figcaption)$/;
/** @type {Record<string, string>} */
const ROLES = { navigation: "nav", main: "main", contentinfo: "footer", complementary: "aside" };

/** @typedef {{holder: Element, file: string, editor?: boolean}} Framed A frame, a file or a code editor. */

/**
 * The address of what an <embed> or <object> shows, unless it says that this is no PDF.
 * @param {Element} element
 */
function embeddedFile(element) {
  if (!(element instanceof HTMLEmbedElement || element instanceof HTMLObjectElement)) return "";
  const address = element instanceof HTMLEmbedElement ? element.src : element.data;
  return element.type.includes("pdf") || (!element.type && !/\.(svg|png|html?)\b/.test(address))
    ? address
    : "";
}

/** @param {string} text */
function escaped(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * The document's HTML, in parts. Between each two stands one of `frames`.
 * @returns {{parts: string[], frames: Framed[], scrambled: boolean}}
 */
export function visibleContent() {
  const parts = [""];
  /** @type {Framed[]} */
  const frames = [];
  let scrambled = false;
  let lastText = "";
  const write = (/** @type {string} */ html) => {
    parts[parts.length - 1] += html;
  };

  /** @param {Element} element */
  const visit = (element) => {
    const style = shownStyle(element);
    if (!style || isIcon(element, style)) return;
    const shown = style.visibility === "visible";
    const control = (element.role === "switch" && switchIn(element)) || controlText(element, style);
    const raised = shown ? raisedText(element, style, lastText) : null;
    if (element.localName === "br" || !isInline(style)) lastText += BREAK;
    if (element.matches("td, th, tr")) lastText = "";
    if (element.matches("iframe, frame, embed, object")) {
      if (shown && element.clientWidth > 1 && element.clientHeight > 1) {
        frames.push({ holder: element, file: embeddedFile(element) });
        parts.push("");
      }
    } else if (isCodeEditor(element)) {
      frames.push({ holder: element, file: "", editor: true });
      parts.push("");
    } else if (control !== null && element.localName === "textarea")
      write(`<pre>${escaped(control)}</pre>`);
    else if (control !== null) write(` ${escaped(control)} `);
    else if (element instanceof HTMLImageElement) {
      const source = /^https?:/.test(element.src) ? ` src="${escaped(element.src)}"` : "";
      if (shown && element.alt) write(`<img alt="${escaped(element.alt)}"${source}>`);
    } else if (element.localName === "br") write("<br>");
    else if (raised !== null) write(escaped(raised));
    else if (!element.matches("video, audio, canvas")) {
      const [open, close] = tagsOf(element, style);
      write(open);
      for (const node of childrenOf(element)) {
        if (node instanceof Element) visit(node);
        else if (node instanceof Text && (!node.data.trim() || showsText(style))) {
          const text = markScrambled(node.data, style);
          scrambled ||= isScrambled(text);
          // Text is made of this HTML later, and there a cell's lines are joined by spaces.
          if (areStacked(lastText, text) && element.closest("td")) write(";");
          lastText = (lastText + text).slice(-20);
          write(escaped(text.replace(/\p{Co}/gu, "□")));
        }
      }
      write(close);
    }
  };

  if (document.body ?? document.documentElement) visit(document.body ?? document.documentElement);
  return { parts, frames, scrambled };
}

/**
 * The tags that keep an element's meaning, and keep its text apart from its neighbours'.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function tagsOf(element, style) {
  const link = linkOf(element);
  const kept = KEPT.test(element.localName) ? element.localName : "";
  const block = !isInline(style) && !style.display.startsWith("inline");
  const tag = ROLES[element.getAttribute("role") ?? ""] ?? (kept || (block ? "div" : ""));
  const spans = ["rowspan", "colspan"]
    .filter((name) => element instanceof HTMLTableCellElement && element.hasAttribute(name))
    .map((name) => ` ${name}="${Number.parseInt(element.getAttribute(name) ?? "", 10) || 1}"`);
  const gap = !block && (!isInline(style) || isSpaced(style)) ? " " : "";
  const struck = isStruck(element, style);
  return [
    `${gap}${tag && `<${tag}${spans.join("")}>`}${link && `<a href="${escaped(link)}">`}${struck ? " <del>" : ""}`,
    `${struck ? "</del> " : ""}${link && "</a>"}${tag && `</${tag}>`}${gap}`,
  ];
}
