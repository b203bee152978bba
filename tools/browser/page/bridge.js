// The way in for every call from Python.

import { ask, connect, Refusal } from "./dom.js";
import { elementOf, idOf, subjectOf } from "./registry.js";
import { parsed } from "./settle.js";

/** @param {string} channel @param {number} patience How long to wait for the HTML, in milliseconds. */
export async function start(channel, patience) {
  connect(channel);
  if (patience) await parsed(patience);
  return location.href;
}

/** How the document came to be, once it is parsed. @param {number} patience */
export async function arrival(patience) {
  await parsed(patience);
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  return { url: entry?.name ?? "", status: entry?.responseStatus || 200 };
}

/** @param {string} _key @param {unknown} value */
function portable(_key, value) {
  if (value instanceof Element) return { element: idOf(value) };
  // Half of a surrogate pair cannot be encoded, and a cut may leave one.
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "") : value;
}

/**
 * Arguments and results travel as one string each, which is much faster than as structures.
 * @param {Function & {takesFeeds?: boolean}} work @param {number | null} id @param {string} args
 */
export async function invoke(work, id, args) {
  try {
    ask("roots");
    const element = id ? [work.takesFeeds ? subjectOf(id) : elementOf(id)] : [];
    return JSON.stringify(
      { value: await work.call(element[0], ...element, ...JSON.parse(args)) },
      portable,
    );
  } catch (error) {
    if (error instanceof Refusal) return JSON.stringify({ refusal: error.message });
    throw error;
  }
}
