// Watching for words to show, and for what follows them to change.

import { patternOf } from "./selecting.js";
import { textOf } from "./text.js";

const FOLLOWING = 60;
/** A style or a shadow root can change what shows with no mutation in the document. */
const RECHECK_MS = 250;

/** The visible text after the words' first occurrences. @param {string} words */
function textsAfter(words) {
  const text = textOf(document.documentElement, Infinity);
  return [...text.matchAll(new RegExp(patternOf(words), "gi"))]
    .slice(0, 10)
    .map((found) => text.slice(found.index + found[0].length).slice(0, FOLLOWING));
}

/**
 * Returns the texts after the words once they differ from `known`, or at the limit.
 * @param {string} words @param {string[]} known @param {number} limit Milliseconds.
 */
export async function changeAfter(words, known, limit) {
  const deadline = performance.now() + limit;
  let wake = () => {};
  const observer = new MutationObserver(() => wake());
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  try {
    for (;;) {
      const started = performance.now();
      const texts = textsAfter(words);
      const now = performance.now();
      if (now >= deadline || JSON.stringify(texts) !== JSON.stringify(known)) return texts;
      const changed = new Promise((resolve) => {
        wake = () => resolve(null);
        setTimeout(wake, Math.min(RECHECK_MS, deadline - now));
      });
      // A large page that keeps changing is left most of the time for itself.
      const rested = new Promise((resolve) => setTimeout(resolve, 3 * (now - started)));
      await Promise.all([changed, rested]);
    }
  } finally {
    observer.disconnect();
  }
}
