// A conversation: its runs in order, the composer, and the panel beside them.

import { Composer } from "../composer.js";
import { get, isActive, launch, news, path, sleep } from "../lib/api.js";
import { empty, iconButton, reason, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { Panel } from "../panel/panel.js";
import { Feed } from "../run/feed.js";
import { statusBar } from "../run/status.js";
import { turn } from "../run/turn.js";
import { bar } from "../sidebar.js";

const NEAR_THE_END = 60;
const GESTURE_MS = 500;
const POLL_MS = 5000;

/** @param {AbortSignal} signal @param {string} sessionId */
export async function conversationPage(signal, sessionId) {
  const list = async () => (await get(path`runs?limit=500&sessionId=${sessionId}`)).reverse();
  const [runs, agents] = await Promise.all([list(), get("agents")]);
  if (!runs.length) return h("div", "page", bar(t("gone")), empty("question", t("noSuchConversation")));

  const panel = new Panel(signal);
  const [thread, status] = [h("div", "thread"), h("div")];
  const scroller = h("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": t("conversation") }, thread);
  const toTheEnd = stickToEnd(scroller, thread, signal);
  /** @type {Feed[]} */
  const feeds = [];
  let following = new AbortController();
  signal.addEventListener("abort", () => following.abort());

  const composer = new Composer(sessionId, agents, async (errand, key) => {
    const feed = feeds[feeds.length - 1];
    const purpose = purposeOf(feed.run);
    if (purpose === "followUp") await add([await launch("agent/auto_agent", { ...errand, sessionId }, key)]);
    else if (purpose === "correct") await feed.correct(errand.message);
    else await feed.resume({ answer: errand.message });
    toTheEnd();
  }, runs.at(-1).aiAgentId);

  /** @param {string[]} ids */
  async function add(ids) {
    const isNew = (/** @type {string} */ id) => !feeds.some((feed) => feed.run.id === id);
    const found = await Promise.all(ids.filter(isNew).map((id) => get(path`runs/${id}`)));
    const added = found.filter((run) => isNew(run.id)).map((run) => new Feed(run, signal));
    const newest = added.at(-1);
    if (!newest || signal.aborted) return;
    feeds.push(...added);
    for (const feed of added) {
      feed.addEventListener("followup", (event) => {
        const errand = { message: /** @type {CustomEvent} */ (event).detail, aiAgentId: feed.run.aiAgentId, sessionId };
        launch("agent/auto_agent", errand).then((id) => add([id]), (error) => toast(reason(error)));
      });
    }
    thread.append(...added.map((feed) => turn(feed, (tab, id) => panel.show(feed, tab, id))));
    following.abort();
    following = new AbortController();
    fill(status, statusBar(newest, following.signal));
    panel.follow(newest, following.signal);
    newest.watch(() => {
      const purpose = purposeOf(newest.run);
      composer.invite(t(`invite.${purpose}`), purpose === "followUp");
    }, following.signal);
  }

  /** A schedule, or another window, may add a run. */
  const look = () => list().then((found) => add(found.map((/** @type {{id: string}} */ run) => run.id))).catch(() => null);
  news.addEventListener("runs", look, { signal });
  (async () => {
    for (await sleep(POLL_MS, signal); !signal.aborted; await sleep(POLL_MS, signal)) if (!document.hidden) await look();
  })();

  await add(runs.map((/** @type {{id: string}} */ run) => run.id));
  const top = bar(runs[0].message.slice(0, 200), iconButton("panel", t("togglePanel"), () => panel.toggle()));
  return h("div", "split", h("div", "page talk", top, scroller, h("div", "dock", status, composer.element)), panel.element);
}

/** What a message typed now would be. @param {import("../lib/types.js").Run} run */
function purposeOf({ status, questions }) {
  if (isActive(status)) return "correct";
  if (status !== "waiting" && status !== "interrupted") return "followUp";
  if (!questions.length) return "resume";
  return questions.length === 1 && questions[0].kind === "question" ? "answer" : "correct";
}

/** Keeps the newest in view, unless the reader has scrolled up or opened something.
 * @param {HTMLElement} scroller @param {HTMLElement} content @param {AbortSignal} signal */
function stickToEnd(scroller, content, signal) {
  let stuck = true;
  let [top, height, touched] = [0, 0, -Infinity];
  const toTheEnd = () => {
    stuck = true;
    scroller.scrollTop = scroller.scrollHeight;
  };
  scroller.addEventListener("scroll", () => {
    const atTheEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END;
    // Content that changes its size moves the view too, and that is not the reader's doing.
    const byReader = scroller.scrollHeight === height || performance.now() - touched < GESTURE_MS;
    stuck = byReader && scroller.scrollTop < top ? atTheEnd : stuck || atTheEnd;
    [top, height] = [scroller.scrollTop, scroller.scrollHeight];
  });
  const touch = () => {
    touched = performance.now();
  };
  for (const name of ["wheel", "touchmove", "keydown"]) scroller.addEventListener(name, touch, { passive: true });
  content.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    if (target.closest("summary")) stuck = false;
    else if (target.closest(".card button")) stuck = true;
  });
  const observer = new ResizeObserver(() => stuck && toTheEnd());
  observer.observe(content);
  observer.observe(scroller);
  signal.addEventListener("abort", () => observer.disconnect());
  return toTheEnd;
}
