// One pass over what is drawn within a band of the document: its text and its controls, in order.

import { actsAsControl, declaredRole, delegatesOf, standIn } from "./controls.js";
import { daysIn } from "./days.js";
import {
  ask,
  childrenOf,
  focused,
  hasInk,
  isClippedAway,
  isShown,
  overlaps,
  shadowOf,
  UNREAD,
} from "./dom.js";
import { codeLines, isCodeEditor } from "./editors.js";
import { isSide, isTurnedAway } from "./facing.js";
import { CHARTS, readChart } from "./feeds.js";
import { cardsIn, rowCount } from "./groups.js";
import { isDiagram, isShape, isSurface, sizeText } from "./looks.js";
import { givenName, iconName, isField, labelsOf, nameOf, textBeside } from "./names.js";
import { holdersOfFloating, nodesNear } from "./reach.js";
import { scrollsItself } from "./scrollers.js";
import { settingInside } from "./setting.js";
import { BREAK, raisedFigure, textOf } from "./text.js";
import { Transcript } from "./transcript.js";

/**
 * @typedef {import("./dom.js").Box} Box
 * @typedef {object} Mark An element that gets an index, or a frame.
 * @property {Element} element
 * @property {Element} face What a pointer aims at: the element, or the label that stands in for it.
 * @property {"control" | "region" | "surface" | "frame"} kind
 * @property {string} role Empty if the element turned out to be only a wrapper.
 * @property {string} label Shown before any text that the element contains.
 * @property {Record<string, string>} size
 * @property {DOMRect} rect
 * @property {Box} clip
 * @property {boolean} fixed
 * @property {boolean} [wordless] Only its looks tell what it is.
 *
 * @typedef {{text: string, top: number, fixed: boolean, aside?: boolean, indent?: string}} Words An aside is not the page's own text.
 * @typedef {Mark | Words | "line" | "cell" | "end"} Piece `end` closes a control's label.
 * @typedef {import("./setting.js").Setting} Setting
 */

const INVITING = /^(pointer|grab|move|zoom-in|[a-z]+-resize)$/;

export class Walk extends Transcript {
  /** @param {Box} band */
  constructor(band) {
    super();
    this.band = band;
    /** @type {Mark[]} */
    this.marks = [];
    /** Elements that may have a closed shadow root which hook.js did not see being made. @type {Element[]} */
    this.possibleHosts = [];
    /** @type {DOMRect[]} */
    this.calendars = [];
    /** Those whose data is on offer. @type {Set<Element>} */
    this.charts = new Set();
    this.largeArea = (innerWidth * innerHeight) / 3;
    /** @type {Set<Element> | undefined} */
    let holders;
    this.holders = () => {
      holders ??= holdersOfFloating();
      return holders;
    };
    ask("roots");
    if (!document.documentElement) return;
    this.visit(document.documentElement, {
      clip: band,
      outerClip: band,
      port: null,
      diagram: false,
      charted: false,
      backdrop: getComputedStyle(document.documentElement).colorScheme.includes("dark")
        ? ""
        : "rgb(255, 255, 255)",
      cursor: "auto",
      control: "",
      delegates: null,
      flat: false,
      mute: false,
      fixed: false,
      cards: null,
      days: null,
    });
  }

  /** @param {Element} element @param {Setting} outer */
  visit(element, outer) {
    const tag = element.localName;
    if (UNREAD.has(tag)) return;
    const rect = element.getBoundingClientRect();
    if (this.isOutside(element, rect, this.band)) return;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === "none" || isClippedAway(style) || isTurnedAway(element, style)) return;
    // A transparent field laid over a drawing of one is what a person really clicks.
    if (
      style.opacity === "0" &&
      !element.matches("select,input:is([type=checkbox],[type=radio],[type=file])") &&
      !(element === focused() && isField(element) && outer.control !== "declared")
    )
      return;
    const clip =
      position === "fixed" ? this.band : position === "absolute" ? outer.outerClip : outer.clip;
    if (clip !== this.band && this.isOutside(element, rect, clip)) return;

    const raised = outer.mute ? null : raisedFigure(element, style, this.recent);
    if (raised !== null) return this.append(raised);

    const inner = settingInside(element, style, rect, { ...outer, clip });
    if (!outer.flat && !outer.charted && element.matches(CHARTS) && readChart(element)) {
      this.charts.add(element);
      inner.charted = true;
    }
    // Its data says more than its shapes, but a legend's words may still be clicked.
    if (inner.charted && isShape(element) && tag !== "text") return;
    const isRow = display === "table-row" || element.getAttribute("role") === "row";
    const isDay = outer.days?.has(element) ?? false;
    if (isDay) this.startWeek(rect);
    else inner.days = daysIn(element) ?? outer.days;
    const edge = isDay ? "cell" : this.edgeOf(element, display, outer);
    this.separate(edge);
    if (edge) this.recent += BREAK;
    if (isRow || isDay) inner.flat = isDay || rect.height < 150;
    if (inner.days && !outer.days) this.calendars.push(rect);
    const drawn =
      style.visibility === "visible" && rect.width > 0 && rect.height > 0 && overlaps(rect, clip);
    // A link around floating or positioned content has no box of its own.
    const hollow =
      !(rect.width && rect.height) &&
      (display === "contents" || isDrawnIn(element.firstElementChild, inner.clip));
    if (drawn && position === "absolute" && !outer.flat && !outer.mute)
      this.place(element, rect, inner);
    const mark =
      drawn || hollow ? this.markFor(element, style, rect, { ...outer, clip }, inner) : null;
    const [words, marks, pieces] = [this.words, this.marks.length, this.pieces.length];
    if (drawn && tag === "img" && !inner.control && !inner.mute) this.image(element, rect, inner);
    if (!mark && !inner.mute && style.visibility === "visible")
      this.figure(element, style, rect, inner, drawn);
    if (
      drawn &&
      !shadowOf(element) &&
      (tag.includes("-") || (!element.firstChild && /^(div|span|section|p)$/.test(tag)))
    ) {
      this.possibleHosts.push(element);
    }
    const code = mark && isCodeEditor(element) ? codeLines(element, inner.clip) : [];
    if (code.length) this.code(code, inner);
    else if (style.contentVisibility !== "hidden") this.visitChildren(element, style, rect, inner);
    if (mark) this.close(mark, this.words > words, this.marks.length > marks, drawn);
    if (edge !== "cell") this.separate(edge);
    else if (this.pieces.length === pieces && !inner.mute) this.tick(element, rect, inner);
    if (edge) this.recent += BREAK;
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect @param {Setting} inner */
  visitChildren(element, style, rect, inner) {
    /** @type {boolean | undefined} */
    let legible;
    for (const child of nodesNear(childrenOf(element), inner.clip, this.holders)) {
      if (child instanceof Element) this.visit(child, inner);
      else if (child instanceof Text && !inner.mute) {
        if (!/\S/.test(child.data))
          this.separate(
            child.data.includes("\n") && style.whiteSpace.startsWith("pre") ? "line" : " ",
          );
        else {
          legible ??=
            hasInk(style) && (style.color !== inner.backdrop || style.textShadow !== "none");
          if (legible) this.text(child, style, rect, inner);
        }
      }
    }
  }

  /** Out of sight, with all that overflows it. @param {Element} element @param {DOMRect} rect @param {Box} box */
  isOutside(element, rect, box) {
    if (!rect.width || !rect.height || overlaps(rect, box)) return false;
    if (rect.top < box.bottom && rect.left < box.right) {
      const bottom = rect.top + Math.max(rect.height, element.scrollHeight);
      const right = rect.left + Math.max(rect.width, element.scrollWidth);
      if (overlaps({ top: rect.top, left: rect.left, bottom, right }, box)) return false;
    }
    return !element.firstElementChild || !this.holders().has(element);
  }

  /** @param {Element} element @param {string} display @param {Setting} outer */
  edgeOf(element, display, outer) {
    if (display === "table-cell" || /cell|header$/.test(element.getAttribute("role") ?? "")) {
      return outer.flat ? "cell" : "line";
    }
    if (/^(inline|contents|ruby)$/.test(display) && element.localName !== "br") return "";
    return outer.flat || display.startsWith("inline") ? " " : "line";
  }

  /**
   * Adds the element's mark, if it deserves one, and tells its descendants through `inner`.
   * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect
   * @param {Setting} outer @param {Setting} inner
   */
  markFor(element, style, rect, outer, inner) {
    /** @param {Mark["kind"]} kind @param {string} role @param {Partial<Mark>} [rest] */
    const add = (kind, role, rest) => {
      const { clip, fixed } = inner.fixed ? { ...outer, fixed: true } : outer;
      /** @type {Mark} */
      const mark = {
        element,
        face: element,
        kind,
        role,
        label: "",
        size: {},
        rect,
        clip: (style.position !== "fixed" && outer.port) || clip,
        fixed,
        ...rest,
      };
      this.pieces.push(mark);
      this.marks.push(mark);
      this.recent = "";
      return mark;
    };
    if (style.visibility !== "visible") return null;
    if (element.matches("iframe,frame"))
      return rect.width > 8 && rect.height > 8 ? add("frame", "iframe") : null;
    if (element instanceof HTMLLabelElement && element.control && isField(element.control)) {
      const field = element.control;
      const standsIn = standIn(field) === element;
      inner.mute = standsIn || isShown(field);
      if (standsIn) return add("control", "input", { element: field, label: nameOf(field) });
      if (inner.mute) return null;
    }
    if (isCodeEditor(element)) {
      const input = element.querySelector("[contenteditable=true][role=textbox]") ?? element;
      const name = givenName(input);
      Object.assign(inner, { control: "declared", flat: false });
      return add("control", "textbox", {
        element: input,
        label: name ? `${name}, code editor:` : "Code editor:",
      });
    }
    const declared = declaredRole(element);
    if (declared) {
      if (standIn(element)) return null;
      const field = isField(element);
      Object.assign(inner, { control: "declared", flat: true, mute: field });
      return add("control", declared, { label: field ? nameOf(element) : "" });
    }
    if (!rect.height) {
      // A list of floating items has no height, and may still handle their events.
      this.isImpliedControl(element, style, rect, outer, inner);
      return null;
    }
    if (outer.control !== "declared" && isSurface(element, rect)) {
      const drawing = element.localName === "svg";
      inner.diagram = drawing && !inner.charted && isDiagram(element);
      if (
        outer.charted &&
        this.marks.some(
          (mark) =>
            mark.kind === "surface" && mark.rect.top === rect.top && mark.rect.left === rect.left,
        )
      )
        return null;
      if (
        !drawing ||
        inner.diagram ||
        ask("listens", element) ||
        element.querySelector("rect,text")
      ) {
        const label = givenName(element);
        return add("surface", element.localName, { label, size: { size: sizeText(rect) } });
      }
    }
    const region = inner.control === "declared" ? null : this.regionOf(element, style, inner);
    const implied = this.isImpliedControl(element, style, rect, outer, inner);
    if (region) return add("region", region.role, { size: region.size });
    if (!implied || (inner.charted && element instanceof SVGElement && !element.textContent))
      return null;
    Object.assign(inner, { control: "implied", flat: outer.flat || rect.height < 150 });
    return add("control", element.localName);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {Setting} inner @returns {Pick<Mark, "role" | "size"> | null} */
  regionOf(element, style, inner) {
    if (style.display === "inline" || element instanceof SVGElement) return null;
    const rows = rowCount(element);
    if (rows) return { role: "table", size: { rows: String(rows) } };
    const cards = inner.flat || inner.days || inner.cards?.has(element) ? [] : cardsIn(element);
    if (cards.length && !inner.cards?.has(cards[0])) {
      inner.cards = new Set(cards);
      return { role: "list", size: { items: String(cards.length) } };
    }
    return scrollsItself(element, style) ? { role: "scrollable", size: {} } : null;
  }

  /**
   * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect
   * @param {Setting} outer @param {Setting} inner
   */
  isImpliedControl(element, style, rect, outer, inner) {
    if (outer.control === "declared" || outer.mute || element.matches("html,body")) return false;
    if (outer.delegates?.has(element) || isSide(element, style)) return true;
    if (!actsAsControl(element, style.cursor !== outer.cursor && INVITING.test(style.cursor)))
      return false;
    const items = outer.cards?.has(element) ? [] : delegatesOf(element);
    if (items.length) {
      inner.delegates = new Set(items);
      return false;
    }
    return rect.width * rect.height < this.largeArea || !element.firstElementChild;
  }

  /** @param {Mark} mark @param {boolean} hasWords @param {boolean} hasMarks @param {boolean} drawn */
  close(mark, hasWords, hasMarks, drawn) {
    const { element } = mark;
    if (mark.kind !== "control") return;
    this.pieces.push("end");
    if (mark.label || isField(element)) return;
    const declared = declaredRole(element);
    if (!drawn && !hasWords && !element.firstElementChild) mark.role = "";
    else if (!declared && hasMarks && !this.leadsWithWords(mark)) mark.role = "";
    else if (!hasWords) {
      const beside = /^(checkbox|radio|switch|combobox)$/.test(declared) ? textBeside(element) : "";
      // Its words may lie just out of sight, or be pushed aside for a picture.
      const own = textOf(element, 150);
      const unseen = /[\p{L}\p{N}]/u.test(own) && !hasMarks ? own : "";
      mark.label = givenName(element) || beside || unseen || iconName(element);
      if (
        !unseen &&
        element.textContent?.trim() === mark.label &&
        (own || !element.firstElementChild) &&
        !givenName(element)
      )
        mark.label = "";
      mark.wordless = !mark.label && !own && !element.matches("[type=checkbox],[type=radio]");
    } else if (declared === "combobox" || (element.textContent?.trim().length ?? 0) < 3) {
      const given = givenName(element);
      if (given && !element.textContent?.includes(given)) mark.label = `${given}:`;
    } else if (!declared && !hasMarks) {
      // A drawn menu keeps its name on a field that cannot be seen.
      const field = element.querySelector("input[role=combobox]");
      const given =
        field &&
        (givenName(field) ||
          labelsOf(field)
            .map((label) => textOf(label))
            .join(" "));
      if (given) mark.label = `${given}:`;
    }
  }

  /** Whether a mark has words of its own before the next mark. @param {Mark} mark */
  leadsWithWords(mark) {
    for (const piece of this.pieces.slice(this.pieces.lastIndexOf(mark) + 1)) {
      if (typeof piece === "object") return "text" in piece;
    }
    return false;
  }
}

/** @param {Element | null} element @param {Box} clip */
function isDrawnIn(element, clip) {
  return element !== null && overlaps(element.getBoundingClientRect(), clip);
}
