// Colours, sizes and places, in words, for what a person tells apart only by looking.

import { tidy } from "./dom.js";

const SHAPES = "circle,ellipse,rect,line,polygon,polyline,path,text,image,use";
const SMALLEST_DRAWING = 60;
const MOST_DESCRIBED_SHAPES = 80;
const LARGEST_ICON = 48;
const MOST_CORNERS = 12;
const LONGEST_PLACED_TEXT = 60;
const PLACED_FOR_LAYOUT =
  "ul,input,[role$=cell],[role$=header],[role=listbox],[role=menu],[role=dialog],[role=tooltip]";

/** As #rrggbb; "" if it cannot be seen. @param {string} colour */
function hexOf(colour) {
  const parts = /^rgba?\((.*)\)$/.exec(colour)?.[1].split(",").map(Number);
  if (!parts || parts[3] === 0) return "";
  const bytes = parts.slice(0, 3).map((part) => Math.round(part).toString(16).padStart(2, "0"));
  return `#${bytes.join("")}`;
}

/** @param {Element} element */
export function isShape(element) {
  return element instanceof SVGElement && element.matches(SHAPES);
}

/** The outermost <svg> around an element. @param {Element} element */
export function drawingOf(element) {
  let drawing = null;
  let at = element instanceof SVGElement ? element.ownerSVGElement : null;
  for (; at; at = at.ownerSVGElement) drawing = at;
  return drawing;
}

/** An <svg> or <canvas> that is no icon. @param {Element} element @param {DOMRect} rect */
export function isSurface(element, rect) {
  return (
    (element.localName === "canvas" || (element.localName === "svg" && !drawingOf(element))) &&
    Math.min(rect.width, rect.height) >= SMALLEST_DRAWING &&
    !element.matches("[aria-hidden=true],[role=presentation]")
  );
}

/** Logos and illustrations are made of paths, whose boxes tell nothing. @param {Element} surface */
export function isDiagram(surface) {
  const shapes = [...surface.querySelectorAll(SHAPES)];
  const paths = shapes.filter((shape) => shape.localName === "path").length;
  return shapes.length <= MOST_DESCRIBED_SHAPES && paths * 2 <= shapes.length;
}

/** The corner from which the points of an element are counted. @param {Element} element */
export function originOf(element) {
  const { left, top } = element.getBoundingClientRect();
  return { x: left + element.clientLeft, y: top + element.clientTop };
}

/** @param {number} value */
function roughly(value) {
  return Math.round(value * 2) / 2;
}

/** @param {DOMRect} rect */
export function sizeText(rect) {
  return `${Math.round(rect.width)}x${Math.round(rect.height)}`;
}

/** The most specific classes tend to come last. @param {Element} element */
function lastClasses(element) {
  const classes = tidy(element.getAttribute("class"));
  return classes.length > 50 ? classes.slice(-51).replace(/^\S* /, "") : classes;
}

/** @param {Element} shape @returns {DOMPoint[]} */
function cornersOf(shape) {
  if (shape instanceof SVGLineElement) {
    const { x1, y1, x2, y2 } = shape;
    return [
      new DOMPoint(x1.baseVal.value, y1.baseVal.value),
      new DOMPoint(x2.baseVal.value, y2.baseVal.value),
    ];
  }
  const cornered = shape instanceof SVGPolygonElement || shape instanceof SVGPolylineElement;
  if (!cornered || shape.points.length > MOST_CORNERS) return [];
  return Array.from(shape.points, ({ x, y }) => new DOMPoint(x, y));
}

/**
 * A shape's place is counted within its drawing; any other element's, within the window.
 * @param {Element} element @param {DOMRect} rect @returns {Record<string, string>}
 */
export function looksOf(element, rect) {
  const style = getComputedStyle(element);
  const drawing = drawingOf(element);
  const origin = drawing ? originOf(drawing) : { x: 0, y: 0 };
  const place = (/** @type {{x: number, y: number}} */ { x, y }) =>
    `${roughly(x - origin.x)},${roughly(y - origin.y)}`;
  const corners = cornersOf(element);
  const matrix = corners.length ? /** @type {SVGGraphicsElement} */ (element).getScreenCTM() : null;
  const line = element.localName === "line";
  const fill = line ? "" : hexOf(drawing ? style.fill : style.backgroundColor);
  const picture = /url\("(?!data:)[^"?#]*?([^/"?#]+)["?#]/.exec(
    style.content + style.backgroundImage,
  );
  // A sprite is shared by many icons, which only their classes tell apart.
  const sole = picture && style.backgroundPosition === "0% 0%";
  const looks = {
    class: drawing || sole ? "" : lastClasses(element),
    image: sole ? picture[1] : "",
    color: fill,
    stroke: drawing && !fill ? hexOf(style.stroke) : "",
    center: line ? "" : place({ x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 }),
    size: line ? "" : sizeText(rect),
    font: element.localName === "text" ? style.fontSize : "",
    points: corners.map((corner) => place(corner.matrixTransform(matrix ?? undefined))).join(" "),
  };
  return Object.fromEntries(Object.entries(looks).filter(([, value]) => value));
}

/** Where something lies that is meant to be dragged. @param {Element} element @param {DOMRect} rect */
export function placeIfMovable(element, rect) {
  if (!element.matches("[draggable=true],[class*=draggable],[class*=sortable-handle]")) return {};
  const { center, size } = looksOf(element, rect);
  return { center, size };
}

/**
 * Where a block lies whose place is its meaning, as in a calendar or a Gantt chart.
 * @param {Element} element @param {DOMRect} rect
 */
export function placeText(element, rect) {
  if (!(element instanceof HTMLElement)) return "";
  const { top, height, bottom, left, width, right } = element.style;
  if (!((top && (height || bottom)) || (left && (width || right)))) return "";
  const { length } = tidy(element.textContent);
  if (!length || length > LONGEST_PLACED_TEXT) return "";
  if (element.matches(PLACED_FOR_LAYOUT) || element.querySelector(PLACED_FOR_LAYOUT)) return "";
  // The rows and cells of a virtual list are placed too, but fill their parent and touch.
  const room = element.offsetParent?.getBoundingClientRect();
  const fills = room && (rect.width > room.width * 0.9 || rect.height > room.height * 0.9);
  const touches = [element.previousElementSibling, element.nextElementSibling].some((other) => {
    const box = other?.getBoundingClientRect();
    if (!box) return false;
    const gaps = [box.top - rect.bottom, rect.top - box.bottom];
    return [...gaps, box.left - rect.right, rect.left - box.right].some((gap) => Math.abs(gap) < 1);
  });
  if (fills && touches) return "";
  const { center, size } = looksOf(element, rect);
  return `(center=${center} size=${size}) `;
}

/** A shape that is not a control. @param {Element} shape @param {DOMRect} rect */
export function shapeText(shape, rect) {
  const looks = looksOf(shape, rect);
  if (!looks.color && !looks.stroke) return "";
  const pairs = Object.entries(looks).map(([name, value]) => `${name}=${value}`);
  return `(${shape.localName} ${pairs.join(" ")}) `;
}

/**
 * A picture that stands for a word, in the middle of a sentence. Elsewhere it is a decoration.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} rect
 */
export function iconText(element, style, rect) {
  const isWords = (/** @type {Node | null} */ node) =>
    node instanceof Text && /\p{L}/u.test(node.data);
  if (!isWords(element.previousSibling) || !isWords(element.nextSibling)) return "";
  const isDrawn =
    /url\(/.test(style.backgroundImage + style.maskImage) ||
    /^"[\ue000-\uf8ff]"/.test(getComputedStyle(element, "::before").content);
  if (!isDrawn || Math.max(rect.width, rect.height) > LARGEST_ICON) return "";
  const { class: classes, image } = looksOf(element, rect);
  const name = tidy(element.ariaLabel ?? element.getAttribute("title")) || image || classes;
  return name ? ` (icon: ${name}) ` : "";
}

/**
 * A small, empty patch of colour, such as a status light or the key of a legend.
 * @param {CSSStyleDeclaration} style @param {DOMRect} rect
 */
export function swatchText(style, { width, height }) {
  const [least, most] = [Math.min(width, height), Math.max(width, height)];
  if (least < 6 || most > 48 || most > 3 * least) return "";
  const colour = style.maskImage === "none" ? hexOf(style.backgroundColor) : "";
  return colour && colour !== "#ffffff" ? ` (${colour} box) ` : "";
}
