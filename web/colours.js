// Blue for less and orange for more, which colour-blind readers can tell apart.
import { html } from "./dom.js";

/** The fraction at which a colour is full. */
const fullAt = 0.5;

/** As CSS, so that it follows the theme. @param {number} fraction Above or below what is usual. */
export function diverging(fraction) {
  const strength = Math.round(100 * Math.min(Math.abs(fraction) / fullAt, 1));
  return `color-mix(in oklab, var(${fraction > 0 ? "--more" : "--less"}) ${strength}%, var(--usual))`;
}

/** @type {(less: string, more: string) => HTMLElement} */
export function divergingKey(less, more) {
  const stops = [-1, -0.5, 0, 0.5, 1].map((part) => diverging(part * fullAt));
  return html(
    "span",
    { class: "swatch scale" },
    `${100 * fullAt}% ${less}`,
    html("i", { style: `background: linear-gradient(90deg, ${stops.join()})` }),
    `${100 * fullAt}% ${more}`,
  );
}
