// All that is known of the chosen event or stage.
import { hint, html, percentOf, replace, swatch, tiles, toolbar } from "./dom.js";
import { nameOfNode, pathTo } from "./flame.js";
import { rankAxis } from "./heat.js";
import { readoutOf } from "./readout.js";
import { amount, counted, duration, isPrefixed, nameOf, ranksIn, share } from "./units.js";

/** @import { Figure, Finding, Row, Run, Spread } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */

/** @type {(spread: Spread, words: (value: Figure) => string) => HTMLElement} */
function extremesOf({ min, mean, max, min_rank, max_rank }, words) {
  const on = (/** @type {Figure} */ rank) => (rank !== null ? `, rank ${rank}` : "");
  return tiles([
    [`Least${on(min_rank)}`, words(min)],
    ["Mean", words(mean)],
    [`Most${on(max_rank)}`, words(max)],
  ]);
}

/** `first` is the share of each bar that has the first colour. @type {(run: Run, label: string, values: Figure[], words: (value: Figure) => string, first: (column: number) => number) => Child[]} */
function barsByRank(run, label, values, words, first) {
  const most = Math.max(...values.map(Number));
  const parts = values.map((value, column) => ({
    words: `${words(value)} on ${ranksIn(run.columns[column])}`,
    element: html(
      "div",
      {},
      html("i", {
        style: `height: ${percentOf(Number(value) / most)}; --work-share: ${percentOf(first(column))}`,
      }),
    ),
  }));
  const bars = html(
    "div",
    { class: parts.length > 64 ? "bars" : "bars apart" },
    ...parts.map(({ element }) => element),
  );
  return [bars, rankAxis(run, 8), readoutOf(bars, label, () => parts)];
}

/** @type {(run: Run, row: Row) => Child[]} */
function spreadOverRanks(run, row) {
  const extremes = extremesOf(row, duration);
  const caveat = run.is_rounded && hint("Least and mean are estimates, from rounded figures.");
  if (!row.time_by_rank) return [extremes, caveat];
  const { seconds } = row.time_by_rank;
  const work = (/** @type {number} */ column) =>
    Number(row.work_by_rank?.seconds[column] ?? (row.in_mpi ? 0 : seconds[column])) /
    Number(seconds[column]);
  return [
    extremes,
    ...barsByRank(run, "Time by rank", seconds, duration, work),
    Boolean(row.in_mpi) &&
      toolbar(swatch("var(--work)", "Outside MPI"), swatch("var(--waiting)", "In MPI")),
  ];
}

/** The figure by which a finding judges. @type {(run: Run, finding: Finding) => Child} */
function evidenceOf(run, { what, evidence, measure }) {
  const words = (/** @type {Figure} */ value) => amount(value, measure.unit);
  // The time's own spread follows in any case.
  const hasSpread =
    Number(run.ranks) > 1 && measure.name !== "time" && (measure.max ?? measure.mean) !== null;
  const isNamed = (/** @type {number} */ column) => measure.is_named[column];
  return html(
    "div",
    { class: "evidence" },
    html("p", {}, html("b", {}, what), ` ${evidence}`),
    hasSpread && html("h3", {}, `Its ${measure.name}, over ranks`),
    hasSpread && extremesOf(measure, words),
    ...(hasSpread && measure.by_rank.length > 0
      ? barsByRank(run, `${measure.name} by rank`, measure.by_rank, words, (i) =>
          Number(!isNamed(i)),
        )
      : []),
    measure.is_named.includes(true) && toolbar(swatch("var(--waiting)", "Named by the finding")),
  );
}

/** @type {(run: Run, row: Row, show: (node: number) => void) => Child[]} */
function callersOf({ tree, rows, ranks }, row, show) {
  if (!tree) return [hint("Callers need a call tree.")];
  const most = 8;
  const place = rows.indexOf(row);
  const nodes = [...tree.row.keys()].filter((node) => tree.row[node] === place);
  nodes.sort((a, b) => tree.seconds[b] - tree.seconds[a]);
  const caller = (/** @type {number} */ node) => {
    const names = pathTo(tree, tree.parent[node]).map((above) => nameOfNode(tree, above));
    const path = (names.length > 3 ? ["…", ...names.slice(-3)] : names).join(" › ") || "The top";
    const calls = tree.calls[node];
    return html(
      "li",
      {},
      html("button", { class: "link", title: names.join(" › "), click: () => show(node) }, path),
      html(
        "span",
        {},
        duration(tree.seconds[node]),
        calls !== null && html("small", {}, ` ${counted(calls, "call")}`),
      ),
    );
  };
  return [
    html("ul", { class: "callers" }, ...nodes.slice(0, most).map(caller)),
    nodes.length > 0 && Number(ranks) > 1 && hint("The mean time over ranks, and the most calls."),
    nodes.length === 0 && hint("It is not in the call tree."),
    nodes.length > most && hint(`And ${counted(nodes.length - most, "shorter path")}.`),
  ];
}

/** @type {(run: Run, row: Row) => HTMLElement} */
function metricsOf(run, row) {
  const isAlone = (run.ranks ?? 1) === 1;
  const titles = isAlone ? ["Value"] : ["Least", "Mean", "Most", "Sum"];
  const lines = row.metrics.map(({ name, unit, spread: [min, mean, max, sum] }) => {
    const values = (isAlone ? [max ?? sum] : [min, mean, max, sum]).map((value) =>
      amount(value, isPrefixed(unit) ? unit : ""),
    );
    return html(
      "tr",
      {},
      html("th", { scope: "row", class: "name" }, name, unit && !isPrefixed(unit) && `, ${unit}`),
      ...values.map((value) => html("td", {}, value)),
    );
  });
  const heading = html(
    "tr",
    {},
    html("td"),
    ...titles.map((title) => html("th", { scope: "col" }, title)),
  );
  return html(
    "div",
    { class: "scrolls" },
    html("table", {}, html("thead", {}, heading), html("tbody", {}, ...lines)),
  );
}

/** `show` is given a node of the tree. @type {(run: Run, row: Row, show: (node: number) => void, finding?: Finding) => Child[]} */
export function panelFor(run, row, show, finding) {
  const place = {
    run: "",
    stage: "Stage, without the stages inside it. ",
    event: `Event in ${row.stage}. `,
  }[row.kind];
  const part = row.kind === "run" || row.share === null ? "" : `, ${share(row.share)} of the run`;
  const whose =
    Number(run.ranks) > 1 && (row.kind === "stage" ? " on average" : " on the slowest rank");
  const time = row.seconds === null ? "" : `${duration(row.seconds)}${whose || ""}${part}.`;
  return [
    html("h2", {}, nameOf(row)),
    html("p", { class: "hint" }, place + time),
    finding && evidenceOf(run, finding),
    row.time_error > 0 &&
      hint(`Only some calls were timed, so that is give or take ${duration(row.time_error)}.`),
    row.other_threads_share > 0 &&
      hint(`Other threads did ${share(row.other_threads_share)} of its flops.`),
    ...(Number(run.ranks) > 1
      ? [
          html("h3", {}, row.in_mpi ? "Time over ranks, with that in MPI" : "Time over ranks"),
          ...spreadOverRanks(run, row),
        ]
      : []),
    ...(row.kind === "run" ? [] : [html("h3", {}, "Called from"), ...callersOf(run, row, show)]),
    html("h3", {}, "All metrics"),
    metricsOf(run, row),
  ];
}

/**
 * Beside the page if there is room. Otherwise it opens over the lower half, so that the reader
 * keeps their place.
 */
export class Panel {
  /** @type {HTMLElement | null} */
  #opener = null;
  #content = html("div");
  element = html(
    "aside",
    {
      id: "chosen",
      "aria-label": "The chosen event",
      tabindex: -1,
      keydown: ({ key }) => key === "Escape" && this.close(),
    },
    html("button", { class: "chip close", click: () => this.close() }, "Close"),
    this.#content,
  );

  /** @param {Child[]} parts */
  fill = (parts) => replace(this.#content, parts);

  open() {
    this.element.classList.add("open");
    this.element.scrollTop = 0;
    this.element.animate({ outlineColor: ["var(--focus)", "transparent"] }, 700);
    if (getComputedStyle(this.element).position !== "fixed") return;
    this.#opener = /** @type {HTMLElement | null} */ (document.activeElement);
    this.element.focus({ preventScroll: true });
  }

  close() {
    this.element.classList.remove("open");
    this.#opener?.focus({ preventScroll: true });
  }
}
