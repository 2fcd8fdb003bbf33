// The page of a scaling study.
import { chart, marker, mostLines } from "./chart.js";
import { textTable } from "./communication.js";
import { hint, html, notice, replace, section, svg, toolbar } from "./dom.js";
import { scaledFunctions } from "./functions.js";
import { Table } from "./table.js";
import { counted, duration, exactShare, nameOf, share, times } from "./units.js";

/** @import { Curve, Point, Scaling } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./table.js" */

/** Time and efficiency. Choosing a line in the key stresses it. @type {(scaling: Scaling, all: Curve[]) => Child[]} */
function chartsOf(scaling, all) {
  const { points } = scaling;
  const weight = (/** @type {Curve} */ { kind, is_blamed, share }) =>
    kind === "run" ? Infinity : Number(is_blamed) + Number(share);
  const curves = all.toSorted((a, b) => weight(b) - weight(a)).slice(0, mostLines);
  const isAmbiguous = (/** @type {Curve} */ curve) =>
    curves.some((other) => other !== curve && nameOf(other) === nameOf(curve));
  const names = curves.map(
    (curve) =>
      (isAmbiguous(curve) ? `${nameOf(curve)} in ${curve.stage}` : nameOf(curve)) +
      (curve.base > 0 ? ` (from ${points[curve.base].label})` : ""),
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
      ideal: points.map(() => 1),
    }));
    replace(charts, [
      chart("Time", scaling, seconds, duration, stressed),
      chart(`Efficiency, against ${points[0].words}`, scaling, efficiency, exactShare, stressed),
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
  addEventListener("resize", draw);
  return [
    toolbar(...buttons, idealKey),
    charts,
    all.length > mostLines &&
      hint(`Those that the verdict names are drawn, and the longest. The table has more.`),
  ];
}

/** @param {Scaling} scaling */
function partTable({ points, curves, is_weak }) {
  const gain = (/** @type {Curve} */ { speedup, efficiency }) => {
    const last = (is_weak ? efficiency : speedup)[points.length - 1];
    return is_weak && last ? 1 / last : last;
  };
  /** @type {(point: Point, i: number) => Column<Curve>} */
  const atPoint = (point, i) => ({
    title: point.words,
    help: "Time and efficiency. Sorts by time",
    key: (curve) => curve.seconds[i],
    show: (curve) =>
      html(
        "span",
        {},
        duration(curve.seconds[i]),
        i > curve.base && html("small", { class: "efficiency" }, share(curve.efficiency[i])),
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
    ...points.map(atPoint),
    {
      title: is_weak ? "Times as long" : "Speed-up",
      help: "From the first that ran it to the last",
      key: gain,
      show: (curve) => times(gain(curve)),
    },
    {
      title: "Stops scaling after",
      key: (curve) => curve.stops_after,
      show: (curve) => curve.stops_after !== null && points[curve.stops_after].words,
    },
  ];
  return new Table(curves, columns, { noun: "row", key: [], limit: 100 }).element;
}

/** @type {(scaling: Scaling) => Child[]} */
export function scalingPage(scaling) {
  const { curves } = scaling;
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
    section("stages", "The run and its stages", ...chartsOf(scaling, [curves[0], ...stages])),
    events.length > 0 && section("events", "Top events", ...chartsOf(scaling, events)),
    section(
      "parts",
      "Time and efficiency",
      hint("The percentage beside a time is its efficiency, against the row's first time."),
      partTable(scaling),
      scaling.rows_left_out > 0 &&
        hint(
          `The shortest ${counted(scaling.rows_left_out, "row")} are left out; \`--top\` shows more.`,
        ),
    ),
    scaling.tables.length > 0 &&
      section("ratios", "Further figures", ...scaling.tables.map(textTable)),
    scaledFunctions(scaling),
  ];
}
