// Finding a date in a calendar: its day, or the control that turns towards its month.

import { heldBy } from "./controls.js";
import { dayOn, daysIn, firstOfMonth } from "./days.js";
import { holds, isShown, lineage, Refusal, tidy } from "./dom.js";
import { isTurnedOff } from "./pagers.js";
import { TextReader } from "./text.js";
import { drawnWithin } from "./visible.js";

const YEARLY = /year|super|d-arrow|double|-y\b|年|[«»]/i;
const TURNS = {
  next: /next|forward|arrow-?right|下|后|[›»>]/i,
  previous: /prev|back|arrow-?left|上|前|[‹«<]/i,
};
const LARGEST_ARROW = 80;

/** @type {Element[]} */
let calendarsBefore = [];

function drawnCalendars() {
  return drawnWithin(document.documentElement, (element) => daysIn(element) !== null).filter(
    isShown,
  );
}

export function showsCalendar() {
  return drawnCalendars().length > 0;
}

/** Reads a calendar's heading, with what its fields hold and without its days. */
class HeadingReader extends TextReader {
  /** @param {Element} child */
  enter(child) {
    if (child.matches("select,input")) this.text += isShown(child) ? ` ${heldBy(child)} ` : "";
    else if (!daysIn(child)) super.enter(child);
    this.text += " ";
  }
}

/** Each month's number from 0, by its names in English, Chinese and the page's language. */
function monthNames() {
  const own = /^[a-z]{2,3}\b/i.exec(document.documentElement.lang)?.[0] ?? navigator.language;
  /** @type {Map<string, number>} */
  const names = new Map();
  for (const language of [own, "zh", "en"]) {
    for (const month of /** @type {const} */ (["long", "short"])) {
      const format = new Intl.DateTimeFormat(language, { month, calendar: "gregory" });
      for (let n = 0; n < 12; n++)
        names.set(
          format
            .format(new Date(2000, n, 15))
            .toLowerCase()
            .replace(".", ""),
          n,
        );
    }
  }
  return names;
}

/** The month that a calendar shows, counted from year 0, and the element that says so. @param {Element} calendar @param {Element[]} all */
function monthOf(calendar, all) {
  const names = monthNames();
  const pattern = new RegExp(
    `(?<![a-z\\d])(?:${[...names.keys()].join("|")})(?![a-z])|(?<=\\d{4}[-/.])\\d\\d?`,
    "g",
  );
  for (const frame of [...lineage(calendar)].slice(1, 8)) {
    const reader = new HeadingReader(2000);
    reader.visit(frame, getComputedStyle(frame));
    const text = tidy(reader.text)
      .toLowerCase()
      .replace(/\b0?(\d\d?) ?月/g, "$1月");
    const [years, months] = [text.match(/(?<!\d)(19|20)\d\d(?!\d)/g), text.match(pattern)];
    if (!years || !months) continue;
    const place = all.filter((each) => frame.contains(each)).indexOf(calendar);
    const [year, month] = [years[place] ?? years[0], months[place]];
    if (month) return { frame, month: Number(year) * 12 + (names.get(month) ?? Number(month) - 1) };
  }
  return null;
}

/** @param {Element} frame @param {number} months How far to go. */
function turnerIn(frame, months) {
  const wordsOn = (/** @type {Element} */ part) =>
    ["class", "aria-label", "title"].map((name) => part.getAttribute(name)).join(" ") +
    tidy(part.textContent);
  const turns = (/** @type {Element} */ part) => {
    const { width, height } = part.getBoundingClientRect();
    const small = Math.max(width, height) < LARGEST_ARROW && !/\d/.test(part.textContent);
    return small && TURNS[months > 0 ? "next" : "previous"].test(wordsOn(part)) && isShown(part);
  };
  for (const around of [...lineage(frame)].slice(0, 3)) {
    const found = drawnWithin(around, (part) => !!daysIn(part) || turns(part)).filter(turns);
    const usable = found.filter((part) => !isTurnedOff(part));
    const yearly = usable.find((part) => YEARLY.test(wordsOn(part)));
    const monthly = usable.find((part) => !YEARLY.test(wordsOn(part)));
    if (found.length) return (Math.abs(months) >= 12 ? yearly : null) ?? monthly ?? null;
  }
  return null;
}

/** Whether the element is part of a calendar, so that nothing needs opening. @param {Element} opener */
export function noteCalendars(opener) {
  calendarsBefore = drawnCalendars();
  const inside = (/** @type {Element} */ each) =>
    holds(monthOf(each, calendarsBefore)?.frame ?? each, opener);
  const own = opener.matches("input") ? [] : calendarsBefore.filter(inside);
  calendarsBefore = calendarsBefore.filter((each) => !own.includes(each));
  return own.length > 0;
}

/**
 * The next thing to click on the way to a date; null if no calendar with a month's name is drawn.
 * @param {number} year @param {number} month From 1. @param {number} day
 */
export function towardsDate(year, month, day) {
  const all = drawnCalendars();
  const opened = all.filter((each) => !calendarsBefore.includes(each));
  const shown = (opened.length ? opened : all).flatMap((calendar) => {
    const found = monthOf(calendar, all);
    return found ? [{ calendar, ...found }] : [];
  });
  if (!shown.length) return null;
  const wanted = year * 12 + month - 1;
  const [best] = shown.sort((a, b) => Math.abs(a.month - wanted) - Math.abs(b.month - wanted));
  if (best.month !== wanted) {
    const control = turnerIn(best.frame, wanted - best.month);
    if (!control) throw new Refusal("its calendar does not turn to that month");
    return { control, month: best.month };
  }
  const cells = [...(daysIn(best.calendar) ?? [])];
  let next = 1;
  const cell = cells
    .slice(firstOfMonth(cells))
    .find((each) => dayOn(each) === next && next++ === day);
  const face = cell?.querySelector("a,button") ?? cell;
  if (!face || isTurnedOff(face)) throw new Refusal("its calendar does not offer that day");
  return { control: face, month: null };
}
