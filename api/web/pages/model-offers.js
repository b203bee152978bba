// Models that need nothing typed: a key that the server has found, or a model on its own computer.

import { announce, call, get, sleep } from "../lib/api.js";
import { button, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { named, size, t } from "../lib/words.js";

/** @typedef {import("../lib/types.js").Settings} Settings */

/** @param {string} title @param {string} about @param {...import("../lib/dom.js").Child} action */
const offer = (title, about, ...action) => h("section", "box demo", h("div", {}, h("h2", {}, title), h("p", "muted", about)), ...action);

/** @param {string} label @param {string} provider */
const choose = (label, provider) => button(label, () => call("PATCH", "settings", { model: { provider } }).then(() => announce("redraw")));

/** @param {Settings} settings */
export function modelOffers({ providers, local, fixed }) {
  if (fixed.some((name) => /_(PROVIDER|BASE_URL)$/.test(name))) return [];
  const keys = providers.flatMap(({ id, keyFoundIn }) => {
    const values = { provider: named("provider", id), variable: keyFoundIn ?? "" };
    return keyFoundIn ? [offer(t("keyFound", values), t("keyFoundAbout", values), choose(t("useProvider", values), id))] : [];
  });
  const about = t("localAbout", { size: local.gigabytes }) + (local.installed ? "" : ` ${t("localMissing")}`);
  return [...keys, offer(t("localTitle"), about, local.installed && choose(t("useLocal"), "local"))];
}

/** Shows a local model's download and start, until it answers or fails.
 * @param {Settings} settings @param {AbortSignal} signal */
export function localProgress({ local }, signal) {
  if (!local.stage || local.stage === "ready") return null;
  const element = h("div");
  async function follow() {
    while (!signal.aborted && local.stage && local.stage !== "ready") {
      if (local.stage === "failed") return fill(element, notice("bad", local.error));
      const loading = local.stage === "loading";
      const text = loading ? t("localLoading") : t("localDownloading", { done: size(local.done), total: size(local.total) });
      fill(element, notice("info", text, " ", !loading && h("progress", { max: local.total, value: local.done, "aria-label": text })));
      await sleep(1000, signal);
      local = (await get("settings").catch(() => ({ local }))).local;
    }
    element.remove();
  }
  follow();
  return element;
}
