// Selecting text, as dragging over it would.

import { isPassword } from "./controls.js";
import { nearest, parentOf, Refusal } from "./dom.js";
import { isEditor } from "./names.js";
import { begin } from "./settle.js";
import { textNodes } from "./text.js";

/** A pattern for the words, however they are spaced. @param {string} words */
export function patternOf(words) {
  const letters = [...words.replace(/\s+/g, "")];
  return letters.map((c) => c.replace(/[\\^$.*+?()[\]{}|]/, "\\$&")).join("\\s*");
}

/**
 * Where the words begin and end in a text.
 * @param {string} text @param {string} words
 */
function spanOf(text, words) {
  const pattern = patternOf(words);
  const found =
    new RegExp(`(?<![A-Za-z\\d])${pattern}(?![A-Za-z\\d])`).exec(text) ??
    new RegExp(pattern).exec(text);
  return found && [found.index, found.index + found[0].length];
}

/** Whether the words were found. @param {Element | null} within @param {string} words */
export function selectText(within, words) {
  begin();
  if (within instanceof HTMLInputElement || within instanceof HTMLTextAreaElement) {
    if (isPassword(within) || within.selectionStart === null)
      throw new Refusal("its text cannot be selected");
    const span = spanOf(within.value, words);
    if (!span) return false;
    within.focus();
    within.setSelectionRange(span[0], span[1]);
    return true;
  }
  const nodes = [...textNodes(within ?? document.documentElement)];
  const span = spanOf(nodes.map((node) => node.data).join("\n"), words);
  if (!span) return false;
  const [start, end] = span.map((position) => {
    let [n, offset] = [0, position];
    while (offset > nodes[n].length) offset -= nodes[n++].length + 1;
    return { node: nodes[n], offset };
  });
  const editor = nearest(parentOf(start.node), isEditor);
  if (editor instanceof HTMLElement) editor.focus();
  parentOf(start.node)?.scrollIntoView({ block: "nearest", behavior: "instant" });
  getSelection()?.setBaseAndExtent(start.node, start.offset, end.node, end.offset);
  return true;
}
