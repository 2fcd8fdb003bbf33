// The page of a comparison.
import { diverging, divergingKey } from "./colours.js";
import { choice, hint, html, notice, percentOf, section, swatch } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { changedFunctions } from "./functions.js";
import { Table } from "./table.js";
import { change, counted, duration, nameOf, whole } from "./units.js";

/** @import { Change, Comparison, Figure } from "./data.d.ts" */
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
    figure("Old", "old", duration),
    figure("New", "new", duration),
    { title: "Size of change", kind: "bar", key: size, show: bar },
    figure("Difference", "difference", (seconds) => (seconds > 0 ? "+" : "") + duration(seconds)),
    figure("Change", "change", change),
    figure("Calls", "calls", change),
    figure("Per call", "per_call", change),
    { title: "Why", kind: "name", key: (row) => row.cause, show: (row) => row.cause },
  ];
  const key = [swatch("var(--less)", "Faster"), swatch("var(--more)", "Slower")];
  return new Table(rows, columns, { noun: "row", sortedBy: "Size of change", key }).element;
}

/** @param {Change[]} rows */
function failureTable(rows) {
  const failures = rows.flatMap((row) => row.fails.map((failure) => ({ row, ...failure })));
  /** @typedef {(typeof failures)[number]} Failure */
  /** @type {(title: string, key: (each: Failure) => string) => Column<Failure>} */
  const words = (title, key) => ({ title, kind: "name", key, show: key });
  /** @type {(title: string, side: "old" | "new") => Column<Failure>} */
  const value = (title, side) => ({
    title,
    key: (each) => each[side],
    show: (each) => (each.figure === "time" ? duration : whole)(each[side]),
  });
  /** @type {Column<Failure>[]} */
  const columns = [
    words("Event", ({ row }) => row.event ?? (row.stage ? "The whole stage" : "The whole run")),
    value("Old", "old"),
    value("New", "new"),
    { title: "Change", key: (each) => each.change, show: (each) => change(each.change) },
    words("Figure", (each) => each.figure),
    words("Stage", ({ row }) => row.stage ?? ""),
  ];
  return (
    failures.length > 0 &&
    section(
      "failures",
      "Failures",
      new Table(failures, columns, { noun: "failure", limit: 100 }).element,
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
      notice(comparison.passed ? "good" : "bad", gate ? [gate] : []),
      notice("caution", comparison.warnings),
    ),
    failureTable(rows),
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
    section("calls", "Call tree", changedCalls(comparison)),
  ];
}
