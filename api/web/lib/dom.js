// Building elements. Strings only ever become text; `prose` alone takes HTML, from the server.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * `on…` attributes are listeners. One that is false, null or undefined is left out.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {string | Record<string, any>} attributes or just the class
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  set(element, typeof attributes === "string" ? { class: attributes || null } : attributes);
  return fill(element, ...children);
}

/** @param {string} tag @param {Record<string, any>} attributes @param {...Child} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  set(element, attributes);
  return fill(element, ...children);
}

/** @param {Element} element @param {Record<string, any>} attributes */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) element.removeAttribute(name);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
}

/** @template {Element} E @param {E} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/** Fills only when `state` has changed, so that focus and typed text survive an update.
 * @param {Element} element @param {unknown} state @param {() => Child[]} children */
export function redraw(element, state, children) {
  const key = JSON.stringify(state ?? null);
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  const focused = element.contains(document.activeElement) && document.activeElement;
  const was = focused && focused !== element && identityOf(focused);
  fill(element, ...children());
  if (!was) return;
  const controls = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("a, button, input, select, summary")]);
  const next = controls.find((each) => identityOf(each) === was) ?? controls.find((each) => each.matches("input, button"));
  (next ?? /** @type {HTMLElement | null} */ (element.closest("[tabindex]")))?.focus({ preventScroll: true });
}

/** What stays the same of a control that is drawn again. `data-key` tells like rows apart. @param {Element} control */
function identityOf(control) {
  const owner = control.closest("[data-key]");
  if (owner) return JSON.stringify([owner.getAttribute("data-key"), [...owner.querySelectorAll("a, button, input")].indexOf(control)]);
  return JSON.stringify([control.tagName, control.getAttribute("aria-label") ?? control.textContent]);
}

// Read once: a <use> may ask the server again, and would be blank while that is away.
const sprite = await (await fetch(new URL("../icons.svg", import.meta.url))).text();
const symbols = new DOMParser().parseFromString(sprite, "image/svg+xml");

/** @param {string} name */
export function icon(name) {
  const shapes = [...(symbols.getElementById(name)?.children ?? [])].map((shape) => shape.cloneNode(true));
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, ...shapes);
}

/** @param {{html?: string}} event */
export function prose(event, className = "") {
  const element = h("div", `prose ${className}`);
  element.innerHTML = event.html ?? "";
  for (const wide of element.querySelectorAll("table, pre")) set(wide, { tabindex: 0 });
  return element;
}

/** A link if the address is a web page's, and otherwise text. @param {string} url @param {...Child} label */
export function outLink(url, ...label) {
  if (!/^https?:\/\//i.test(url)) return h("span", {}, ...label);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, ...label);
}

/** The Enter that picks a word in an IME. Safari ends the composition first, but keeps code 229.
 * @param {KeyboardEvent} event */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
