// The findings, each with links to its evidence.
import { goTo, html } from "./dom.js";
import { duration, nameOf, share } from "./units.js";

/** @import { Finding, Run } from "./data.d.ts" */
/** @import { Child } from "./dom.js" */
/** @typedef {{evidence: (finding: Finding) => void, code?: (name: string) => void}} Leads */

/** The part of the page that has more on a finding, by its id or by what it names. @param {Finding} finding */
function topicOf({ id, file, host }) {
  if (["slowing-down", "memory-growth"].includes(id)) return ["over-time", "the run over time"];
  if (file) return ["about-files", "the files"];
  if (host) return ["about-hosts", "the hosts"];
  if (["uneven-threads", "idle-threads", "thread-barriers"].includes(id))
    return ["about-parallel-regions", "the parallel regions"];
  return [];
}

/** @type {(run: Run, finding: Finding, leads: Leads) => Child[]} */
function linksOf(run, finding, leads) {
  const link = (/** @type {string} */ words, /** @type {() => void} */ click) =>
    html("button", { class: "link", click }, words);
  const row = run.rows[finding.row];
  const [topic, words] = topicOf(finding);
  const code = finding.function + (finding.line && ` at ${finding.line}`);
  const isSampled = run.functions?.some(({ name }) => name === finding.function);
  return [
    link(row.kind === "run" ? "See the evidence" : `See ${nameOf(row)}`, () =>
      leads.evidence(finding),
    ),
    isSampled
      ? link(`See ${code}`, () => leads.code?.(finding.function))
      : code && html("span", {}, `In ${code}`),
    topic && link(`See ${words}`, () => goTo(document.getElementById(topic))),
  ];
}

/** @type {(run: Run, leads: Leads) => HTMLElement} */
export function findingList(run, leads) {
  if (run.findings.length === 0) return html("p", {}, run.without_findings);
  const items = run.findings.map((finding) =>
    html(
      "li",
      { "data-id": finding.id },
      html("h3", {}, finding.what),
      finding.seconds !== null &&
        html(
          "span",
          { class: "stake" },
          `${duration(finding.seconds)} at stake, ${share(finding.share)}`,
        ),
      html("p", {}, finding.evidence),
      html("p", {}, html("b", {}, "Next: "), finding.advice),
      html("p", { class: "toolbar" }, ...linksOf(run, finding, leads)),
    ),
  );
  return html("ol", { class: "findings" }, ...items);
}
