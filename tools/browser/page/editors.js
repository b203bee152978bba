// Code editors, which draw only the lines in view and keep the text to themselves.

import { focused, holds, nextFrame } from "./dom.js";

const EDITORS = ".CodeMirror,.cm-editor,.monaco-editor[role=code],.ace_editor";
const CODE_LINES = ".CodeMirror-line,.cm-line,.view-line,.ace_line";

/** @param {Element} element */
export function isCodeEditor(element) {
  return element.matches(EDITORS);
}

/** The editor that an element is, or is part of. @param {Element} element */
export function editorAround(element) {
  return element.closest(EDITORS);
}

/** The lines that an editor draws within a box, from the top. @param {Element} editor @param {import("./dom.js").Box} clip */
export function codeLines(editor, clip) {
  const box = editor.getBoundingClientRect();
  return [...editor.querySelectorAll(CODE_LINES)]
    .map((line) => ({ line, rect: line.getBoundingClientRect() }))
    .filter(({ rect }) =>
      [box, clip].every((each) => rect.bottom > each.top && rect.top < each.bottom),
    )
    .sort((a, b) => a.rect.top - b.rect.top)
    .map(({ line, rect }) => ({ text: line.textContent.replaceAll("\u00a0", " "), top: rect.top }));
}

/** Whether keys now go to the editor. @param {Element} editor */
export function focusEditor(editor) {
  const inputs = editor.querySelectorAll("[role=textbox],textarea,[contenteditable=true]");
  for (const input of [editor, ...inputs]) {
    if (holds(editor, focused())) break;
    if (input instanceof HTMLElement) input.focus({ preventScroll: true });
  }
  return holds(editor, focused());
}

/** Sends a clipboard event that leaves the real clipboard alone. @param {string} type @param {DataTransfer} clipboardData */
function sendClipboard(type, clipboardData) {
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !focused()?.dispatchEvent(new ClipboardEvent(type, options));
}

/** Whether the focused editor took the text. Typing it would add indentation and brackets. @param {string} text */
export async function pasteCode(text) {
  await nextFrame();
  const data = new DataTransfer();
  data.setData("text/plain", text);
  return sendClipboard("paste", data);
}

/** The selection in the focused editor, or null if it does not give it. */
export async function copyCode() {
  await nextFrame();
  const data = new DataTransfer();
  sendClipboard("copy", data);
  if (data.types.includes("text/plain")) return data.getData("text/plain");
  // Some editors put the selection into their hidden field, for the browser to copy.
  const field = focused();
  return field instanceof HTMLTextAreaElement
    ? field.value.slice(field.selectionStart, field.selectionEnd)
    : null;
}
