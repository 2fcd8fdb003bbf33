// All that is known of the chosen event or stage.
import { hint, html, percentOf, swatch, tiles, toolbar } from "./dom.js";
import { nameOfNode, pathTo } from "./flame.js";
import { rankAxis } from "./heat.js";
import { amount, counted, duration, isPrefixed, nameOf, ranksIn, share } from "./units.js";

/** @import { Figure, Row, Run } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */

/** @type {(run: Run, row: Row) => Child[]} */
function spreadOverRanks(run, row) {
  const on = (/** @type {Figure} */ rank) => (rank !== null ? `, rank ${rank}` : "");
  const extremes = tiles([
    [`Least${on(row.min_rank)}`, duration(row.min)],
    ["Mean", duration(row.mean)],
    [`Most${on(row.max_rank)}`, duration(row.max)],
  ]);
  const caveat = run.is_rounded && hint("Least and mean are estimates, from rounded figures.");
  if (!row.time_by_rank) return [extremes, caveat];
  const bars = row.time_by_rank.seconds.map((seconds, column) => {
    const work = row.work_by_rank?.seconds[column] ?? (row.in_mpi ? 0 : seconds);
    const split = percentOf(Number(work) / Number(seconds));
    return html("i", {
      title: `${ranksIn(run.columns[column])}: ${duration(seconds)}`,
      style: `height: ${percentOf(Number(seconds) / Number(row.max))}; --work-share: ${split}`,
    });
  });
  return [
    extremes,
    html(
      "div",
      {
        class: bars.length > 64 ? "bars" : "bars apart",
        role: "img",
        "aria-label": "Time by rank",
      },
      ...bars,
    ),
    rankAxis(run, 8),
    Boolean(row.in_mpi) &&
      toolbar(swatch("var(--work)", "Outside MPI"), swatch("var(--waiting)", "In MPI")),
  ];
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

/** `show` is given a node of the tree. @type {(run: Run, row: Row, show: (node: number) => void) => Child[]} */
export function panelFor(run, row, show) {
  const place = {
    run: "",
    stage: "Stage, without the stages inside it. ",
    event: `Event in ${row.stage}. `,
  }[row.kind];
  const part = row.kind === "run" || row.share === null ? "" : `, ${share(row.share)} of the run`;
  const time = row.seconds === null ? "" : `${duration(row.seconds)}${part}.`;
  return [
    html("h2", {}, nameOf(row)),
    html("p", { class: "hint" }, place + time),
    row.other_threads_share > 0 &&
      hint(`Other threads did ${share(row.other_threads_share)} of its flops.`),
    ...(Number(run.ranks) > 1
      ? [html("h3", {}, "Time over ranks"), ...spreadOverRanks(run, row)]
      : []),
    ...(row.kind === "run" ? [] : [html("h3", {}, "Called from"), ...callersOf(run, row, show)]),
    html("h3", {}, "All metrics"),
    metricsOf(run, row),
  ];
}
