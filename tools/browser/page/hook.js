// The only code that runs among the page's own scripts. It answers what an isolated world cannot
// see: listeners, closed shadow roots, timers, and the data that the page fetches or hands to a
// chart. It defines no global and touches no node.

import { chartReaderFor } from "./among/charts.js";
import { watchReplies } from "./among/replies.js";

/** @param {string} channel A secret prefix for the events that the two worlds exchange. */
export function hook(channel) {
  // An event on `performance` has no path, so its relatedTarget crosses shadow boundaries as it is.
  const bus = performance;
  const dispatch = bus.dispatchEvent.bind(bus);
  const { apply } = Reflect;
  const Message = FocusEvent;
  const sourceOf = Function.prototype.toString;
  if (!dispatch(new Message(`${channel}present`, { cancelable: true }))) return;

  /** @param {string} question @param {(subject: any) => unknown} isTrue */
  const answer = (question, isTrue) =>
    bus.addEventListener(channel + question, (event) => {
      if (isTrue(/** @type {FocusEvent} */ (event).relatedTarget)) event.preventDefault();
    });
  /** @param {any} owner @param {string} name @param {ProxyHandler<any>["apply"]} trap */
  const wrap = (owner, name, trap) => {
    owner[name] = new Proxy(owner[name], { apply: trap });
  };
  answer("present", () => true);

  // @ts-expect-error DevTools provides this function while the script starts.
  const listenersOf = getEventListeners;
  answer("listens", (element) => {
    const on = listenersOf(element);
    const pressed = on.mousedown || on.mouseup || on.pointerdown || on.pointerup;
    const hovered = on.mouseenter || on.mouseover || on.pointerenter;
    return pressed || hovered || on.click || on.dblclick || on.contextmenu || on.drop;
  });
  answer("ignoresTyping", (target) => {
    const on = listenersOf(target);
    const keys = on.keydown || on.keypress || on.keyup;
    return !(keys || on.beforeinput || on.input || on.textInput || on.selectionchange);
  });
  answer("wheels", (element) => {
    const on = listenersOf(element);
    // A framework's root listens to every kind of event.
    return (on.wheel || on.mousewheel) && !(on.paste && on.animationend);
  });

  const { stringify } = JSON;
  const Parcel = CustomEvent;
  /** Only text crosses between the worlds. @param {string} topic @param {unknown} value */
  const tell = (topic, value) =>
    dispatch(new Parcel(channel + topic, { detail: stringify(value) }));
  answer("chart", (element) => {
    try {
      tell("chartIs", chartReaderFor(element)?.());
    } catch {
      // A chart that is half made, or of an unknown version, is not offered.
    }
  });
  const takeReplies = watchReplies(wrap, () => action);
  answer("replies", () => {
    for (const reply of takeReplies()) tell("repliesIs", reply);
  });

  /** @type {ShadowRoot[]} */
  const roots = [];
  wrap(Element.prototype, "attachShadow", (attach, host, args) => {
    const root = apply(attach, host, args);
    if (root.mode === "closed") roots[roots.length] = root;
    return root;
  });
  answer("roots", () => {
    while (roots.length) dispatch(new Message(`${channel}root`, { relatedTarget: roots.pop() }));
  });

  const LONGEST_AT_LOAD = 500;
  const LONGEST_AFTER_ACTION = 1500;
  const REPEATS_OF_A_TICKER = 3;
  let longest = LONGEST_AT_LOAD;
  let action = 0;
  let inBackground = false;
  const awaited = new Set();
  const firedSinceAction = new Map();
  const tickers = new Set();

  // A request's call stack shows this name, which is how polling is told from an action's work.
  /** @param {Function} callback @param {unknown} self @param {unknown[]} args */
  function backgroundTimer(callback, self, args) {
    inBackground = true;
    try {
      return apply(callback, self, args);
    } finally {
      inBackground = false;
    }
  }

  wrap(window, "setTimeout", (start, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(start, self, args);
    const delay = Number(args[1]) || 0;
    const kind = `${delay} ${apply(sourceOf, callback, []).length}`;
    args[0] = function (/** @type {unknown[]} */ ...rest) {
      const fired = (firedSinceAction.get(kind) ?? 0) + 1;
      firedSinceAction.set(kind, fired);
      if (fired >= REPEATS_OF_A_TICKER && delay > 20) tickers.add(kind);
      awaited.delete(id);
      if (caused && startedIn === action) return apply(callback, this, rest);
      return backgroundTimer(callback, this, rest);
    };
    // A debounce that fired between slow keystrokes looks like a ticker, but a key starts it.
    const typed = /^(key|input)/.test(window.event?.type ?? "");
    const caused = delay <= longest && !inBackground && (typed || !tickers.has(kind));
    const startedIn = action;
    const id = apply(start, self, args);
    const endless = (firedSinceAction.get(kind) ?? 0) > 10;
    if (caused && !endless) awaited.add(id);
    return id;
  });
  // An interval that an action starts is often an animation or a progress bar, which soon ends.
  wrap(window, "setInterval", (start, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(start, self, args);
    const delay = Math.max(Number(args[1]) || 0, 4);
    let left = longest === LONGEST_AFTER_ACTION && !inBackground ? longest - delay : 0;
    args[0] = function (/** @type {unknown[]} */ ...rest) {
      left -= delay;
      if (left <= 0) awaited.delete(id);
      return backgroundTimer(callback, this, rest);
    };
    const id = apply(start, self, args);
    if (left > delay) awaited.add(id);
    return id;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (clear, self, args) => {
      awaited.delete(args[0]);
      return apply(clear, self, args);
    });
  }
  answer("begin", () => {
    action++;
    longest = LONGEST_AFTER_ACTION;
    awaited.clear();
    firedSinceAction.clear();
  });
  answer("end", () => {
    longest = -1;
    awaited.clear();
  });
  answer("waits", () => awaited.size);
}
