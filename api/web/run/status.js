// The bar above the composer: what the run is doing, what it has used, and its controls.

import { isActive, isResumable } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h, redraw } from "../lib/dom.js";
import { duration, language, named, t } from "../lib/words.js";

/** @typedef {import("./feed.js").Feed} Feed */

const compact = new Intl.NumberFormat(language, { notation: "compact", maximumFractionDigits: 1 });

/** @param {Feed} feed */
export function meter({ run, progress }) {
  const { calls, totalTokens, cost } = run.usage;
  const active = isActive(run.status);
  const parts = [
    duration(progress.elapsed(active)),
    totalTokens && t("tokens", { count: compact.format(totalTokens) }),
    !calls && run.status === "completed" && t("noModelCalls"),
    cost !== null && t("cost", { cost: cost.toLocaleString(language, { maximumSignificantDigits: 3 }) }),
  ];
  return parts.filter(Boolean).join(" · ");
}

/** @param {Feed} feed */
function activity({ run, progress, pausing }) {
  if (pausing) return t("pausing");
  if (run.status === "waiting" && !run.questions.length) return t("paused");
  if (run.status !== "running") return t(`status.${run.status}`);
  const agents = new Set([...progress.branches.values()].map((agent) => named("agent", agent)));
  if (agents.size) return t("workingIn", { agents: [...agents].join(", ") });
  return t(progress.node === "summary" ? "doing.summary" : "status.running");
}

/** @param {Feed} feed @param {AbortSignal} signal */
export function statusBar(feed, signal) {
  const [dot, used, controls] = [h("span"), h("span", "meter"), h("span", "controls")];
  const label = h("b", { role: "status" });
  const element = h("div", "status", dot, h("span", "words", label, used), controls);
  const update = () => {
    const { status, questions } = feed.run;
    element.hidden = !isActive(status) && (!isResumable(status) || status === "failed");
    dot.className = isActive(status) ? "spinner" : `dot ${status}`;
    redraw(label, activity(feed), () => [activity(feed)]);
    used.textContent = meter(feed);
    redraw(controls, [isActive(status), questions.length], () => [
      isActive(status) && button(t("pause"), () => feed.pause(), { icon: "pause" }),
      !isActive(status) && !questions.length && button(t("resume"), () => feed.resume(), { icon: "play", kind: "primary" }),
      button(t("stop"), () => feed.stop(), { icon: "stop" }),
    ]);
  };
  feed.watch(update, signal);
  const clock = setInterval(update, 1000);
  signal.addEventListener("abort", () => clearInterval(clock));
  return element;
}
