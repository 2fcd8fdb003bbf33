// The page of a folder of jobs.
import { textTable } from "./communication.js";
import { html, notice, section } from "./dom.js";

/** @import { Jobs } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */

/** @type {(jobs: Jobs) => Child[]} */
export function jobsPage({ warnings, tables: [rows, ...totals] }) {
  return [
    html("div", { class: "top" }, notice("caution", warnings)),
    section("totals", "Totals", ...totals.map(textTable)),
    section("rows", "Each job", textTable(rows)),
  ];
}
