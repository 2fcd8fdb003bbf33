// Who waited, and who sent how much to whom.
import { choice, hint, html, percentOf, replace, section, swatch, toolbar } from "./dom.js";
import { rankAxis } from "./heat.js";
import { readoutOf } from "./readout.js";
import { amount, counted, duration, ranksIn } from "./units.js";

/** @import { Matrix, MpiByRank, Run, TextTable } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */

/** @type {(table: TextTable) => HTMLElement} */
export function textTable({ title, names, rows: [headings, ...rows] }) {
  const line = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
    html("tr", {}, ...cells.map((cell, i) => html(tag, { class: i < names ? "words" : "" }, cell)));
  return html(
    "div",
    { class: "plain" },
    html("h3", {}, title),
    html("table", {}, line("th", headings), ...rows.map((row) => line("td", row))),
  );
}

/** @type {(run: Run, byRank: MpiByRank) => HTMLElement} */
function waitingBars(run, { waiting, transfer }) {
  const most = Math.max(...waiting.map((seconds, i) => seconds + transfer[i]));
  const part = (/** @type {number} */ seconds, /** @type {string} */ name) =>
    html("i", { style: `height: ${percentOf(seconds / most)}; background: var(--part-${name})` });
  const bars = run.columns.map((column, i) => ({
    words: `${ranksIn(column)}: ${duration(waiting[i])} waiting, ${duration(transfer[i])} transfer`,
    element: html("div", {}, part(waiting[i], "mpi_wait"), part(transfer[i], "mpi_transfer")),
  }));
  const picture = html("div", { class: "columns" }, ...bars.map(({ element }) => element));
  return html(
    "div",
    { class: "waits" },
    html("h3", {}, "Waiting and transfer, by rank"),
    toolbar(
      swatch("var(--part-mpi_wait)", "Waiting"),
      swatch("var(--part-mpi_transfer)", "Transfer"),
      html("small", {}, `The tallest is ${duration(most)}.`),
    ),
    picture,
    rankAxis(run),
    readoutOf(picture, "Waiting and transfer", () => bars),
  );
}

/** @param {Matrix} matrix */
function matrixMap({ ranks, ranks_in_a_cell: width, flows }) {
  const across = Math.ceil(ranks / width);
  const span = (/** @type {number} */ first) => ({
    first,
    last: Math.min(first + width, ranks) - 1,
  });
  const grid = html("div", { class: "cells", style: `--across: ${across}` });
  /** @type {{element: HTMLElement, words: string}[]} */
  let cells = [];
  /** @param {number} measure The place in a flow. */
  const draw = (measure) => {
    const most = flows.reduce((soFar, flow) => Math.max(soFar, flow[measure]), 0);
    cells = flows.map((flow) => {
      const [from, to, messages, bytes] = flow;
      const strength = Math.round(15 + 85 * Math.sqrt(flow[measure] / most || 0));
      const words = `From ${ranksIn(span(from))} to ${ranksIn(span(to))}: ${amount(bytes, "B")} in ${counted(messages, "message")}`;
      const element = html("i", {
        style: `grid-area: ${from / width + 1} / ${to / width + 1}; background: color-mix(in oklab, var(--work) ${strength}%, var(--usual))`,
      });
      return { element, words };
    });
    replace(
      grid,
      cells.map(({ element }) => element),
    );
  };
  draw(3);
  const columns = Array.from({ length: across }, (_, i) => span(i * width));
  return html(
    "div",
    { class: "matrix" },
    html("h3", {}, "Traffic"),
    toolbar(
      choice("What to show", ["Bytes", "Messages"], (index) => draw(3 - index)),
      html("small", {}, "Senders run down from rank 0, and receivers across."),
    ),
    rankAxis({ columns }, 8),
    grid,
    readoutOf(grid, "Traffic", () => cells),
  );
}

/** @type {(run: Run) => Child} */
export function communicationSection(run) {
  if (run.tables.length === 0 && !run.matrix) return false;
  return section(
    "communication",
    "Communication",
    html(
      "div",
      { class: "charts" },
      run.mpi_by_rank && waitingBars(run, run.mpi_by_rank),
      run.matrix && matrixMap(run.matrix),
    ),
    run.traffic && hint(run.traffic),
    ...run.tables.map(textTable),
  );
}
