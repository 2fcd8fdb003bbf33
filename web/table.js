// A table that can be sorted and searched. It shows its first rows until asked for more.
import { onAddress, remember } from "./address.js";
import { html, replace, searchBox, toolbar } from "./dom.js";
import { counted, whole } from "./units.js";

/** @import { Child } from "./dom.js" */

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [help]
 * @property {(item: Item) => string | number | null} key What it sorts by. Names are searched too.
 * @property {(item: Item) => Child} show
 * @property {"room" | "much-room"} [needs] Without that, it gives way to the others.
 * @property {"name" | "bar"} [kind] Otherwise a number, and left out if all are unknown or 0.
 */

/** @type {(a: string | number | null, b: string | number | null, sign: number) => number} */
function inOrder(a, b, sign) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return (
    sign *
    (typeof a === "string" ? a.localeCompare(String(b), "en", { numeric: true }) : a - Number(b))
  );
}

/** @template Item */
export class Table {
  /** @type {Map<Item, HTMLElement>} */
  #lines = new Map();
  /** @type {Item | undefined} */
  #selected;
  #query = "";
  /** @type {(item: Item) => boolean} */
  #isWanted = () => true;
  #sign = -1;
  #limit;
  #body = html("tbody");
  #footer = html("p", { class: "hint", "aria-live": "polite" });

  /**
   * @param {Item[]} items In the order of `sortedBy`, falling.
   * @param {Column<Item>[]} columns
   * @param {{noun: string, sortedBy?: string, select?: (item: Item) => void, key?: Child[], limit?: number}} options
   */
  constructor(items, columns, options) {
    this.items = items;
    this.options = options;
    this.#limit = options.limit ?? 15;
    this.columns = columns.filter(
      (column) => column.kind || column.title === options.sortedBy || items.some(column.key),
    );
    this.sortedBy = this.columns.find((column) => column.title === options.sortedBy);
    this.headings = this.columns.map((column) =>
      html(
        "th",
        { class: column.kind ?? column.needs, scope: "col" },
        html("button", { title: column.help, click: () => this.#sort(column) }, column.title),
      ),
    );
    const find = (/** @type {string} */ query) => {
      this.#query = query;
      this.#draw();
    };
    const search = searchBox(`Search ${options.noun}s`, (query) => {
      find(query);
      remember(`find-${options.noun}`, query || null);
    });
    onAddress(`find-${options.noun}`, (query) => {
      if ((query ?? "") !== this.#query) find((search.value = query ?? ""));
    });
    this.element = html(
      "div",
      {},
      options.key && toolbar(search, ...options.key),
      html(
        "div",
        { class: "scrolls" },
        html("table", {}, html("thead", {}, html("tr", {}, ...this.headings)), this.#body),
      ),
      this.#footer,
    );
    this.#draw();
  }

  /** Marks an item as the chosen one, if it is in this table. @param {Item} item */
  mark(item) {
    this.#selected = item;
    for (const [each, line] of this.#lines) line.classList.toggle("selected", each === item);
  }

  /** @param {(item: Item) => boolean} isWanted */
  filter(isWanted) {
    this.#isWanted = isWanted;
    this.#draw();
  }

  /** @param {Column<Item>} column */
  #sort(column) {
    this.#sign = column === this.sortedBy ? -this.#sign : column.kind === "name" ? 1 : -1;
    this.sortedBy = column;
    this.items = this.items.toSorted((a, b) => inOrder(column.key(a), column.key(b), this.#sign));
    this.#draw();
  }

  #draw() {
    const names = this.columns.filter((column) => column.kind === "name");
    const words = this.#query.split(/\s+/);
    const found = this.items.filter((item) => {
      const text = names
        .map((column) => column.key(item) ?? "")
        .join("\n")
        .toLowerCase();
      return this.#isWanted(item) && words.every((word) => text.includes(word));
    });
    this.#lines = new Map(found.slice(0, this.#limit).map((item) => [item, this.#line(item)]));
    replace(this.#body, [...this.#lines.values()]);
    this.columns.forEach((column, i) => {
      const order = this.#sign > 0 ? "ascending" : "descending";
      this.headings[i].setAttribute("aria-sort", column === this.sortedBy ? order : "none");
    });

    const more = () => {
      const firstNew = this.#limit;
      this.#limit += 500;
      this.#draw();
      this.#body.children[firstNew].querySelector("button")?.focus();
    };
    const hidden = found.length - this.#lines.size;
    replace(this.#footer, [
      found.length === 0 && `No ${this.options.noun} matches.`,
      hidden > 0 && `${whole(this.#lines.size)} of ${counted(found.length, this.options.noun)}. `,
      hidden > 0 &&
        html("button", { class: "link", click: more }, hidden > 500 ? "Show 500 more" : "Show all"),
    ]);
  }

  /** @param {Item} item */
  #line(item) {
    const { select } = this.options;
    const cells = this.columns.map((column, i) => {
      const shown = column.show(item);
      const inner = i === 0 && select ? "button" : column.kind === "name" && "div";
      return html(
        "td",
        { class: column.kind ?? column.needs },
        inner ? html(inner, {}, shown) : shown,
      );
    });
    const kinds = [select && "selects", item === this.#selected && "selected"];
    return html(
      "tr",
      { class: kinds.filter(Boolean).join(" "), click: select && (() => select(item)) },
      ...cells,
    );
  }
}
