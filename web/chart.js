// Lines against ranks, threads or cores, on logarithmic axes.
import { html, svg } from "./dom.js";
import { readoutOf } from "./readout.js";
import { infinite, whole } from "./units.js";

/** @import { Figure, Scaling } from "./data.d.ts" */

/** Lines differ in their markers as well as their colours. */
const markers = [
  "M-4,0a4,4 0 1,0 8,0a4,4 0 1,0 -8,0",
  "M-3.5,-3.5h7v7h-7z",
  "M0,-5l4.5,8h-9z",
  "M0,-5l5,5l-5,5l-5,-5z",
  "M0,5l4.5,-8h-9z",
  "M-1.5,-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3z",
  "M5,0l-8,4.5v-9z",
];
export const mostLines = markers.length;

/** @type {(line: number, x: number, y: number) => SVGElement} */
export const marker = (line, x, y) =>
  svg("path", { d: markers[line], transform: `translate(${x},${y})`, fill: `var(--line-${line})` });

/** Round values that enclose these. @param {number[]} values */
function ticksAround(values) {
  const least = Math.min(...values);
  const most = Math.max(...values);
  const span = Math.log10(most / least);
  const steps = span > 3 ? [1] : span > 0.7 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 3, 4, 5, 6, 8];
  const all = [];
  for (let power = Math.floor(Math.log10(least)) - 1; power <= Math.log10(most) + 1; power++)
    all.push(...steps.map((step) => step * 10 ** power));
  const first = all.findLastIndex((tick) => tick <= least * 1.000001);
  return all.slice(
    first,
    Math.max(
      all.findIndex((tick) => tick >= most * 0.999999),
      first + 1,
    ) + 1,
  );
}

/** @type {(from: number, to: number, start: number, end: number) => (value: number) => number} */
const logScale = (from, to, start, end) => (value) =>
  start + ((end - start) * Math.log(value / from)) / Math.log(to / from);

/**
 * @param {string} title
 * @param {Scaling} scaling
 * @param {{name: string, values: Figure[], ideal: Figure[]}[]} lines Only the ideal of the `stressed` one is drawn, or of the first.
 * @param {(value: number) => string} words
 * @param {number | undefined} stressed
 */
export function chart(title, { noun, points: places }, lines, words, stressed) {
  const sizes = places.map(({ size }) => size);
  // In a narrow window it is drawn narrower, and not shrunk, so that its text stays legible.
  const width = Math.min(560, document.documentElement.clientWidth - 44);
  const [height, left, right, top, bottom] = [340, 68, 24, 30, 46];
  const ideal = lines[stressed ?? 0].ideal;
  const positive = [...lines.flatMap(({ values }) => values), ...ideal]
    .map(Number)
    .filter((value) => value > 0 && value < infinite);
  const ticks = ticksAround(positive.length > 0 ? positive : [1]);
  const x = logScale(sizes[0], sizes[sizes.length - 1], left + 12, width - right);
  const y = logScale(ticks[0], ticks[ticks.length - 1], height - bottom, top);

  /** A gap in the figures is a gap in the line. @param {Figure[]} values */
  const through = (values) =>
    values
      .map((value, i) => (value ? `${values[i - 1] ? "L" : "M"}${x(sizes[i])},${y(value)}` : ""))
      .join("");
  let lastLabel = -Infinity;
  const sizeTicks = sizes.flatMap((count) => {
    const hasRoom = x(count) - lastLabel > 44;
    if (hasRoom) lastLabel = x(count);
    return [
      svg("path", { class: "grid", d: `M${x(count)},${top}V${height - bottom}` }),
      hasRoom &&
        svg(
          "text",
          { x: x(count), y: height - bottom + 18, "text-anchor": "middle" },
          whole(count),
        ),
    ];
  });
  const valueTicks = ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${left},${y(tick)}H${width - right}` }),
    svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, words(tick)),
  ]);
  const points = lines.map(({ name, values }, line) =>
    values.flatMap((value, i) =>
      value
        ? {
            element: marker(line, x(sizes[i]), y(value)),
            words: `${name} on ${places[i].words}: ${words(value)}`,
          }
        : [],
    ),
  );
  const drawn = lines.map(({ values }, line) =>
    svg(
      "g",
      { class: (stressed ?? line) === line ? "line" : "line faint" },
      svg("path", {
        d: through(values),
        fill: "none",
        stroke: `var(--line-${line})`,
        "stroke-width": 2,
      }),
      ...points[line].map(({ element }) => element),
    ),
  );
  const picture = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}` },
    svg("text", { class: "title", x: 0, y: 14 }, title),
    svg(
      "text",
      { x: (left + width - right) / 2, y: height - 6, "text-anchor": "middle" },
      `${noun[0].toUpperCase()}${noun.slice(1)}s`,
    ),
    ...sizeTicks,
    ...valueTicks,
    svg("path", { class: "ideal", d: through(ideal) }),
    ...drawn,
  );
  const readable = stressed === undefined ? points.flat() : points[stressed];
  return html(
    "div",
    {},
    picture,
    readoutOf(picture, `${title} against ${noun}s`, () => readable),
  );
}
