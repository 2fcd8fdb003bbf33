// The sampled functions, on all three kinds of page.
import { goTo, hint, html, percentOf, replace, section, swatch } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { Table } from "./table.js";
import { duration, share, times } from "./units.js";

/** @import { Comparison, Figure, Line, Run, SampledFunction, Scaling, Stacks } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */

/** @type {<Item>(title: string, key: (item: Item) => string) => Column<Item>} */
const textColumn = (title, key) => ({ title, kind: "name", key, show: key });

/** @type {<Item>(title: string, key: (item: Item) => Figure, help?: string) => Column<Item>} */
const secondsColumn = (title, key, help) => ({
  title,
  help,
  key,
  show: (item) => (key(item) ? duration(key(item)) : ""),
});

/** @param {{file: string, line: Figure}} place */
const lineText = ({ file, line }) => (line === null ? "" : `${file.split("/").at(-1)}:${line}`);

/** @param {SampledFunction} chosen */
function callersAndLines(chosen) {
  /** @type {(title: string, items: Line[], words: (item: any) => string) => Child} */
  const list = (title, items, words) =>
    items.length > 0 &&
    html(
      "div",
      {},
      html("h3", {}, title),
      html(
        "dl",
        { class: "facts" },
        ...items.flatMap((item) => [
          html("dt", {}, duration(item.seconds)),
          html("dd", { title: item.file }, words(item)),
        ]),
      ),
    );
  return [
    list(`Callers of ${chosen.name}`, chosen.callers, (each) => `${each.name} ${lineText(each)}`),
    list(`Hot lines of ${chosen.name}`, chosen.lines, lineText),
  ];
}

/** @type {(functions: SampledFunction[], seconds: number) => {parts: Child[], select: (chosen: SampledFunction) => void}} */
function functionTable(functions, seconds) {
  const all = (/** @type {SampledFunction} */ each) => each.own + each.other_threads;
  const details = html("div", { class: "function-details", "aria-live": "polite" });
  const select = (/** @type {SampledFunction} */ chosen) => {
    replace(details, callersAndLines(chosen));
    table.mark(chosen);
  };
  const part = (/** @type {number} */ time, /** @type {string} */ colour) =>
    html("i", {
      style: `width: ${percentOf(time / all(functions[0]))}; background: var(${colour})`,
    });
  /** @type {Column<SampledFunction>[]} */
  const columns = [
    textColumn("Function", (each) => each.name),
    secondsColumn("Own time", (each) => each.own, "Of the main thread, without what it calls"),
    { title: "Of run", key: (each) => each.own, show: (each) => share(each.own / seconds) },
    {
      title: "All threads",
      kind: "bar",
      key: all,
      show: (each) =>
        html(
          "div",
          { class: "stack" },
          part(each.own, each.kind === "mpi" ? "--waiting" : "--work"),
          part(each.other_threads, "--work-pale"),
        ),
    },
    secondsColumn("Other threads", (each) => each.other_threads, "On a core, added up"),
    secondsColumn("Error", (each) => each.error, "Of the own time, for 95% confidence"),
    secondsColumn("Inclusive", (each) => each.inclusive, "With what it calls"),
    {
      title: "Most/mean",
      needs: "room",
      key: (each) => (each.max === each.min ? null : Number(each.max) / each.own),
      show: (each) => each.max !== null && times(each.max / each.own),
    },
    textColumn("Where", (each) => lineText(each) || each.library),
  ];
  const table = new Table(functions, columns, {
    noun: "function",
    sortedBy: "All threads",
    select,
    key: [hint("Choose a function to see its callers and lines.")],
  });
  select(functions[0]);
  return { parts: [table.element, details], select };
}

/** @param {SampledFunction[]} functions */
function hotLines(functions) {
  const lines = functions
    .flatMap(({ name, lines }) => lines.map((line) => ({ ...line, name })))
    .sort((a, b) => b.seconds - a.seconds);
  if (lines.length === 0)
    return hint(
      "To see lines, compile with `-g`, and make this page with `flopwatch view` where the program is.",
    );
  /** @type {Column<Line & {name: string}>[]} */
  const columns = [
    textColumn("Line", lineText),
    secondsColumn("Own time", (each) => each.seconds, "Of all threads"),
    textColumn("Function", (each) => each.name),
    textColumn("File", (each) => each.file),
  ];
  return new Table(lines, columns, { noun: "line", sortedBy: "Own time", limit: 10 }).element;
}

/** @param {Stacks} stacks */
function stackGraph(stacks) {
  /** @type {Record<string, [colour: string, words: string]>} */
  const kinds = {
    stage: ["stage", "Stage"],
    event: ["event", "Event"],
    function: ["function", "Function"],
    python: ["python", "Python"],
    mpi: ["mpi", "MPI call"],
    unnamed: ["unnamed", "Without a name"],
    gap: ["unnamed", ""],
    other_threads: ["threads", "Other threads, added up"],
  };
  return new FlameGraph(stacks, {
    name: "stack",
    widths: stacks.seconds,
    colour: (node) => `var(--frame-${kinds[stacks.labels[stacks.label[node]].kind][0]})`,
    brief: (node) => duration(stacks.seconds[node]),
    describe: (node) =>
      `about ${duration(stacks.seconds[node])} on average; ${duration(stacks.self[node])} in itself`,
    key: Object.entries(kinds).map(
      ([kind, [colour, words]]) =>
        words &&
        stacks.labels.some((label) => label.kind === kind) &&
        swatch(`var(--frame-${colour})`, words),
    ),
  }).element;
}

/** `show` leads to a function by its name. @type {(run: Run) => {sections: Child[], show?: (name: string) => void}} */
export function sampledSections({ functions, stacks, sampling_notes, mean_seconds, ranks }) {
  const words = [...sampling_notes];
  if (functions?.length && Number(ranks) > 1) words.push("Times and shares are means over ranks.");
  const notes = words.length > 0 && html("p", { class: "hint" }, words.join(" "));
  if (!functions?.length || !stacks)
    return { sections: [notes && section("functions", "Functions", notes)] };
  const { parts, select } = functionTable(functions, Number(mean_seconds));
  const table = section("functions", "Functions", notes, ...parts);
  return {
    sections: [
      table,
      section("stacks", "Sampled stacks", stackGraph(stacks)),
      section("lines", "Hot lines", hotLines(functions)),
    ],
    show: (name) => {
      select(functions.find((each) => each.name === name) ?? functions[0]);
      goTo(table);
    },
  };
}

/** @type {(comparison: Comparison) => Child} */
export function changedFunctions({ functions }) {
  /** @type {Column<Comparison["functions"][number]>[]} */
  const columns = [
    textColumn("Function", (each) => each.name),
    textColumn("Library", (each) => each.library),
    secondsColumn("Old", (each) => each.old),
    secondsColumn("New", (each) => each.new),
    {
      title: "Difference",
      key: (each) => Math.abs(each.new - each.old),
      show: (each) => (each.new > each.old ? "+" : "") + duration(each.new - each.old),
    },
    secondsColumn("Error", (each) => each.error),
  ];
  return (
    functions.length > 0 &&
    section(
      "functions",
      "Functions",
      hint(
        "These sampled own times, summed over each rank's threads, changed by more than the error of sampling.",
      ),
      new Table(functions, columns, { noun: "function", sortedBy: "Difference" }).element,
    )
  );
}

/** @type {(scaling: Scaling) => Child} */
export function scaledFunctions({ functions, points }) {
  /** @typedef {Scaling["functions"][number]} Item */
  /** @type {Column<Item>[]} */
  const columns = [
    textColumn("Function", (each) => each.name),
    ...points.map(({ label }, i) =>
      secondsColumn(`On ${label}`, (/** @type {Item} */ each) => each.own_time[i]),
    ),
    secondsColumn("Lost", (each) => each.lost, "At the last size, against perfect scaling"),
    secondsColumn("Error", (each) => Math.hypot(each.error[0], each.error[points.length - 1])),
  ];
  return (
    functions.length > 0 &&
    section(
      "functions",
      "Functions",
      hint(
        "These are sampled own times: the slowest main thread's, or the mean over threads if that is more.",
      ),
      new Table(functions, columns, { noun: "function", sortedBy: "Lost" }).element,
    )
  );
}
