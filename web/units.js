// Figures as words, with three digits and a unit.

/** @import { Figure, Named } from "./data.d.ts" */

export const unknown = "–";
export const infinite = 1e300;

/** Each unit is a thousand of the one before. @type {(value: Figure, units: string[]) => string} */
function scaled(value, units) {
  if (value === null) return unknown;
  if (Math.abs(value) > infinite) return "∞";
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  const digits = Math.abs(value) >= 999.5 ? whole(value) : String(Number(value.toPrecision(3)));
  return `${digits.replace("-", "−")}\u00a0${units[unit]}`.trimEnd();
}

/** @type {(value: Figure) => string} */
export const whole = (value) => (value === null ? unknown : Math.round(value).toLocaleString("en"));

/** @type {(unit: string) => boolean} */
export const isPrefixed = (unit) => ["s", "B", "flop", "flop/s"].includes(unit);

/** @type {(value: Figure, unit?: string) => string} */
export function amount(value, unit = "") {
  if (value === null || unit === "s") return duration(value);
  const prefixes = ["", "k", "M", "G", "T", "P", "E"];
  if (isPrefixed(unit))
    return scaled(
      value,
      prefixes.map((prefix) => prefix + unit),
    );
  const number =
    Math.abs(value) >= 100 && Math.abs(value) < 1e6 ? whole(value) : scaled(value, prefixes);
  return `${number}\u00a0${unit}`.trimEnd();
}

/** @type {(seconds: Figure) => string} */
export const duration = (seconds) =>
  seconds === 0
    ? "0\u00a0s"
    : scaled(seconds === null ? null : seconds * 1e9, ["ns", "µs", "ms", "s"]);

/** @type {(fraction: Figure) => string} */
export function share(fraction) {
  if (fraction === null) return unknown;
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  return `${(100 * fraction).toFixed(fraction > 0 && fraction < 0.0995 ? 1 : 0)}%`;
}

/** For the ticks of an axis, which are round. @type {(fraction: number) => string} */
export const exactShare = (fraction) =>
  `${fraction < 1e-5 ? (100 * fraction).toExponential(0) : Number((100 * fraction).toPrecision(3))}%`;

/** @type {(fraction: Figure) => string} */
export function change(fraction) {
  if (fraction === null) return unknown;
  if (fraction > infinite) return "from 0";
  if (fraction === 0) return "0%";
  const percent = Math.abs(100 * fraction);
  const digits = percent < 0.05 ? Math.min(Math.ceil(-Math.log10(percent)), 20) : 1;
  return `${fraction > 0 ? "+" : "−"}${percent.toFixed(digits)}%`;
}

/** @type {(ratio: Figure) => string} */
export const times = (ratio) =>
  ratio === null
    ? unknown
    : ratio > infinite
      ? "∞"
      : ratio >= 100
        ? `${scaled(ratio, [""])}×`
        : `${ratio.toFixed(1)}×`;

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(span: {first: number, last: number}) => string} */
export const ranksIn = ({ first, last }) =>
  first === last ? `rank ${first}` : `ranks ${first}–${last}`;

/** @type {(row: Named) => string} */
export const nameOf = (row) => row.event ?? row.stage ?? "Whole run";
