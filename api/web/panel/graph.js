// The compiled graph, laid out in layers, with the nodes that are at work lit.

import { get, isActive, isResumable } from "../lib/api.js";
import { empty, reason } from "../lib/controls.js";
import { fill, h, set, svg } from "../lib/dom.js";
import { t } from "../lib/words.js";

/** @typedef {{source: string, target: string, label: string | null, conditional: boolean}} Edge */
/** @typedef {{nodes: string[], edges: Edge[], subgraphs: Record<string, Graph>}} Graph */
/** @typedef {{x: number, y: number, layer: number, alone: boolean}} Spot */

const [WIDTH, HEIGHT, COLUMN, ROW, MARGIN] = [76, 26, 84, 58, 30];
const POLL_MS = 700;

/** @param {import("../run/feed.js").Feed} feed @param {AbortSignal} signal */
export function graphTab(feed, signal) {
  const element = h("div", { class: "tab graphs", tabindex: 0 });
  /** @param {Graph} graph */
  function show(graph) {
    const whole = draw(graph, t("wholeGraph"));
    const loops = innerGraphs(graph).map(({ names, shape }) => ({ names, ...draw(shape, t("loopOf", { names: names.join(" · ") })) }));
    fill(element, whole.element, ...loops.map((loop) => loop.element));
    let asking = false;
    async function light() {
      const underWay = isActive(feed.run.status) || isResumable(feed.run.status);
      if (asking || !element.checkVisibility()) return;
      asking = true;
      /** @type {string[][]} */
      const paths = underWay ? await get(`${feed.route}/nodes`).catch(() => []) : [];
      asking = false;
      whole.light(paths.map(([outer]) => outer), feed.progress.visited);
      for (const loop of loops) loop.light(paths.flatMap((path) => path.filter((_, n) => loop.names.includes(path[n - 1]))), new Set());
    }
    light();
    const timer = setInterval(light, POLL_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }
  get("graph").then(show, (error) => fill(element, empty("warning", reason(error))));
  return element;
}

/** Each distinct subgraph, at any depth, with the nodes that run it. @param {Graph} graph */
function innerGraphs(graph) {
  /** @type {Map<string, {names: string[], shape: Graph}>} */
  const found = new Map();
  const waiting = Object.entries(graph.subgraphs);
  for (const [name, shape] of waiting) {
    const same = found.get(shape.nodes.join()) ?? { names: [], shape };
    if (!same.names.includes(name)) same.names.push(name);
    found.set(shape.nodes.join(), same);
    waiting.push(...Object.entries(shape.subgraphs));
  }
  return [...found.values()];
}

/** A node's layer is its longest way from the start, not counting edges that lead back.
 * @param {Graph} graph */
function layers({ nodes, edges }) {
  const depth = new Map(nodes.map((name) => [name, 0]));
  /** @param {string} name @param {string[]} trail */
  function walk(name, trail) {
    depth.set(name, Math.max(depth.get(name) ?? 0, trail.length));
    const next = edges.filter(({ source, target }) => source === name && target !== name && !trail.includes(target));
    // Having reached a node, do not come to the others again by way of one that leads to it too.
    const direct = (/** @type {string} */ target) => edges.some((e) => e.target === target && e.source !== name && trail.includes(e.source));
    for (const { target } of next) if (!leadsBack(name, target) || !direct(target)) walk(target, [...trail, name]);
  }
  const distance = distances(nodes[0], edges);
  /** @param {string} from @param {string} to */
  const leadsBack = (from, to) => (distance.get(to) ?? 0) < (distance.get(from) ?? 0) && distances(to, edges).has(from);
  walk(nodes[0], []);
  return depth;
}

/** @param {string} start @param {Edge[]} edges */
function distances(start, edges) {
  const found = new Map([[start, 0]]);
  for (const [name, steps] of found) {
    for (const { source, target } of edges) if (source === name && !found.has(target)) found.set(target, steps + 1);
  }
  return found;
}

/** @param {Graph} graph @param {string} title */
function draw(graph, title) {
  const depth = layers(graph);
  /** @type {Record<string, Spot>} */
  const spots = {};
  for (const [name, layer] of depth) {
    const peers = graph.nodes.filter((other) => depth.get(other) === layer);
    spots[name] = { x: (peers.indexOf(name) - (peers.length - 1) / 2) * COLUMN, y: layer * ROW, layer, alone: peers.length === 1 };
  }
  const reach = Math.max(...Object.values(spots).map(({ x }) => x)) + COLUMN / 2 + 14;
  const [half, bottom] = [Math.max(reach + MARGIN / 2, 160), Math.max(...depth.values()) * ROW];
  const lines = graph.edges.map(({ source, target, label, conditional }) => {
    const attributes = { d: curve(spots[source], spots[target], reach), class: `edge ${conditional ? "conditional" : ""}` };
    return svg("path", { ...attributes, "marker-end": "url(#arrow)" }, svg("title", {}, `${source} → ${target} ${label ?? ""}`));
  });
  const boxes = graph.nodes.map((name) => {
    const shape = svg("rect", { x: -WIDTH / 2, y: -HEIGHT / 2, width: WIDTH, height: HEIGHT, rx: name.startsWith("__") ? 13 : 6 });
    const attributes = { transform: `translate(${spots[name].x} ${spots[name].y})`, "data-node": name };
    return svg("g", attributes, shape, svg("text", { y: 4 }, name.replaceAll("__", "")));
  });
  const head = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const frame = { viewBox: `${-half} ${-HEIGHT} ${2 * half} ${bottom + 2 * HEIGHT}`, width: 2 * half, role: "img" };
  const picture = svg("svg", frame, svg("marker", head, svg("path", { d: "M0 0 8 4 0 8z" })), ...lines, ...boxes);
  /** @param {string[]} lit @param {Set<string>} visited */
  function light(lit, visited) {
    set(picture, { "aria-label": [title, ...lit].join(": ") });
    for (const [n, name] of graph.nodes.entries()) {
      set(boxes[n], { class: `node ${lit.includes(name) ? "lit" : visited.has(name) ? "visited" : ""}` });
    }
  }
  return { element: h("figure", {}, h("figcaption", {}, title), picture), light };
}

/** Long edges go round the outside: forwards on the right, back on the left.
 * @param {Spot} from @param {Spot} to @param {number} reach */
function curve(from, to, reach) {
  const [dx, dy] = [WIDTH / 2, HEIGHT / 2];
  if (from === to) return `M${from.x + dx - 14} ${from.y - dy}c0 -20 32 -8 15 7`;
  const span = to.layer - from.layer;
  if (Math.abs(span) > 1 && from.alone && to.alone) {
    const [side, turn] = [Math.sign(span), 10 * Math.sign(span)];
    const x = side * (reach + 4 * Math.abs(span) - 8);
    return `M${side * dx} ${from.y}H${x - turn}q${turn} 0 ${turn} ${turn}V${to.y - turn}q0 ${turn} ${-turn} ${turn}H${side * dx}`;
  }
  const way = span > 0 ? 1 : -1;
  const [shift, start, end] = [way < 0 ? -16 : 0, from.y + way * dy, to.y - way * dy];
  const middle = from.y + (way * ROW) / 2;
  return `M${from.x + shift} ${start}C${from.x + shift} ${middle} ${to.x + shift} ${middle} ${to.x + shift} ${end}`;
}
