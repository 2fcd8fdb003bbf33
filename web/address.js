// What the reader has chosen, kept in the page's address, so that it can be reloaded, shared and
// gone back to.

/** @type {Map<string, (value: string | null) => void>} */
const restorers = new Map();
let isRestoring = false;

const choices = () => new URLSearchParams(location.hash.slice(1));

/** Null is the usual choice. A step is one that the browser's Back undoes. @type {(key: string, value: string | number | null, isStep?: boolean) => void} */
export function remember(key, value, isStep = false) {
  const all = choices();
  // A frame that has no address of its own, as in a notebook, may not change it.
  if (isRestoring || location.protocol === "about:" || all.get(key) === (value?.toString() ?? null))
    return;
  if (value === null) all.delete(key);
  else all.set(key, String(value));
  history[isStep ? "pushState" : "replaceState"](null, "", `#${all}`);
}

/** @type {(key: string, restore: (value: string | null) => void) => void} */
export const onAddress = (key, restore) => void restorers.set(key, restore);

export function restoreFromAddress() {
  isRestoring = true;
  for (const [key, restore] of restorers) restore(choices().get(key));
  isRestoring = false;
}
