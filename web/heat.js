// Ranks against events. Each row is coloured against its own median, so a slow rank is a stripe.
import { diverging, divergingKey } from "./colours.js";
import { choice, hint, html, replace, toolbar } from "./dom.js";
import { counted, duration, nameOf, ranksIn } from "./units.js";

/** @import { ByRank, Row, Run } from "./data.d.ts" */

/** One gradient with hard stops draws a row far faster than an element for each cell. @param {ByRank} byRank */
function stripes({ seconds, median, scale }) {
  const stops = seconds.map((value, column) => {
    const colour = diverging((Number(value) - Number(median)) / Number(scale) || 0);
    return `${colour} 0 ${(100 * (column + 1)) / seconds.length}%`;
  });
  return `linear-gradient(90deg, ${stops.join()})`;
}

/** Labels for a few columns, each at its start, or centred if there is room for all. @param {Pick<Run, "columns">} run */
export function rankAxis({ columns }, most = 16) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(columns.length / most)));
  const labels = columns.flatMap(({ first }, i) =>
    i % step
      ? []
      : [html("span", { style: `width: ${(100 * step) / columns.length}%` }, String(first))],
  );
  const isOneEach = step === 1 && columns.every(({ first, last }) => first === last);
  return html("div", { class: isOneEach ? "axis centred" : "axis" }, ...labels);
}

/** @param {Run} run */
function whatColumnsMean({ columns, ranks, ranks_in_a_bin }) {
  if (columns.length === ranks) return false;
  const width = counted(columns[0].last - columns[0].first + 1, "rank");
  if (ranks_in_a_bin === 1) return hint(`Each column shows the slowest of ${width}.`);
  return hint(
    `Each column has ${width}. The profile keeps only their mean and each row's slowest rank; raise \`-log_rank_budget\` for more.`,
  );
}

export class HeatMap {
  #limit = 15;
  #column = 0;
  /** @type {Row | undefined} The one that is read out. */
  #row;
  #grid = html("div", { class: "heat" });
  #footer = html("p", { class: "hint" });
  #readout = html("p", { class: "readout", "aria-live": "polite" });

  /** @param {Run} run @param {(row: Row) => void} select */
  constructor(run, select) {
    this.run = run;
    this.select = select;
    /** @type {"work_by_rank" | "time_by_rank"} Waiting evens out the whole times, and so hides who is slow. */
    this.measure = run.rows[0].work_by_rank ? "work_by_rank" : "time_by_rank";
    const measures = choice("What to show", ["Time outside MPI", "All time"], (index) => {
      this.measure = index === 0 ? "work_by_rank" : "time_by_rank";
      this.#draw();
    });
    this.element = html(
      "div",
      {},
      toolbar(run.rows[0].work_by_rank && measures, divergingKey("under", "over the row's median")),
      this.#grid,
      this.#readout,
      this.#footer,
      whatColumnsMean(run),
    );
    this.#draw();
  }

  #draw() {
    const rows = this.run.rows.filter((row) => row[this.measure]);
    const shown = rows.slice(0, this.#limit);
    this.#readout.textContent =
      "Point at a cell, tap it or use the arrow keys to read it. Very short rows are paler.";
    replace(this.#grid, [
      html("div", {}, html("small", {}, "Rank"), rankAxis(this.run), html("small", {}, "Median")),
      ...shown.map((row, i) => this.#line(row, i)),
    ]);
    const more = () => {
      this.#limit += 100;
      this.#draw();
      this.#grid.querySelectorAll("button")[shown.length].focus();
    };
    replace(this.#footer, [
      (rows.length > shown.length || !this.run.rows.at(-1)?.time_by_rank) &&
        `The longest ${shown.length} of ${counted(this.run.rows.length, "row")}. `,
      rows.length > shown.length && html("button", { class: "link", click: more }, "Show more"),
    ]);
  }

  /** @param {Row} row @param {number} index */
  #line(row, index) {
    const byRank = /** @type {ByRank} */ (row[this.measure]);
    const { columns } = this.run;
    const isAmbiguous = this.run.rows.some((other) => other !== row && other.event === row.event);
    const place =
      row.kind === "stage" ? " (stage)" : row.event && isAmbiguous ? ` in ${row.stage}` : "";
    const name = nameOf(row) + place;
    const point = (/** @type {number} */ column) => {
      this.#row = row;
      this.#column = Math.max(0, Math.min(column, columns.length - 1));
      cells.style.setProperty("--column", String(this.#column));
      const seconds = byRank.seconds[this.#column];
      const figure =
        seconds === null
          ? "never ran"
          : `${duration(seconds)}, against a median of ${duration(byRank.median)}`;
      replace(this.#readout, [
        html("b", {}, name),
        ` on ${ranksIn(columns[this.#column])}: ${figure}`,
      ]);
    };
    const keydown = (/** @type {KeyboardEvent} */ event) => {
      if (!event.key.startsWith("Arrow")) return;
      event.preventDefault();
      point(this.#column + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0));
      const down = { ArrowUp: -1, ArrowDown: 1 }[event.key] ?? 0;
      this.#grid.querySelectorAll("button")[index + down]?.focus();
    };
    const follow = (/** @type {PointerEvent} */ event) =>
      point(Math.floor((event.offsetX / cells.offsetWidth) * columns.length));
    /** @type {HTMLElement} */
    const cells = html("button", {
      style: `background-image: ${stripes(byRank)}; --columns: ${columns.length}`,
      tabindex: index === 0 ? 0 : -1,
      "aria-label": `${name}, by rank`,
      keydown,
      click: () => this.select(row),
      focus: () => point(this.#column),
      pointermove: follow,
      pointerdown: follow,
    });
    if (row === this.#row) point(this.#column);

    return html(
      "div",
      {},
      html("span", { title: name }, nameOf(row), html("small", {}, place)),
      cells,
      html("small", {}, duration(byRank.median)),
    );
  }
}
