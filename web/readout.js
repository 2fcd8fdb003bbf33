// A line of text that reads out the parts of a picture, by pointer, by touch and by keyboard.
import { html } from "./dom.js";

/**
 * @param {HTMLElement | SVGElement} picture
 * @param {string} label
 * @param {() => {element: Element, words: string}[]} parts Those that can be read now.
 */
export function readoutOf(picture, label, parts) {
  const readout = html(
    "p",
    { class: "readout", "aria-live": "polite" },
    "Point, tap or use the arrow keys to read it.",
  );
  let chosen = 0;
  const choose = (/** @type {number} */ index) => {
    const all = parts();
    if (all.length === 0) return;
    chosen = Math.max(0, Math.min(index, all.length - 1));
    picture.querySelector(".read")?.classList.remove("read");
    all[chosen].element.classList.add("read");
    readout.textContent = all[chosen].words;
  };
  const chooseNearest = (/** @type {any} */ { clientX: x, clientY: y }) => {
    const distances = parts().map(({ element }) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const outside = Math.hypot(
        Math.max(left - x, 0, x - right),
        Math.max(top - y, 0, y - bottom),
      );
      return outside + Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y) / 1000;
    });
    choose(distances.reduce((best, each, i) => (each < distances[best] ? i : best), 0));
  };
  picture.setAttribute("tabindex", "0");
  picture.setAttribute("role", "group");
  picture.setAttribute("aria-label", label);
  for (const kind of ["pointermove", "pointerdown"]) picture.addEventListener(kind, chooseNearest);
  picture.addEventListener("focus", () => choose(chosen));
  picture.addEventListener("keydown", (/** @type {any} */ event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    choose(chosen + (["ArrowLeft", "ArrowUp"].includes(event.key) ? -1 : 1));
  });
  return readout;
}
