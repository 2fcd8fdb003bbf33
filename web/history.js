// The page of a history of runs.
import { textTable } from "./communication.js";
import { hint, html, notice, replace, section, svg } from "./dom.js";
import { readoutOf } from "./readout.js";
import { amount, change, counted, nameOf } from "./units.js";

/** @import { Course, History } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */

/** @type {(course: Course) => string} */
const titleOf = (course) =>
  `${nameOf(course)}${course.event ? ` in ${course.stage}` : ""}: ${course.metric}`;

/** Each run as a point, the fitted levels and lines, and a mark at each step. @type {(course: Course, runs: History["runs"]) => HTMLElement} */
function courseChart(course, runs) {
  const width = Math.min(560, document.documentElement.clientWidth - 44);
  const [height, left, right, top, bottom] = [220, 68, 24, 24, 30];
  const known = course.values.filter((value) => value !== null);
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const margin = Math.max((most - least) / 8, Math.abs(most) / 50);
  const [low, high] = [least >= 0 ? Math.max(least - margin, 0) : least - margin, most + margin];
  const x = (/** @type {number} */ run) =>
    left + ((width - left - right) * (run + 0.5)) / runs.length;
  const y = (/** @type {number} */ value) =>
    height - bottom - ((height - bottom - top) * (value - low)) / (high - low);
  const words = (/** @type {number} */ value) => amount(value, course.unit);

  const valueTicks = [low, (low + high) / 2, high].flatMap((tick) => [
    svg("path", { class: "grid", d: `M${left},${y(tick)}H${width - right}` }),
    svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, words(tick)),
  ]);
  const day = (/** @type {number} */ run) => runs[run].date.slice(0, 10) || `Run ${run + 1}`;
  const dates = [
    svg("text", { x: left, y: height - 10 }, day(0)),
    svg("text", { x: width - right, y: height - 10, "text-anchor": "end" }, day(runs.length - 1)),
  ];
  const points = course.values.flatMap((value, i) =>
    value === null
      ? []
      : {
          element: svg("circle", {
            class: "run",
            cx: x(i),
            cy: y(value),
            r: runs.length > 200 ? 1.5 : 3,
          }),
          words: `${[runs[i].run, runs[i].date, runs[i].labels].filter(Boolean).join(", ")}: ${words(value)}`,
        },
  );
  const fit = course.segments
    .map(
      ({ first, last, start, end }) => `M${x(first - 0.5)},${y(start)}L${x(last - 0.5)},${y(end)}`,
    )
    .join("");
  let lastLabel = -Infinity;
  const marks = course.steps.flatMap(({ run, by }) => {
    const hasRoom = x(run) - lastLabel > 56;
    if (hasRoom) lastLabel = x(run);
    return [
      svg("path", { class: "step", d: `M${x(run - 0.5)},${top}V${height - bottom}` }),
      hasRoom && svg("text", { x: x(run - 0.5), y: top - 6, "text-anchor": "middle" }, change(by)),
    ];
  });
  const picture = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}` },
    ...valueTicks,
    ...dates,
    ...marks,
    svg("g", {}, ...points.map(({ element }) => element)),
    svg("path", { class: "fit", d: fit }),
  );
  return html(
    "div",
    {},
    html("h3", {}, titleOf(course)),
    picture,
    readoutOf(picture, titleOf(course), () => points),
  );
}

/** @type {(history: History) => Child[]} */
export function historyPage(history) {
  const charts = html("div", { class: "charts" });
  const draw = () =>
    replace(
      charts,
      history.courses.map((course) => courseChart(course, history.runs)),
    );
  draw();
  addEventListener("resize", draw);
  return [
    html("div", { class: "top" }, notice("caution", history.warnings)),
    section(
      "courses",
      "Over time",
      hint("Each point is a run, in order of date. The line is the fit, and dashes mark changes."),
      charts,
      history.rows_left_out > 0 &&
        hint(
          `The smallest ${counted(history.rows_left_out, "row")} are left out; \`--top\` shows more.`,
        ),
    ),
    history.tables.length > 0 && section("changes", "Changes", ...history.tables.map(textTable)),
  ];
}
