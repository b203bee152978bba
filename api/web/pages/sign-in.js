// Signing in and out.

import { ApiError, call } from "../lib/api.js";
import { field, form, submit } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/words.js";
import { brand, preferences } from "../sidebar.js";

const otherWindows = new BroadcastChannel("sign-out");

export async function signOut() {
  await call("DELETE", "session");
  otherWindows.postMessage(null);
  forget();
}

export function followSignOuts() {
  otherWindows.addEventListener("message", forget);
}

/** Drafts and searches are the user's words, which the next person at this browser must not see. */
function forget() {
  document.body.replaceChildren();
  sessionStorage.clear();
  location.reload();
}

export function signInPage() {
  const token = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  async function signIn() {
    await call("POST", "session", { token: token.value }).catch((error) => {
      throw error instanceof ApiError && error.status === 401 ? new Error(t("wrongToken")) : error;
    });
    location.reload();
  }
  const asking = form(signIn, field(t("token"), token, t("tokenHint")), submit(t("signIn")));
  return h("main", "gate", brand(), h("section", "box", h("h1", {}, t("signIn")), asking), h("div", "buttons", ...preferences()));
}
