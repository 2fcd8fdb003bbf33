// Reads the page's data, and draws the frame around it.
import { onAddress, remember, restoreFromAddress } from "./address.js";
import { comparisonPage } from "./comparison.js";
import { goTo, html } from "./dom.js";
import { historyPage } from "./history.js";
import { jobsPage } from "./jobs.js";
import { runPage } from "./run.js";
import { scalingPage } from "./scaling.js";

/** @import { Comparison, History, Jobs, Run, Scaling } from "./data.d.ts" */

function themeSwitch() {
  const { dataset } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const setTheme = (/** @type {boolean} */ dark) => {
    dataset.theme = dark ? "dark" : "light";
    button.textContent = dark ? "Light theme" : "Dark theme";
  };
  const click = () => {
    setTheme(dataset.theme !== "dark");
    remember("theme", String(dataset.theme));
  };
  const button = html("button", { class: "chip", click });
  prefersDark.addEventListener("change", ({ matches }) => setTheme(matches));
  onAddress("theme", (theme) => setTheme(theme ? theme === "dark" : prefersDark.matches));
  return button;
}

/** @param {HTMLElement} main */
function linksInto(main) {
  const link = (/** @type {HTMLElement} */ part) => {
    // Inside a frame, as in a notebook, following the link would load the outer page.
    const click = (/** @type {Event} */ event) => {
      event.preventDefault();
      goTo(part);
    };
    return html("a", { href: `#${part.id}`, click }, part.getAttribute("aria-label"));
  };
  return html(
    "nav",
    { "aria-label": "Sections" },
    ...[...main.querySelectorAll("section")].map(link),
  );
}

/** @type {Run | Comparison | Scaling | History | Jobs} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const parts =
  data.kind === "run"
    ? runPage(data)
    : data.kind === "comparison"
      ? comparisonPage(data)
      : data.kind === "scaling"
        ? scalingPage(data)
        : data.kind === "history"
          ? historyPage(data)
          : jobsPage(data);
const content = html("main", { class: data.kind }, html("h1", {}, data.title), ...parts);
document.title = `${data.title} · flopwatch`;
document.body.append(
  html("header", {}, html("b", {}, "flopwatch"), linksInto(content), themeSwitch()),
  content,
);
restoreFromAddress();
addEventListener("popstate", restoreFromAddress);
