// The UI's words. The server sends the catalogue's ui.json, each entry of which is [English, Chinese].

const preferred = localStorage.getItem("language") ?? navigator.language;
export const language = preferred.startsWith("zh") ? "zh-CN" : "en";

/** @type {Record<string, [string, string]>} */
const words = await (await fetch(new URL("../words.json", import.meta.url))).json();

/** `{name}` is a value, and `{count|one|many}` a word that agrees with it.
 * @param {string} key @param {Record<string, string | number>} values */
export function t(key, values = {}) {
  const phrase = words[key][language === "en" ? 0 : 1];
  return phrase.replace(/\{(\w+)(?:\|(\w+)\|(\w+))?\}/g, (_, name, one, many) => {
    if (one) return values[name] === 1 ? one : many;
    return values[name].toLocaleString(language);
  });
}

/** For names that the server may add to, such as actions. @param {string} group @param {string} name */
export function named(group, name) {
  return `${group}.${name}` in words ? t(`${group}.${name}`) : name;
}

export function switchLanguage() {
  localStorage.setItem("language", language === "en" ? "zh-CN" : "en");
  location.reload();
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const s = Math.max(0, Math.round(milliseconds / 1000));
  if (s < 60) return t("seconds", { s });
  const m = Math.floor(s / 60);
  return m < 60 ? t("minutes", { m, s: s % 60 }) : t("hours", { h: Math.floor(m / 60), m: m % 60 });
}

/** With its zone. @param {number | string} time @param {string} [timeZone] */
export function moment(time, timeZone) {
  const clock = /** @type {const} */ ({ hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
  return new Date(time).toLocaleString(language, { year: "numeric", month: "short", day: "numeric", ...clock, timeZone });
}

/** @param {number} time */
export function day(time) {
  const [date, now] = [new Date(time), new Date()];
  const isAgo = (/** @type {number} */ days) => date.toDateString() === new Date(now.getFullYear(), now.getMonth(), now.getDate() - days).toDateString();
  if (isAgo(0)) return t("today");
  return isAgo(1) ? t("yesterday") : date.toLocaleDateString(language, { dateStyle: "medium" });
}

/** @param {number} bytes */
export function size(bytes) {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

const NUMBERS = [false, true].map((useGrouping) => new Intl.NumberFormat("en", { maximumFractionDigits: 20, useGrouping }));

/** A cell, with nothing rounded. Years get no separator. @param {import("./types.js").Value} value */
export function shown(value) {
  if (typeof value !== "number") return value ?? "";
  return NUMBERS[Number(Math.abs(value) >= 1e4)].format(value);
}
