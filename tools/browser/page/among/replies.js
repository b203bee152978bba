// Keeps the JSON that a page fetches until the observer asks for it. It runs among the page's scripts.

/** @typedef {{url: string, sent: string, text: string, turn: number, route: string}} Reply */

const LONGEST_REPLY = 4_000_000;
const MOST_HELD_CHARACTERS = 12_000_000;
const MOST_HELD_REPLIES = 100;
const LONGEST_QUESTION = 4000;

/**
 * @param {(owner: any, name: string, trap: ProxyHandler<any>["apply"]) => void} wrap
 * @param {() => number} turnNow Counts the agent's actions.
 * @returns {() => Reply[]} Takes the replies that have come since the last call.
 */
export function watchReplies(wrap, turnNow) {
  const { apply } = Reflect;
  const { stringify } = JSON;
  /** @type {Reply[]} */
  const held = [];
  let size = 0;
  const isJson = (/** @type {string} */ text) => /^\s*[[{]/.test(text.slice(0, 200));

  /** @param {string} url @param {unknown} body @param {string} text */
  function keep(url, body, text) {
    if (!isJson(text)) return;
    const sent = typeof body === "string" || body instanceof URLSearchParams ? `${body}` : "";
    // Even a reply that is too long says that the one before it is out of date.
    const kept = text.length > LONGEST_REPLY ? "{}" : text;
    const route = location.pathname + location.hash;
    held.push({ url, sent: sent.slice(0, LONGEST_QUESTION), text: kept, turn: turnNow(), route });
    size += kept.length;
    while (size > MOST_HELD_CHARACTERS || held.length > MOST_HELD_REPLIES) {
      size -= held.shift()?.text.length ?? 0;
    }
  }

  /** @param {Response} response @param {unknown} body */
  async function copy(response, body) {
    const type = response.headers.get("content-type") ?? "";
    const streams = /event-stream|ndjson|jsonl/.test(type);
    if (!response.ok || streams || !/json|^text\/|javascript|^$/.test(type)) return;
    const reader = response.clone().body?.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    while (reader && text.length <= LONGEST_REPLY && (!text.trim() || isJson(text))) {
      const { done, value } = await reader.read();
      if (done) break;
      text += value;
    }
    keep(response.url, body, text);
    await reader?.cancel();
  }

  wrap(window, "fetch", (fetch, self, args) =>
    apply(fetch, self, args).then((/** @type {Response} */ response) => {
      copy(response, args[1]?.body).catch(() => {});
      return response;
    }),
  );
  wrap(XMLHttpRequest.prototype, "send", (send, request, args) => {
    const onEnd = () => {
      const { status, responseType, response, responseURL } = request;
      if (status < 200 || status > 299) return;
      if (responseType === "json") keep(responseURL, args[0], stringify(response));
      else if (typeof response === "string") keep(responseURL, args[0], response);
    };
    request.addEventListener("loadend", onEnd, { once: true });
    return apply(send, request, args);
  });

  return () => {
    size = 0;
    return held.splice(0);
  };
}
