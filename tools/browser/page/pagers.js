// The control that leads to a list's next page.

import { isDisabled } from "./controls.js";
import { isShown, lineage, tidy } from "./dom.js";

const ONWARD =
  /^(((go to )?(the )?next( page| \d+| results)?|older( posts)?|(load|show) more( \w+)?|下一?页|下一?頁|后一?页|(点击)?加载更多)\s*[›>→»]{0,2}|[›>→])$/i;
const CURRENT =
  "[aria-current]:not([aria-current=false]),.active,.current,.selected,.cur,[class*=-active],[class*=-curr]";
const PAGER_PARTS =
  "a[href],a[onclick],button,[role=button],li[title],input[type=submit],[class*=pag] > li,[class*=pag] > a";
const MOST_PAGER_PARTS = 60;

/** A control, or the list item around it, may be turned off by a class alone. @param {Element} control */
export function isTurnedOff(control) {
  const named = (/** @type {Element} */ at) =>
    [...at.classList].some((name) => /(^|[-_])disabled?$/i.test(name));
  return (
    [...lineage(control)].slice(0, 2).some((at) => isDisabled(at) || named(at)) ||
    getComputedStyle(control).pointerEvents === "none"
  );
}

/** @param {Element} control */
function leadsOn(control) {
  const text = tidy(control instanceof HTMLInputElement ? control.value : control.textContent);
  const names = [text, ...["aria-label", "title"].map((name) => tidy(control.getAttribute(name)))];
  const arrow =
    !text && control.matches("[class*=pag] > [class*=next]:not([class*=jump],[class*=quick])");
  const onward = arrow || control.matches("[rel~=next]") || names.some((name) => ONWARD.test(name));
  return onward && !isTurnedOff(control) && isShown(control);
}

/** @param {Element} part */
function numberOn(part) {
  return Number(/^\d+$/.exec(tidy(part.textContent))?.[0]);
}

/** @param {Element} block */
function pagerParts(block) {
  const parts = block.matches(PAGER_PARTS) ? [block] : [...block.querySelectorAll(PAGER_PARTS)];
  return parts.length > MOST_PAGER_PARTS ? [] : parts;
}

/** The page number that is marked as current, or is no link; 0 if there is none. @param {Element} block */
export function currentPageIn(block) {
  const links = pagerParts(block).filter(numberOn).map(numberOn);
  if (!links.length) return 0;
  // The page numbers of a pager count up, which the counts of a tab bar do not.
  const numbers = [...block.querySelectorAll("*")].filter((part) =>
    links.some((link) => Math.abs(link - numberOn(part)) === 1),
  );
  const current =
    numbers.find((part) => part.matches(CURRENT)) ??
    numbers.find((part) => !(part.closest(PAGER_PARTS) || part.querySelector(PAGER_PARTS)));
  return current && !current.closest("table:has(th),[role=grid] [role=row]")
    ? numberOn(current)
    : 0;
}

/** The control in a block that says "next", or else the next page's number. @param {Element} block */
export function pagerIn(block) {
  const parts = pagerParts(block);
  const onward = parts.findLast(leadsOn);
  const page = onward ? 0 : currentPageIn(block);
  const numbered = (/** @type {Element} */ part) => numberOn(part) === page + 1 && isShown(part);
  return onward ?? (page ? parts.findLast(numbered) : null) ?? null;
}

/** The next-page control in a table's last row, or closely after a table or list. @param {Element} region */
export function pagerAfter(region) {
  const foot = region instanceof HTMLTableElement ? region.rows[region.rows.length - 1] : null;
  // A row of data may hold an arrow too, but has more cells.
  const inFoot = foot?.cells.length === 1 && pagerParts(foot).find(leadsOn);
  if (inFoot) return inFoot;
  /** @type {Element | null} */
  let at = region;
  for (let depth = 0; at && at !== document.body && depth < 5; depth++, at = at.parentElement) {
    let after = at.nextElementSibling;
    for (let steps = 0; after && steps < 4; steps++, after = after.nextElementSibling) {
      // A pager after another table or list is that one's.
      const crowded = after.querySelectorAll(PAGER_PARTS).length > MOST_PAGER_PARTS;
      if (crowded || after.matches("table,:has(th)")) return null;
      const found = pagerIn(after);
      if (found) return found;
    }
  }
  return null;
}
