// A flame graph, with its root on top. Only frames that are wide enough to see are made.
import { onAddress, remember } from "./address.js";
import { html, percentOf, replace, searchBox, toolbar } from "./dom.js";
import { counted } from "./units.js";

/** @import { Shape } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */

const everything = -1;
const narrowestFrame = 0.002;
const frameHeight = 24;
const mostCrumbs = 12;

/** The nodes from a root down to this one. @type {(tree: Shape, node: number) => number[]} */
export function pathTo(tree, node) {
  const path = [];
  for (; node !== everything; node = tree.parent[node]) path.unshift(node);
  return path;
}

/** @type {(tree: Shape, node: number) => string} */
export const nameOfNode = (tree, node) =>
  node === everything ? "All" : tree.labels[tree.label[node]].name;

export class FlameGraph {
  #zoomed = everything;
  #query = "";
  /** @type {Map<number, number[]>} */
  #children = new Map();
  /** @type {Map<number, HTMLElement>} */
  #frames = new Map();
  /** @type {number[]} */
  #widths = [];
  #crumbs = html("nav", { class: "crumbs", "aria-label": "Zoom" });
  #matches = html("span", { class: "hint", "aria-live": "polite" });
  #graph = html("div", { class: "flame", keydown: (event) => this.#onKey(event) });
  #readout = html("p", { class: "readout", "aria-live": "polite" });
  /** @type {number[]} The widest first. */
  #found = [];
  #nextFound = 0;

  /**
   * @param {Shape} tree
   * @param {object} options
   * @param {string} options.name Its key in the page's address.
   * @param {number[]} options.widths
   * @param {(node: number) => string} options.colour
   * @param {(node: number) => string} options.brief What follows a frame's name.
   * @param {(node: number) => string} options.describe
   * @param {(node: number) => void} [options.select]
   * @param {Child[]} options.key
   */
  constructor(tree, options) {
    this.tree = tree;
    this.options = options;
    const search = searchBox("Search calls", (query) => {
      this.#query = query;
      this.#nextFound = 0;
      this.#draw();
    });
    search.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && this.#found.length > 0)
        this.zoom(this.#found[this.#nextFound++ % this.#found.length]);
      if (event.key !== "Escape" || this.#zoomed === everything) return;
      event.preventDefault();
      this.#zoomOut();
    });
    onAddress(options.name, (node) => {
      const wanted = node !== null && this.#widths[Number(node)] > 0 ? Number(node) : everything;
      if (wanted !== this.#zoomed) this.zoom(wanted);
    });
    this.element = html(
      "div",
      {},
      toolbar(search, this.#matches, ...options.key),
      this.#crumbs,
      html("div", { class: "scrolls tall" }, this.#graph),
      this.#readout,
    );
    this.setWidths(options.widths);
  }

  /** @param {number[]} widths */
  setWidths(widths) {
    this.#widths = widths;
    this.#children = new Map();
    for (const node of [...widths.keys()].sort((a, b) => widths[b] - widths[a])) {
      const parent = this.tree.parent[node];
      if (!this.#children.get(parent)?.push(node)) this.#children.set(parent, [node]);
    }
    if (!(widths[this.#zoomed] > 0)) this.#zoomed = everything;
    this.#draw();
    this.#tell(this.#zoomed);
  }

  /** @param {number} node */
  zoom(node) {
    const hadFocus =
      this.#graph.contains(document.activeElement) || this.#crumbs.contains(document.activeElement);
    this.#zoomed = node;
    this.#draw();
    this.#tell(node);
    remember(this.options.name, node === everything ? null : node, true);
    if (node !== everything) this.options.select?.(node);
    if (hadFocus) this.focus(node);
  }

  #zoomOut = () => this.zoom(this.tree.parent[this.#zoomed] ?? everything);

  /** @param {number} node */
  #tell(node) {
    replace(
      this.#readout,
      node === everything
        ? ["Click a frame to zoom. Arrow keys move, Enter zooms, and Escape goes back."]
        : [html("b", {}, nameOfNode(this.tree, node)), ` ${this.options.describe(node)}`],
    );
  }

  /** On that frame if it is wide enough to be drawn, and else on the first. @param {number} node */
  focus(node) {
    (this.#frames.get(node) ?? this.#frames.values().next().value)?.focus({ preventScroll: true });
  }

  /** @param {number} node */
  #below = (node) => this.#children.get(node) ?? [];

  /** By node: "match", or "related" if it is above or below one. */
  #search() {
    const labels = this.tree.labels.map(({ name }) => name.toLowerCase().includes(this.#query));
    /** @type {Map<number, string>} */
    const marks = new Map();
    this.#found = [];
    for (let node = this.tree.label.length - 1; this.#query && node >= 0; node--) {
      if (labels[this.tree.label[node]]) {
        marks.set(node, "match");
        if (this.#widths[node] > 0) this.#found.push(node);
      }
      if (marks.has(node)) marks.set(this.tree.parent[node], "related");
    }
    const inside = new Set(this.#found);
    this.tree.parent.forEach((parent, node) => {
      if (!inside.has(parent)) return;
      inside.add(node);
      if (!marks.has(node)) marks.set(node, "related");
    });
    this.#found.sort((a, b) => this.#widths[b] - this.#widths[a]);
    const next = this.#found.length > 0 ? ". Enter zooms to each" : "";
    this.#matches.textContent =
      this.#query && `${counted(this.#found.length, "path")} found${next}`;
    return marks;
  }

  #draw() {
    const marks = this.#search();
    const tops = this.#zoomed === everything ? this.#below(everything) : [this.#zoomed];
    const total = tops.reduce((sum, node) => sum + this.#widths[node], 0);
    this.#frames = new Map();
    let rows = 0;
    const waiting = [{ nodes: tops, left: 0, depth: 0 }];
    for (let { nodes, left, depth } of waiting) {
      for (const node of nodes) {
        const width = this.#widths[node] / total;
        if (!(width >= narrowestFrame)) break;
        this.#frames.set(node, this.#frame(node, left, width, depth, marks.get(node)));
        waiting.push({ nodes: this.#below(node), left, depth: depth + 1 });
        rows = depth + 1;
        left += width;
      }
    }
    replace(this.#graph, rows > 0 ? [...this.#frames.values()] : ["No call took any time."]);
    this.#frames.values().next().value?.setAttribute("tabindex", "0");
    this.#graph.classList.toggle("searched", this.#query !== "");
    // It never shrinks, so that the page does not jump under the pointer.
    this.#graph.style.height = `${Math.max(Math.max(rows, 1) * frameHeight, this.#graph.offsetHeight)}px`;

    const crumb = (/** @type {number} */ node) =>
      html(
        "button",
        { "aria-current": node === this.#zoomed, click: () => this.zoom(node) },
        nameOfNode(this.tree, node),
      );
    const path = pathTo(this.tree, this.#zoomed);
    const gap = path.length > mostCrumbs && " › … › ";
    replace(this.#crumbs, [crumb(everything), gap, ...path.slice(-mostCrumbs).map(crumb)]);
  }

  /** @type {(node: number, left: number, width: number, depth: number, mark?: string) => HTMLElement} */
  #frame(node, left, width, depth, mark) {
    const { colour, brief } = this.options;
    const name = nameOfNode(this.tree, node);
    const tell = () => this.#tell(node);
    const click = () => this.zoom(node);
    const place = `left: ${percentOf(left)}; width: ${percentOf(width)}; top: ${depth * frameHeight}px`;
    return html(
      "button",
      {
        class: mark,
        style: `${place}; --colour: ${colour(node)}`,
        tabindex: -1,
        "data-node": node,
        "aria-label": name,
        click,
        focus: tell,
        pointermove: tell,
      },
      width > 0.02 && html("span", {}, name, html("small", {}, ` ${brief(node)}`)),
    );
  }

  /** @param {KeyboardEvent & {target: HTMLElement}} event */
  #onKey(event) {
    const node = Number(event.target.dataset.node);
    const siblings = this.#below(this.tree.parent[node]);
    /** @type {Record<string, number | undefined>} */
    const neighbours = {
      ArrowUp: this.tree.parent[node],
      ArrowDown: this.#below(node)[0],
      ArrowLeft: siblings[siblings.indexOf(node) - 1],
      ArrowRight: siblings[siblings.indexOf(node) + 1],
    };
    if (event.key === "Escape") this.#zoomOut();
    if (!(event.key in neighbours)) return;
    event.preventDefault();
    this.#frames.get(neighbours[event.key] ?? everything)?.focus();
  }
}
