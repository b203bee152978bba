// Navigation, and the bar at the top of each page.

import { conversationList } from "./conversations.js";
import { button, iconButton } from "./lib/controls.js";
import { h, icon, set } from "./lib/dom.js";
import { language, switchLanguage, t } from "./lib/words.js";

/** @param {boolean} open */
function slide(open) {
  document.body.classList.toggle("drawer", open);
  set(/** @type {Element} */ (document.querySelector("main")), { inert: open });
  if (open) /** @type {HTMLElement} */ (document.querySelector(".sidebar a")).focus();
}

/** A page's top bar. @param {string} title @param {...import("./lib/dom.js").Child} tools */
export function bar(title, ...tools) {
  const menu = iconButton("menu", t("menu"), () => slide(true), "menu");
  return h("header", "bar", menu, title && h("h1", {}, title), ...tools);
}

export function brand() {
  return h("span", "brand", h("img", { src: "ui/logo.svg", alt: "" }), "Handiwork");
}

export function preferences() {
  const other = button(language === "en" ? "中文" : "English", switchLanguage, { kind: "quiet" });
  const theme = iconButton("moon", t("theme"), () => {
    const next = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    const isSystems = matchMedia(`(prefers-color-scheme: ${next})`).matches;
    if (isSystems) localStorage.removeItem("theme");
    else localStorage.setItem("theme", next);
    document.documentElement.dataset.theme = next;
  });
  return [other, theme];
}

/** @param {(() => unknown) | null} signOut */
export function sidebar(signOut) {
  /** @param {string} href @param {string} name @param {string} label */
  const link = (href, name, label) => h("a", { href, class: "place" }, icon(name), label);
  const mark = () => {
    for (const a of element.querySelectorAll("a")) {
      const here = `${location.hash || "#/"}/`.startsWith(`${a.getAttribute("href")}/`);
      set(a, { "aria-current": here && "page" });
    }
  };
  const element = h(
    "nav",
    { class: "sidebar", "aria-label": "Handiwork" },
    brand(),
    link("#/", "plus", t("newErrand")),
    link("#/recipes", "recipe", t("recipes")),
    link("#/schedules", "clock", t("schedules")),
    ...conversationList(mark),
    h(
      "footer",
      {},
      link("#/settings", "settings", t("settings")),
      ...preferences(),
      signOut && iconButton("signout", t("signOut"), signOut),
    ),
  );
  addEventListener("hashchange", mark);
  element.addEventListener("click", ({ target }) => target instanceof Element && target.closest("a") && slide(false));
  element.addEventListener("keydown", ({ key }) => key === "Escape" && slide(false));
  // Turned on its side, a phone has no drawer, and nothing that would close it.
  matchMedia("(max-width: 760px)").addEventListener("change", () => slide(false));
  addEventListener("hashchange", () => slide(false));
  return [element, h("div", { class: "scrim", onclick: () => slide(false) })];
}
