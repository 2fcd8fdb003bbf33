// Making elements. Strings only ever become text, so no name can turn into markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  return replace(element, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function replace(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string, title: string, ...children: Child[]) => HTMLElement} */
export const section = (id, title, ...children) =>
  html("section", { id, "aria-label": title }, html("h2", {}, title), ...children);

/** What stands in `backticks` is set as code. @param {string} words */
export const hint = (words) =>
  html(
    "p",
    { class: "hint" },
    ...words.split("`").map((part, i) => (i % 2 ? html("code", {}, part) : part)),
  );

/** @type {(kind: "bad" | "good" | "caution", sentences: string[]) => Child} */
export const notice = (kind, sentences) =>
  sentences.length > 0 &&
  html(
    "div",
    { class: `notice ${kind}`, role: "note" },
    ...sentences.map((each) => html("p", {}, each)),
  );

/** @type {(...children: Child[]) => HTMLElement} */
export const toolbar = (...children) => html("div", { class: "toolbar" }, ...children);

/** @type {(colour: string, words: string) => HTMLElement} */
export const swatch = (colour, words) =>
  html("span", { class: "swatch" }, html("i", { style: `background: ${colour}` }), words);

/** @type {(fraction: number) => string} */
export const percentOf = (fraction) => `${100 * Math.max(0, Math.min(fraction || 0, 1))}%`;

/** @type {(label: string, search: (lowerCase: string) => void) => HTMLInputElement} */
export const searchBox = (label, search) =>
  html("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    input: (event) => search(event.target.value.trim().toLowerCase()),
  });

/**
 * Buttons of which one is pressed, at first the first.
 * @type {(label: string, names: string[], choose: (index: number) => void) => HTMLElement}
 */
export function choice(label, names, choose) {
  const buttons = names.map((name, index) => {
    const click = () => {
      buttons.forEach((button, other) =>
        button.setAttribute("aria-pressed", String(other === index)),
      );
      choose(index);
    };
    return html("button", { "aria-pressed": index === 0, click }, name);
  });
  return html("div", { class: "choice", role: "group", "aria-label": label }, ...buttons);
}

/** @type {(figures: [label: string, value: string][]) => HTMLElement} */
export const tiles = (figures) =>
  html(
    "dl",
    { class: "tiles" },
    ...figures.map(([label, value]) =>
      html("div", {}, html("dt", {}, label), html("dd", {}, value)),
    ),
  );

/** @param {HTMLElement | null} part */
export function goTo(part) {
  if (!part) return;
  if (part instanceof HTMLDetailsElement) part.open = true;
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  part.scrollIntoView();
}
