// The days of a calendar, known by their numbers and not by their markup.

import { runsOf } from "./groups.js";

const WEEK = 7;

/** @param {Element} cell */
export function dayOn(cell) {
  return Number(/^\d{1,2}(?![\d.,:])/.exec(runsOf(cell, 1)[0] ?? "")?.[0]);
}

/** The cells of a month, if they are the element's children or fill its rows. @param {Element} element */
export function daysIn(element) {
  const count = element.childElementCount;
  if (count < 4) return null;
  const isWeek = (/** @type {Element | null} */ row) =>
    row && Math.abs(row.childElementCount - WEEK - 0.5) < 1;
  const inWeeks =
    count <= 8 && isWeek(element.firstElementChild?.nextElementSibling ?? null);
  if (!inWeeks && (count < 4 * WEEK || count > 8 * WEEK || element.matches("select,tbody")))
    return null;
  const children = [...element.querySelectorAll(inWeeks ? ":scope > * > *" : ":scope > *")];
  const first = firstOfMonth(children);
  if (first < 0) return null;
  // A numbered list or a pager counts up too, but does not wrap after seven.
  const [one, eighth] = [first, first + WEEK].map((at) => children[at].getBoundingClientRect());
  const stacked = Math.abs(one.left - eighth.left) < 2 && eighth.top - one.top < 2 * one.height;
  return inWeeks || stacked ? new Set(children) : null;
}

/** Where the days from 1 to 28 begin, or -1. @param {Element[]} cells */
export function firstOfMonth(cells) {
  const start = cells.slice(0, 3 * WEEK).findLastIndex((cell) => dayOn(cell) === 1);
  let next = 1;
  // A week's number may stand before its days.
  for (const cell of start < 0 ? [] : cells.slice(start, start + 33))
    next += Number(dayOn(cell) === next);
  return next > 4 * WEEK ? start : -1;
}
