// The run over time: a column for each span, and the figures of the chosen one.
import { textTable } from "./communication.js";
import { hint, html, percentOf, replace, section, swatch, toolbar } from "./dom.js";
import { amount, duration } from "./units.js";

/** @import { OverTime, Run, Span } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */

/** @type {(fraction: number, colour: string) => HTMLElement} */
const slab = (fraction, colour) =>
  html("i", { style: `height: ${percentOf(fraction)}; background: var(--${colour})` });

/**
 * The charts, from top to bottom. A column's slabs are listed from the top too.
 * @type {(overTime: OverTime, isParallel: boolean) => {title: string, key: Child[], slabs: (span: Span) => HTMLElement[]}[]}
 */
function spanCharts({ parts, spans }, isParallel) {
  const slowest = Math.max(...spans.map((span) => Number(span.per_step)));
  const largest = Math.max(...spans.map((span) => Number(span.most_memory)));
  const isSeen = (/** @type {number} */ i) => spans.some((span) => span.shares[i] >= 0.005);
  const charts = [
    slowest > 0 && {
      title: "Time per step",
      key: [html("small", {}, `The tallest is ${duration(slowest)}.`)],
      slabs: (/** @type {Span} */ span) => [slab(Number(span.per_step) / slowest, "work")],
    },
    {
      title: "Where the time went",
      key: parts.map(({ name, label }, i) => isSeen(i) && swatch(`var(--part-${name})`, label)),
      slabs: (/** @type {Span} */ span) =>
        parts.map(({ name }, i) => slab(span.shares[i], `part-${name}`)).reverse(),
    },
    largest > 0 && {
      title: "Resident memory",
      key: [
        isParallel && swatch("var(--work)", "Mean"),
        isParallel && swatch("var(--work-pale)", "Largest rank"),
        html("small", {}, `The tallest is ${amount(largest, "B")}.`),
      ],
      slabs: (/** @type {Span} */ span) => [
        slab((Number(span.most_memory) - Number(span.memory)) / largest, "work-pale"),
        slab(Number(span.memory) / largest, "work"),
      ],
    },
  ];
  return charts.filter((chart) => chart !== false);
}

/** @type {(spans: Span[]) => HTMLElement} */
function timeAxis(spans) {
  const step = Math.ceil(spans.length / 5);
  const labels = spans.map(
    ({ start }, i) =>
      i % step === 0 &&
      html(
        "span",
        { style: `width: ${percentOf(Math.min(step, spans.length - i) / spans.length)}` },
        spans.length - i > step / 2 && duration(start),
      ),
  );
  return html("div", { class: "axis" }, ...labels);
}

/** @type {(run: Run) => Child} */
export function overTimeSection({ over_time: overTime, ranks }) {
  if (!overTime) return false;
  const { spans } = overTime;
  const details = html("div", { class: "span-details", "aria-live": "polite" });
  const slider = html("input", {
    type: "range",
    min: 0,
    max: spans.length - 1,
    "aria-label": "The chosen span",
    input: () => choose(slider.valueAsNumber),
  });
  const charts = spanCharts(overTime, Number(ranks) > 1).map(({ title, key, slabs }) => {
    const columns = spans.map((span, i) =>
      html("div", { title: span.title, click: () => choose(i) }, ...slabs(span)),
    );
    const heading = toolbar(html("h3", {}, title), ...key);
    return {
      columns,
      element: html("div", {}, heading, html("div", { class: "columns" }, ...columns)),
    };
  });
  const choose = (/** @type {number} */ chosen) => {
    slider.value = String(chosen);
    slider.setAttribute("aria-valuetext", spans[chosen].title);
    for (const { columns } of charts)
      columns.forEach((column, i) => column.classList.toggle("chosen", i === chosen));
    replace(details, [html("h3", {}, spans[chosen].title), ...spans[chosen].tables.map(textTable)]);
  };
  choose(Math.max(spans.length - 2, 0));
  return section(
    "over-time",
    "Over time",
    overTime.steps && hint(overTime.steps),
    html(
      "div",
      { class: "spans" },
      ...charts.map(({ element }) => element),
      timeAxis(spans),
      slider,
    ),
    details,
    ...overTime.tables.map(textTable),
  );
}
