// The page of a comparison.
import { diverging, divergingKey } from "./colours.js";
import { textTable } from "./communication.js";
import { choice, hint, html, notice, percentOf, section, swatch } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { changedFunctions } from "./functions.js";
import { Table } from "./table.js";
import { amount, change, counted, duration, nameOf, share, whole } from "./units.js";

/** @import { Change, Comparison, Figure, Objection } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */

/** @param {Change[]} rows */
function changeTable(rows) {
  const size = (/** @type {Change} */ row) =>
    row.difference === null ? null : Math.abs(row.difference);
  const largest = Math.max(...rows.map((row) => Number(size(row))));
  const bar = (/** @type {Change} */ row) =>
    html(
      "div",
      { class: "both-ways" },
      html("i", {
        class: Number(row.difference) > 0 ? "more" : "less",
        style: `width: ${percentOf(Number(size(row)) / largest / 2)}`,
      }),
    );
  /** @type {(title: string, field: keyof Change, words: (value: number) => string) => Column<Change>} */
  const figure = (title, field, words) => {
    const key = (/** @type {Change} */ row) => /** @type {Figure} */ (row[field]);
    return { title, key, show: (row) => key(row) !== null && words(Number(key(row))) };
  };
  /** @type {(title: string, field: "old" | "new", spread: "old_spread" | "new_spread") => Column<Change>} */
  const side = (title, field, spread) => ({
    title,
    key: (row) => row[field],
    show: (row) =>
      row[field] !== null &&
      duration(row[field]) + (row[spread] === null ? "" : ` ±${share(row[spread])}`),
  });
  const gain = (/** @type {number} */ seconds) => (seconds > 0 ? "+" : "") + duration(seconds);
  /** @type {Column<Change>} */
  const interval = { title: "90% interval", key: (row) => row.change, show: (row) => row.interval };
  /** @type {Column<Change>[]} */
  const columns = [
    {
      title: "Event",
      kind: "name",
      key: (row) => row.event ?? "",
      show: (row) => row.event ?? html("small", {}, "The whole stage"),
    },
    {
      title: "Stage",
      kind: "name",
      key: (row) => row.stage ?? "",
      show: (row) => html("small", {}, nameOf({ kind: "stage", stage: row.stage })),
    },
    side("Old", "old", "old_spread"),
    side("New", "new", "new_spread"),
    { title: "Size of change", kind: "bar", key: size, show: bar },
    figure("Difference", "difference", gain),
    figure("Change", "change", change),
    ...(rows.some((row) => row.interval) ? [interval] : []),
    ...(rows.some((row) => row.own !== null) ? [figure("Own time", "own", gain)] : []),
    figure("Calls", "calls", change),
    figure("Per call", "per_call", change),
    { title: "Why", kind: "name", key: (row) => row.cause, show: (row) => row.cause },
  ];
  const key = [swatch("var(--less)", "Faster"), swatch("var(--more)", "Slower")];
  return new Table(rows, columns, { noun: "row", sortedBy: "Size of change", key }).element;
}

/** @param {Objection[]} objections */
function failureTable(objections) {
  /** @type {(title: string, key: (each: Objection) => string) => Column<Objection>} */
  const words = (title, key) => ({ title, kind: "name", key, show: key });
  /** @type {(title: string, side: "old" | "new") => Column<Objection>} */
  const value = (title, side) => ({
    title,
    key: (each) => each[side],
    show: (each) =>
      each.unit || !Number.isInteger(each[side])
        ? amount(each[side], each.unit)
        : whole(each[side]),
  });
  const noise = [
    words("90% interval", (each) => each.interval),
    words("Verdict", (each) => each.verdict),
  ];
  /** @type {Column<Objection>[]} */
  const columns = [
    words("Event", (each) => each.event ?? (each.stage ? "The whole stage" : "The whole run")),
    value("Old", "old"),
    value("New", "new"),
    { title: "Change", key: (each) => each.change, show: (each) => change(each.change) },
    ...(objections.some((each) => each.interval) ? noise : []),
    words("Figure", (each) => each.figure),
    words("Stage", (each) => each.stage ?? ""),
  ];
  return (
    objections.length > 0 &&
    section(
      "failures",
      "Rows that do not pass",
      new Table(objections, columns, { noun: "row", limit: 100 }).element,
    )
  );
}

/** @param {Comparison} comparison */
function changedCalls({ tree }) {
  if (!tree)
    return hint(
      "A flame graph needs a call tree on both sides: compare profiles saved by `-log_view :run.json` or by `flopwatch run`.",
    );
  const brief = (/** @type {number} */ node) =>
    tree.old[node] === 0 ? "new" : tree.new[node] === 0 ? "vanished" : change(tree.change[node]);
  const strength = 65;
  const widths = choice("Widths", ["New widths", "Old widths"], (index) =>
    graph.setWidths(index === 0 ? tree.new : tree.old),
  );
  /** @type {FlameGraph} */
  const graph = new FlameGraph(tree, {
    name: "call",
    widths: tree.new,
    colour: (node) => diverging(Number(tree.change[node]), strength),
    brief,
    describe: (node) =>
      `went from ${duration(tree.old[node])} to ${duration(tree.new[node])} on average over ranks (${brief(node)})`,
    key: [
      widths,
      divergingKey("faster", "slower", strength),
      hint("Times are means over ranks, with the stages and events inside."),
    ],
  });
  return graph.element;
}

/** @type {(comparison: Comparison) => Child[]} */
export function comparisonPage(comparison) {
  const { old_runs, new_runs, gate, rows, rows_left_out } = comparison;
  /** @type {(side: string, runs: string[]) => HTMLElement[]} */
  const listed = (side, runs) => [
    html("dt", {}, runs.length > 1 ? `${side}, the median of` : side),
    html("dd", {}, ...runs.map((run) => html("div", {}, run))),
  ];
  return [
    html(
      "div",
      { class: "top" },
      html("dl", { class: "facts" }, ...listed("Old", old_runs), ...listed("New", new_runs)),
      gate &&
        notice(
          gate.verdict === "pass" ? "good" : gate.verdict === "fail" ? "bad" : "caution",
          gate.sentences,
        ),
      ...comparison.explanation.map((sentence) => html("p", {}, sentence)),
      notice("caution", comparison.warnings),
    ),
    failureTable(gate?.objections ?? []),
    section(
      "changes",
      "Largest changes",
      hint(
        "An event's time is its slowest rank's, and a stage's is the mean over ranks, without the stages inside it.",
      ),
      changeTable(rows.slice(1)),
      rows_left_out > 0 &&
        hint(`The smallest changes, ${counted(rows_left_out, "row")}, are left out.`),
    ),
    changedFunctions(comparison),
    comparison.tables.length > 0 &&
      section("further", "Further figures", ...comparison.tables.map(textTable)),
    section("calls", "Call tree", changedCalls(comparison)),
  ];
}
