// Signs in if need be, then shows the page that the address names.

import { ApiError, get, news, retryDelay, sleep } from "./lib/api.js";
import { button, empty, reason, toasts } from "./lib/controls.js";
import { fill, h, set } from "./lib/dom.js";
import { language, t } from "./lib/words.js";
import { conversationPage } from "./pages/conversation.js";
import { homePage } from "./pages/home.js";
import { recipesPage } from "./pages/recipes.js";
import { schedulesPage } from "./pages/schedules.js";
import { settingsPage } from "./pages/settings.js";
import { followSignOuts, signInPage, signOut } from "./pages/sign-in.js";
import { sidebar } from "./sidebar.js";

/** @type {Record<string, (signal: AbortSignal, ...names: string[]) => Promise<HTMLElement>>} */
const PAGES = { c: conversationPage, recipes: recipesPage, schedules: schedulesPage, settings: settingsPage };

const main = h("main", { tabindex: -1 });
const offline = h("p", { class: "offline", role: "alert", hidden: true }, t("offline"));
let visit = new AbortController();

async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, name = "", ...names] = location.hash.split("/");
  const page = await persist(signal, () =>
    (Object.hasOwn(PAGES, name) ? PAGES[name] : homePage)(signal, ...names.map(decodeURIComponent)),
  ).catch((error) => empty("warning", reason(error), button(t("retry"), route)));
  if (signal.aborted) return;
  fill(main, page);
  const title = page.querySelector(".bar h1")?.textContent?.slice(0, 60);
  document.title = title ? `${title} · Handiwork` : "Handiwork";
  const typing = matchMedia("(pointer: fine)").matches && /** @type {HTMLElement | null} */ (page.querySelector(".composer textarea"));
  (typing || main).focus({ preventScroll: true });
}

/** Tries again for as long as the server is away.
 * @template T @param {AbortSignal} signal @param {() => Promise<T>} work @returns {Promise<T>} */
async function persist(signal, work) {
  for (let failures = 0; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted || !(error instanceof ApiError) || error.status) throw error;
      await sleep(retryDelay(failures), signal);
    }
  }
}

document.documentElement.lang = language;
news.addEventListener("offline", () => set(offline, { hidden: false }));
news.addEventListener("online", () => set(offline, { hidden: true }));
fill(document.body, offline);
const settings = await persist(visit.signal, () => get("settings")).catch((error) => error);
if (settings.status === 401) {
  fill(document.body, signInPage());
} else {
  const skip = button(t("skip"), () => main.focus(), { kind: "skip" });
  fill(document.body, skip, ...sidebar(settings.needsSignIn ? signOut : null), main, offline, toasts);
  news.addEventListener("signedout", () => location.reload(), { once: true });
  followSignOuts();
  news.addEventListener("redraw", route);
  addEventListener("hashchange", route);
  route();
}
