// Blue for less and orange for more, which colour-blind readers can tell apart.
import { html } from "./dom.js";

/** The fraction at which a colour is full. */
const fullAt = 0.5;

/**
 * As CSS, so that it follows the theme.
 * @param {number} fraction Above or below what is usual.
 * @param {number} most The percentage of the pure colour, which is less behind text.
 */
export function diverging(fraction, most = 100) {
  const strength = Math.round(most * Math.min(Math.abs(fraction) / fullAt, 1));
  return `color-mix(in oklab, var(${fraction > 0 ? "--more" : "--less"}) ${strength}%, var(--usual))`;
}

/** @type {(less: string, more: string, most?: number) => HTMLElement} */
export function divergingKey(less, more, most) {
  const stops = [-1, -0.5, 0, 0.5, 1].map((part) => diverging(part * fullAt, most));
  return html(
    "span",
    { class: "swatch scale" },
    `${100 * fullAt}% ${less}`,
    html("i", { style: `background: linear-gradient(90deg, ${stops.join()})` }),
    `${100 * fullAt}% ${more}`,
  );
}
