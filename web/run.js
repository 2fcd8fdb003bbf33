// The page of one run.
import { onAddress, remember } from "./address.js";
import { communicationSection } from "./communication.js";
import { hint, html, notice, percentOf, replace, section, swatch, tiles, toolbar } from "./dom.js";
import { findingList } from "./findings.js";
import { FlameGraph } from "./flame.js";
import { sampledSections } from "./functions.js";
import { HeatMap } from "./heat.js";
import { Panel, panelFor } from "./panel.js";
import { overTimeSection } from "./spans.js";
import { Table } from "./table.js";
import { amount, counted, duration, nameOf, share, times, whole } from "./units.js";

/** @import { Figure, Finding, Row, Run, RunTree } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */
/** @typedef {(row: Row) => void} Select */

/** @param {Run} run */
const howToMeasure = (run) =>
  run.from_petsc
    ? "run the program under `flopwatch run`, and view the profile that it saves"
    : "run with `-log_view :run.json`, and view that profile or the run's live snapshots";

/** Zeros are left blank, so that the rest stands out. @type {(title: string, field: keyof Row, words: (value: Figure) => string, help?: string) => Column<Row>} */
function figureColumn(title, field, words, help) {
  const key = (/** @type {Row} */ row) => /** @type {Figure} */ (row[field]);
  return {
    title,
    help,
    key,
    show: (row) =>
      field === "seconds"
        ? (row.time_error > 0 ? "~" : "") + words(key(row))
        : key(row) === 0
          ? ""
          : words(key(row)),
  };
}

const gpuColumns = [
  figureColumn("On GPU", "gpu_share", share, "Of the flops"),
  figureColumn("GPU copies", "gpu_copies", amount, "To and from it, on all ranks together"),
];

/** @param {Run} run */
function headlineFigures({ rows: [all], ranks, seconds, account, is_rounded }) {
  const atLeast = is_rounded ? ", at least" : "";
  /** @type {[string, Figure, (value: Figure) => string][]} */
  const figures = [
    ["Time", seconds, duration],
    ["Ranks", ranks, whole],
    ["Flop rate", all.flop_rate, (rate) => amount(rate, "flop/s")],
    [
      Number(ranks) > 1 ? "In MPI, on average" : "In MPI",
      account.length > 0 ? null : all.in_mpi,
      share,
    ],
    ["Messages", all.messages, amount],
    ["Data moved by MPI", all.bytes, (bytes) => amount(bytes, "B")],
    [`Flops on the GPU${atLeast}`, all.gpu_share, share],
    [`Copied to and from it${atLeast}`, all.gpu_bytes, (bytes) => amount(bytes, "B")],
  ];
  return tiles(
    figures.filter(([, value]) => value).map(([label, value, words]) => [label, words(value)]),
  );
}

/** @param {Run} run */
function accountBar({ account, ranks }) {
  const colour = (/** @type {string} */ name) => `var(--part-${name})`;
  const parts = account.map((part) =>
    html("i", {
      title: `${part.label}: ${duration(part.seconds)}`,
      style: `width: ${percentOf(part.share)}; background: ${colour(part.name)}`,
    }),
  );
  const key = account
    .filter((part) => part.share >= 0.005)
    .map((part) => swatch(colour(part.name), `${part.label} ${share(part.share)}`));
  return html(
    "div",
    { class: "account" },
    html("div", { class: "stack" }, ...parts),
    toolbar(...key, Number(ranks) > 1 && html("small", {}, "Means over ranks")),
  );
}

/** @type {(stages: Row[], select: Select) => Table<Row>} */
function stageTable(stages, select) {
  const longest = Number(stages[0]?.seconds);
  const part = (/** @type {Figure} */ seconds, /** @type {string} */ colour) =>
    html("i", {
      style: `width: ${percentOf(Number(seconds) / longest)}; background: var(${colour})`,
    });
  /** @type {Column<Row>[]} */
  const columns = [
    { title: "Stage", kind: "name", key: nameOf, show: nameOf },
    figureColumn("Time", "seconds", duration, "The mean over ranks"),
    figureColumn("Of run", "share", share),
    {
      title: stages.some((row) => row.mpi) ? "Work and MPI" : "Share",
      kind: "bar",
      key: (row) => row.seconds,
      show: (row) =>
        html(
          "div",
          { class: "stack" },
          part(row.work ?? row.seconds, "--work"),
          part(row.mpi, "--waiting"),
        ),
    },
    figureColumn("Work", "work", duration, "Outside MPI"),
    figureColumn("In MPI", "mpi", duration),
    figureColumn("Waiting", "waiting", duration, "In MPI, until the partners came"),
    figureColumn("Flop rate", "flop_rate", (rate) => amount(rate, "flop/s")),
    ...gpuColumns,
  ];
  return new Table(stages, columns, { noun: "stage", sortedBy: "Time", select });
}

/** @type {(run: Run, events: Row[], select: Select) => Table<Row>} */
function eventTable(run, events, select) {
  const longest = Number(events[0]?.seconds);
  const isParallel = Number(run.ranks) > 1;
  const range = (/** @type {Row} */ { min, mean, max, seconds }) => {
    const at = (/** @type {Figure} */ value) => percentOf(Number(value) / longest);
    return html(
      "div",
      {
        class: "range",
        title: `least ${duration(min)}, mean ${duration(mean)}, most ${duration(max)}`,
      },
      html("i", { class: "most", style: `width: ${at(seconds)}` }),
      html("i", { class: "least", style: `width: ${at(isParallel ? min : seconds)}` }),
      isParallel && mean !== null && html("i", { class: "mean", style: `left: ${at(mean)}` }),
    );
  };
  /** @type {(Column<Row> | false)[]} */
  const columns = [
    { title: "Event", kind: "name", key: nameOf, show: nameOf },
    events.some((row) => row.stage !== events[0].stage) && {
      title: "Stage",
      kind: "name",
      key: (row) => row.stage ?? "",
      show: (row) => html("small", {}, row.stage),
    },
    figureColumn("Time", "seconds", duration, "On the slowest rank, with the events inside it"),
    figureColumn("Of run", "share", share),
    {
      title: isParallel ? "Over ranks" : "Share",
      help: "Sorts by the mean",
      kind: "bar",
      key: (row) => row.mean ?? row.seconds,
      show: range,
    },
    isParallel && {
      ...figureColumn("Most/least", "ratio", times, "The slowest rank's time over the fastest's"),
      show: (row) => (row.is_on_all ? times(row.ratio) : "not on all"),
    },
    figureColumn("Calls", "calls", amount, "On the rank with most"),
    figureColumn(
      "Flop rate",
      "flop_rate",
      (rate) => amount(rate, "flop/s"),
      "Of all ranks together",
    ),
    ...gpuColumns,
    figureColumn("In MPI", "in_mpi", share, "Of its mean time"),
    figureColumn("Waiting", "waiting", duration, "In MPI until the partners came, as a mean"),
    { ...figureColumn("Messages", "messages", amount, "Of all ranks together"), needs: "room" },
    {
      ...figureColumn(
        "Data",
        "bytes",
        (bytes) => amount(bytes, "B"),
        "In messages, collectives and windows",
      ),
      needs: "much-room",
    },
    {
      ...figureColumn(
        run.from_log ? "Reductions" : "Collectives",
        "reductions",
        amount,
        "On each rank",
      ),
      needs: "much-room",
    },
  ];
  const hasMeans = events.some((row) => row.mean !== null);
  const key = isParallel
    ? [
        swatch("var(--work)", "Fastest rank"),
        hasMeans && html("span", { class: "swatch" }, html("i", { class: "mean" }), "Mean"),
        swatch("var(--work-pale)", "Slowest rank"),
      ]
    : [];
  return new Table(
    events,
    columns.filter((column) => column !== false),
    { noun: "event", sortedBy: "Time", select, key },
  );
}

/** @type {(tree: RunTree, select: (node: number) => void) => FlameGraph} */
function callGraph(tree, select) {
  const kinds = {
    stage: "Stage",
    event: "Event",
    mpi: "MPI call",
    threads: "Other threads, added up",
  };
  const describe = (/** @type {number} */ node) => {
    const calls = tree.calls[node];
    const part =
      tree.share[node] === null ? "added over threads" : `${share(tree.share[node])} of the run`;
    return `${duration(tree.seconds[node])} on average, ${part}; ${duration(tree.self[node])} in itself${calls ? `; ${counted(calls, "call")}` : ""}`;
  };
  return new FlameGraph(tree, {
    name: "call",
    widths: tree.seconds,
    colour: (node) => `var(--frame-${tree.labels[tree.label[node]].kind})`,
    brief: (node) => duration(tree.seconds[node]),
    describe,
    select,
    key: Object.entries(kinds).map(
      ([kind, name]) =>
        tree.labels.some((label) => label.kind === kind) && swatch(`var(--frame-${kind})`, name),
    ),
  });
}

/** @type {(run: Run, select: Select) => Child} */
function rankMap(run, select) {
  if (run.columns.length > 0) return new HeatMap(run, select).element;
  if (run.ranks === 1) return hint("With one rank, there is nothing to compare.");
  if (!run.from_log)
    return hint(
      "This profile keeps only sums over its ranks. To tell them apart, raise `-log_rank_budget`.",
    );
  return hint(`This log has no figures for each rank. To get them, ${howToMeasure(run)}.`);
}

/** @param {Run} run */
function factLists({ facts }) {
  const lists = facts.map(({ title, pairs }) =>
    html(
      "details",
      {
        id: `about-${title.toLowerCase().replaceAll(" ", "-")}`,
        open: pairs.length <= 12 ? "" : undefined,
      },
      html("summary", {}, title),
      html(
        "dl",
        { class: "facts" },
        ...pairs.flatMap(({ name, value }) => [html("dt", {}, name), html("dd", {}, value)]),
      ),
    ),
  );
  return html("div", {}, ...lists);
}

/** @type {(run: Run) => Child[]} */
export function runPage(run) {
  const panel = new Panel();
  const showInTree = (/** @type {number} */ node) => {
    panel.close();
    const shown = chosen;
    graph?.zoom(Number(run.tree?.parent[node]));
    show(shown);
    graph?.element.scrollIntoView({ block: "center" });
    graph?.focus(node);
  };
  /** @type {(row: Row, finding?: Finding) => void} */
  const show = (row, finding) => {
    chosen = row;
    panel.fill(panelFor(run, row, showInTree, finding));
    for (const table of [stages, events]) table.mark(row);
  };
  /** @type {(row: Row, finding?: Finding) => void} */
  const select = (row, finding) => {
    show(row, finding);
    remember(
      "chosen",
      finding ? `finding-${run.findings.indexOf(finding)}` : run.rows.indexOf(row),
    );
    panel.open();
  };
  const filterNote = html("p", { class: "hint" });
  const filterEvents = (/** @type {string | null} */ stage) => {
    events.filter((row) => stage === null || row.stage === stage);
    replace(filterNote, [
      stage !== null && `Only those in ${stage}. `,
      stage !== null &&
        html("button", { class: "link", click: () => filterEvents(null) }, "Show all stages"),
    ]);
    remember("stage", stage);
  };

  const eventRows = run.rows.filter(({ kind }) => kind === "event");
  const stageRows = run.rows.filter(({ kind }) => kind === "stage");
  const stages = stageTable(stageRows, (row) => {
    select(row);
    if (stageRows.length > 1) filterEvents(row.stage ?? null);
  });
  const events = eventTable(run, eventRows, select);
  const { tree } = run;
  const first = run.findings.find(({ row }) => row > 0);
  let chosen = run.rows[0];
  onAddress("stage", filterEvents);
  onAddress("chosen", (key) => {
    const finding = key === null ? first : run.findings.find((_, i) => key === `finding-${i}`);
    show(run.rows[finding?.row ?? Number(key ?? -1)] ?? eventRows[0] ?? run.rows[0], finding);
  });
  const graph =
    tree && callGraph(tree, (node) => tree.row[node] !== null && show(run.rows[tree.row[node]]));
  const sampled = sampledSections(run);
  const leads = {
    evidence: (/** @type {Finding} */ finding) => select(run.rows[finding.row], finding),
    code: sampled.show,
  };
  const caption = (/** @type {string} */ words) => Number(run.ranks) > 1 && hint(words);

  const knowsMpi = run.rows[0].mpi !== null;
  const mpiKey = knowsMpi
    ? toolbar(swatch("var(--work)", "Work"), swatch("var(--waiting)", "In MPI"))
    : Number(run.ranks) > 1 &&
      hint(
        "To split this into work and MPI, run the program under `flopwatch run`, or link `flopwatch-mpi`.",
      );
  return [
    html(
      "div",
      { class: "top" },
      headlineFigures(run),
      run.account.length > 0 && accountBar(run),
      notice("bad", run.alerts),
    ),
    section("findings", "Findings", findingList(run, leads)),
    overTimeSection(run),
    ...sampled.sections,
    section(
      "stages",
      "Stages",
      caption("Times and shares are means over ranks, without the stages inside."),
      mpiKey,
      stages.element,
    ),
    section(
      "events",
      "Events",
      eventRows.length > 0 &&
        caption("Time and its share of the run are the slowest rank's, with the events inside."),
      filterNote,
      eventRows.length > 0 ? events.element : hint("No event was recorded."),
      run.rows_left_out > 0 &&
        hint(
          `The shortest ${counted(run.rows_left_out, "row")} are left out; \`flopwatch view --event\` finds them.`,
        ),
    ),
    panel.element,
    section(
      "calls",
      "Call tree",
      graph && caption("Times are means over ranks, with all that is inside."),
      graph?.element ?? hint(`This log has no call tree. To get one, ${howToMeasure(run)}.`),
      tree?.is_whole === false && hint("The shortest paths are left out."),
    ),
    communicationSection(run),
    section("ranks", "Ranks", rankMap(run, select)),
    section("details", "Details", factLists(run)),
  ];
}
