// Common cron expressions in words, and the fields that make one.

import { field, input } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { language, t } from "../lib/words.js";

const DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
const REPEATS = ["daily", "weekdays", "weekly", "monthly", "hourly", "minutes", "custom"];
const INTERVALS = [1, 2, 5, 10, 15, 20, 30];

/** @typedef {{repeat: string, minute: number, hour: number, weekday: number, date: number, interval: number}} Times */

/** @param {number} weekday From Sunday. 1 January 2023 was one. */
const dayName = (weekday) => new Date(2023, 0, 1 + weekday).toLocaleDateString(language, { weekday: "long" });

/** @param {Times} times */
const clockOf = ({ hour, minute }) => [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");

/** @param {Times} times */
function cronOf({ repeat, minute, hour, weekday, date, interval }) {
  if (repeat === "minutes") return `${interval > 1 ? `*/${interval}` : "*"} * * * *`;
  if (repeat === "hourly") return `${minute} * * * *`;
  const days = { weekdays: "* * MON-FRI", weekly: `* * ${DAYS[weekday]}`, monthly: `${date} * *` }[repeat] ?? "* * *";
  return `${minute} ${hour} ${days}`;
}

/** An expression is common if the form could have made it. @param {string} cron @returns {Times} */
function parse(cron) {
  const parts = cron.toUpperCase().trim().split(/\s+/).map((part) => part.replace(/^0(?=\d)/, ""));
  parts[4] = parts[4]?.replace(/[0-7]/g, (digit) => DAYS[Number(digit) % 7]);
  const [minute, hour, date] = parts.map((part, n) => (/^\d+$/.test(part) ? Number(part) : [0, 9, 1][n]));
  const interval = INTERVALS.find((each) => parts[0] === `*/${each}`) ?? 1;
  const times = { minute, hour, date, interval, weekday: DAYS.includes(parts[4]) ? DAYS.indexOf(parts[4]) : 1 };
  return { ...times, repeat: REPEATS.find((repeat) => cronOf({ ...times, repeat }) === parts.join(" ")) ?? "custom" };
}

/** @param {string} cron */
export function timesOf(cron) {
  const times = parse(cron);
  return times.repeat === "custom" ? null : t(`times.${times.repeat}`, { ...times, time: clockOf(times), day: dayName(times.weekday) });
}

/** @param {string} given */
export function timeFields(given) {
  const times = parse(given);
  /** @template T @param {T[]} values @param {T} chosen @param {(value: T) => string} label */
  const select = (values, chosen, label) => h("select", {}, ...values.map((value) => h("option", { value, selected: value === chosen }, label(value))));
  const repeat = select(REPEATS, times.repeat, (name) => t(`repeat.${name}`));
  const weekday = select([1, 2, 3, 4, 5, 6, 0], times.weekday, dayName);
  const interval = select(INTERVALS, times.interval, String);
  const time = input({ type: "time", required: true, value: clockOf(times) });
  const date = input({ type: "number", required: true, min: 1, max: 31, value: times.date });
  const minute = input({ type: "number", required: true, min: 0, max: 59, value: times.minute });
  const cron = input({ required: true, value: given });
  const [first, at] = [field(t("repeat"), repeat), field(t("at"), time)];
  /** @type {Record<string, HTMLElement[]>} */
  const asked = {
    weekly: [field(t("weekday"), weekday), at],
    monthly: [field(t("dayOfMonth"), date, t("dayOfMonthHint")), at],
    hourly: [field(t("atMinute"), minute)],
    minutes: [field(t("interval"), interval)],
    custom: [field(t("repeat.custom"), cron, t("cronHint"))],
  };
  const element = h("div", "fields");
  const ask = () => fill(element, first, ...(asked[repeat.value] ?? [at]));
  const value = () => {
    if (repeat.value === "custom") return cron.value;
    const [hour, past] = time.value.split(":").map(Number);
    const numbers = { weekday: Number(weekday.value), date: date.valueAsNumber, interval: Number(interval.value) };
    return cronOf({ repeat: repeat.value, hour, minute: repeat.value === "hourly" ? minute.valueAsNumber : past, ...numbers });
  };
  repeat.addEventListener("change", () => {
    ask();
    repeat.focus();
  });
  ask();
  return { element, value };
}
