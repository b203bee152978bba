// What a tab must get back after a restart.

import { enteredValues } from "./entries.js";
import { pageScroller } from "./scrollers.js";

let lastStored = "";

/** Waits until the page starts to leave: it may have stored a login a moment before. */
export async function parting() {
  const { navigation } = /** @type {any} */ (window);
  await new Promise((resolve) => navigation?.addEventListener("navigate", resolve, { once: true }));
  return keepsakes();
}

/** The scroll position, what was entered, and the origin's storage unless it is as it was last time. */
export function keepsakes() {
  const box = pageScroller();
  const scroll = box ? [Math.round(box.scrollLeft), Math.round(box.scrollTop)] : [0, 0];
  const fields = enteredValues();
  try {
    const stored = {
      origin,
      local: Object.entries(localStorage),
      session: Object.entries(sessionStorage),
    };
    const before = lastStored;
    lastStored = JSON.stringify(stored);
    return { scroll, fields, stored: before === lastStored ? null : stored };
  } catch {
    return { scroll, fields, stored: null }; // An error page or a sandboxed document has no storage.
  }
}
