// The page of a scaling study.
import { chart, marker, mostLines } from "./chart.js";
import { textTable } from "./communication.js";
import { hint, html, notice, replace, section, svg, toolbar } from "./dom.js";
import { scaledFunctions } from "./functions.js";
import { Table } from "./table.js";
import { counted, duration, exactShare, nameOf, share, times } from "./units.js";

/** @import { Curve, Scaling } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */

/** Time and efficiency. Choosing a line in the key stresses it. @type {(ranks: number[], all: Curve[]) => Child[]} */
function chartsOf(ranks, all) {
  const curves = all.toSorted((a, b) => Number(b.share) - Number(a.share)).slice(0, mostLines);
  const isAmbiguous = (/** @type {Curve} */ curve) =>
    curves.some((other) => other !== curve && nameOf(other) === nameOf(curve));
  const names = curves.map((curve) =>
    isAmbiguous(curve) ? `${nameOf(curve)} in ${curve.stage}` : nameOf(curve),
  );
  const charts = html("div", { class: "charts" });
  const idealKey = html("span", { class: "swatch" });
  /** @type {number | undefined} */
  let stressed;

  const draw = () => {
    const seconds = curves.map((curve, i) => ({
      name: names[i],
      values: curve.seconds,
      ideal: curve.ideal,
    }));
    const efficiency = curves.map((curve, i) => ({
      name: names[i],
      values: curve.efficiency,
      ideal: ranks.map(() => 1),
    }));
    replace(charts, [
      chart("Time", ranks, seconds, duration, stressed),
      chart("Efficiency", ranks, efficiency, exactShare, stressed),
    ]);
    replace(idealKey, [html("i", { class: "dashed" }), `Ideal for ${names[stressed ?? 0]}`]);
    buttons.forEach((button, line) =>
      button.setAttribute("aria-pressed", String(line === stressed)),
    );
  };
  const buttons = names.map((name, line) => {
    const click = () => {
      stressed = stressed === line ? undefined : line;
      draw();
    };
    return html(
      "button",
      { class: "chip", click },
      svg("svg", { viewBox: "-6 -6 12 12", "aria-hidden": true }, marker(line, 0, 0)),
      name,
    );
  });
  draw();
  return [
    toolbar(...buttons, idealKey),
    charts,
    all.length > mostLines && hint(`The ${mostLines} longest are drawn. The table has more.`),
  ];
}

/** @param {Scaling} scaling */
function partTable({ ranks, curves }) {
  /** @type {(count: number, i: number) => Column<Curve>} */
  const onRanks = (count, i) => ({
    title: counted(count, "rank"),
    help: "Time and efficiency. Sorts by time",
    key: (curve) => curve.seconds[i],
    show: (curve) =>
      html(
        "span",
        { title: `Speed-up: ${times(curve.speedup[i])}` },
        duration(curve.seconds[i]),
        i > 0 && html("small", { class: "efficiency" }, share(curve.efficiency[i])),
      ),
  });
  /** @type {Column<Curve>[]} */
  const columns = [
    {
      title: "Event",
      kind: "name",
      key: (curve) => curve.event ?? "",
      show: (curve) =>
        curve.event ?? html("b", {}, curve.stage ? "The whole stage" : "The whole run"),
    },
    {
      title: "Stage",
      kind: "name",
      key: (curve) => curve.stage ?? "",
      show: (curve) => html("small", {}, curve.stage),
    },
    ...ranks.map(onRanks),
    {
      title: "Speed-up",
      help: "From the fewest ranks to the most",
      key: (curve) => curve.speedup[ranks.length - 1],
      show: (curve) => times(curve.speedup[ranks.length - 1]),
    },
    {
      title: "Stops scaling after",
      key: (curve) => curve.stops_after,
      show: (curve) => curve.stops_after !== null && counted(curve.stops_after, "rank"),
    },
  ];
  return new Table(curves, columns, { noun: "row", key: [], limit: 100 }).element;
}

/** @type {(scaling: Scaling) => Child[]} */
export function scalingPage(scaling) {
  const { ranks, curves } = scaling;
  const events = curves.filter(({ kind }) => kind === "event");
  const stages = curves.filter(({ kind }) => kind === "stage");
  return [
    html(
      "div",
      { class: "top" },
      html(
        "div",
        { class: "verdict" },
        ...scaling.verdict.map((sentence) => html("p", {}, sentence)),
      ),
      notice("caution", scaling.warnings),
    ),
    section("stages", "The run and its stages", ...chartsOf(ranks, [curves[0], ...stages])),
    events.length > 0 && section("events", "Top events", ...chartsOf(ranks, events)),
    section(
      "parts",
      "Time and efficiency",
      hint("The percentage beside a time is its efficiency."),
      partTable(scaling),
      scaling.rows_left_out > 0 &&
        hint(
          `The shortest ${counted(scaling.rows_left_out, "row")} are left out; \`--top\` shows more.`,
        ),
    ),
    scaling.tables.length > 0 &&
      section("ratios", "Parallel efficiency", ...scaling.tables.map(textTable)),
    scaledFunctions(scaling),
  ];
}
