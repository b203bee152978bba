// The public HTTP API. Every address is relative, so the UI works under a proxy's path too.

import { randomId } from "./dom.js";
import { language, t } from "./words.js";

/** Announces `signedout`, `runs` (the list has changed), `redraw` (the page), `online` and `offline`. */
export const news = new EventTarget();

/** @param {string} name */
export const announce = (name) => news.dispatchEvent(new Event(name));

export class ApiError extends Error {
  /** @param {number} status 0 if the server was not reached. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A template tag that keeps each value within its own part of the address.
 * @param {TemplateStringsArray} parts @param {...(string | number)} values */
export function path(parts, ...values) {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** @param {string} method @param {string} route @param {unknown} [body] @param {RequestInit} [options] */
export async function send(method, route, body, options = {}) {
  const json = body !== undefined && !(body instanceof FormData);
  const response = await fetch(`api/v1/${route}`, {
    ...options,
    method,
    body: json ? JSON.stringify(body) : /** @type {FormData | undefined} */ (body),
    headers: { "X-UI-Language": language, ...(json && { "Content-Type": "application/json" }), ...options.headers },
  }).catch(() => null);
  // The server's own 503 is JSON, and names its cause. A proxy's means that the server is away.
  const isOurs = response?.headers.get("Content-Type") === "application/json";
  if (!response || ([502, 503, 504].includes(response.status) && !isOurs)) {
    if (!options.signal?.aborted) announce("offline");
    throw new ApiError(0, t("unreachable"));
  }
  announce("online");
  if (response.ok) return response;
  if (response.status === 401 && route !== "session") announce("signedout");
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `HTTP ${response.status}`);
}

/** @param {string} method @param {string} route @param {unknown} [body] @returns {Promise<any>} */
export async function call(method, route, body) {
  const response = await send(method, route, body);
  return response.status === 204 ? null : response.json();
}

/** @param {string} route */
export const get = (route) => call("GET", route);

/** @param {string} route @param {File} file */
export function upload(route, file) {
  const body = new FormData();
  body.append("file", file);
  return call("POST", route, body);
}

/** Starts or resumes a run and hangs up: the run goes on, and a Feed follows it. Gives its id.
 * @param {string} route @param {unknown} body @param {string} key Sent again, it starts nothing. */
export async function launch(route, body, key = randomId()) {
  const response = await send("POST", route, body, { headers: { "Idempotency-Key": key } });
  response.body?.cancel();
  announce("runs");
  return response.headers.get("X-Run-Id") ?? "";
}

/** @param {string} id */
export const fileUrl = (id) => path`content/open/${id}`;

/** @param {import("./types.js").StoredFile} file */
export const downloadUrl = (file) => path`content/download/${file.id}?name=${file.name}`;

/** @param {string} sessionId */
export const conversationUrl = (sessionId) => path`#/c/${sessionId}`;

/** @param {import("./types.js").Status} status */
export const isActive = (status) => status === "queued" || status === "running";

/** @param {import("./types.js").Status} status */
export const isResumable = (status) => ["waiting", "interrupted", "failed"].includes(status);

/** How long to wait after so many failures in a row. @param {number} failures */
export const retryDelay = (failures) => Math.min(1000 * 1.6 ** failures, 15_000);

/** Calls at an interval while the window is in view, and when the runs have changed.
 * @param {() => Promise<unknown>} look @param {AbortSignal} signal */
export function keepLooking(look, signal) {
  const quietly = () => look().catch(() => null);
  const timer = setInterval(() => document.hidden || quietly(), 5000);
  news.addEventListener("runs", quietly, { signal });
  signal.addEventListener("abort", () => clearInterval(timer));
  if (signal.aborted) clearInterval(timer);
}

/** Ends early if a signal aborts. @param {number} milliseconds @param {...AbortSignal} signals */
export function sleep(milliseconds, ...signals) {
  return new Promise((resolve) => {
    const end = () => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener("abort", end);
      resolve(null);
    };
    const timer = setTimeout(end, signals.some((signal) => signal.aborted) ? 0 : milliseconds);
    for (const signal of signals) signal.addEventListener("abort", end);
  });
}
