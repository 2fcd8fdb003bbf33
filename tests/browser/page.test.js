// The HTML reports, used as a reader would.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import {
  flopwatch,
  folder,
  isFirefox,
  newPage,
  program,
  run,
  screenshot,
  solver,
  source,
} from "./tools.js";

const sample = (name) => path.join(source, "tests/samples", name);
const read = (name) => JSON.parse(readFileSync(path.resolve(folder, name), "utf8"));

solver(3, "--n", 60, "--imbalance", 3, "-log_mpi_calls", "-log_view", ":run.html,:run.json");
const profile = read("run.json");

/** The page that the command writes, or without one the solver's. No use of it may cause a problem. */
function pageTest(title, command, use, options = {}) {
  test(title, async () => {
    if (command) flopwatch(...command, "--format", "html", "-o", "out.html");
    const { page, problems } = await newPage(options);
    await page.goto(`file://${folder}/${command ? "out" : "run"}.html`);
    await use(page);
    assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|null|\[object/);
    assert.deepEqual(problems, []);
    await screenshot(page, title);
    await page.close();
  });
}

/** Each row's texts, by heading. */
const rowsOf = (page, place) =>
  page.locator(`${place} table`).evaluate((table) => {
    const [headings, ...rows] = [...table.rows].map((row) =>
      [...row.cells].map((cell) => cell.textContent),
    );
    return rows.map((row) => Object.fromEntries(row.map((text, i) => [headings[i], text])));
  });
const column = async (page, place, heading) =>
  (await rowsOf(page, place)).map((row) => row[heading]);
const button = (place, name) => place.getByRole("button", { name, exact: true });

const prefixes = { n: 1e-9, µ: 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12 };

/** That the text is the value to three digits, in that unit. */
function assertShows(text, value, unit = "") {
  const [, digits, prefix] = text.match(new RegExp(`^([\\d.,]+)\\s?(.?)${unit}$`));
  const shown = Number(digits.replaceAll(",", "")) * (prefixes[prefix] ?? 1);
  assert.ok(Math.abs(shown - value) <= 0.00501 * value, `${text} for ${value}`);
}

pageTest(
  "sampled functions have callers, lines and stacks",
  ["view", sample("sampled.json")],
  async (page) => {
    const names = await column(page, "#functions", "Function");
    assert.deepEqual(names.slice(0, 2).sort(), ["MPI_Wait", "spin"]);
    await button(page.locator("#functions"), "MPI_Wait").click();
    assert.match(await page.locator(".function-details").innerText(), /exchange_halo hot\.c:\d+/);
    assert.match((await column(page, "#lines", "Line"))[0], /^spin\.h:\d+$/);
    assert.equal(await button(page.locator("#stacks"), "relax_cells").count(), 1);
  },
);

pageTest("the figures are the profile's", null, async (page) => {
  assert.match(await page.title(), /^poisson on 3 ranks/);
  const events = await rowsOf(page, "#events");
  assert.equal(events.length, profile.events.length);
  for (const row of events) {
    const event = profile.events.find(
      (each) => each.name === row.Event && each.stage === row.Stage,
    );
    assertShows(row.Time, event.time.max, "s");
    assertShows(row.Calls, event.count.max);
    if (event.flops.sum) assertShows(row["Flop rate"], event.flops.sum / event.time.max, "flop/s");
    const ends = event.name.startsWith("MPI_") ? 1 : 2;
    if (event.sends.sum) assertShows(row.Messages, (event.sends.sum + event.receives.sum) / ends);
  }
  const solve = (await rowsOf(page, "#stages")).find((row) => row.Stage === "Solve");
  const { time, mpi_time, mpi_wait_time } = profile.stages.find(({ name }) => name === "Solve");
  assertShows(solve.Work, time.mean - mpi_time.mean, "s");
  assertShows(solve["In MPI"], mpi_time.mean, "s");
  assertShows(solve.Waiting, mpi_wait_time.mean, "s");
  assert.match(await page.locator("#details").innerText(), /iterations\s+\d+/);
});

pageTest("waiting and traffic are drawn for each rank", null, async (page) => {
  const bars = page.locator("#communication .columns > div");
  const heights = await bars.evaluateAll((all) =>
    all.map((bar) => [...bar.children].reduce((sum, part) => sum + part.offsetHeight, 0)),
  );
  assert.ok(Math.abs(Math.max(...heights) - 160) <= 2, `${heights}`);
  assert.equal(await bars.count(), profile.total.ranks);
  await page.getByLabel("Waiting and transfer").focus();
  const [, waiting] = /^rank 0: (.*) waiting/.exec(
    await page.locator(".waits .readout").innerText(),
  );
  assertShows(waiting, profile.total.per_rank.mpi_wait_time[0], "s");
  const cells = page.locator("#communication .cells i");
  assert.equal(await cells.count(), profile.traffic.flows.length);
  await cells.first().hover();
  const readout = await page.locator(".matrix .readout").innerText();
  const [, bytes] = /^From rank 0 to rank 1: (.*) in /.exec(readout);
  assertShows(bytes, profile.traffic.flows[0].bytes, "B");
});

run("env", "FLOPWATCH_OPTIONS=-log_view :stepped.json", program("stepped"), 20);

pageTest("a chosen span shows its events", ["view", "stepped.json"], async (page) => {
  const overTime = page.locator("#over-time");
  const title = () => overTime.locator(".span-details > h3").innerText();
  assert.equal(await overTime.locator(".columns").first().locator("> div").count(), 21);
  await overTime.locator(".columns > div").nth(3).click();
  assert.match(await title(), /: step 3$/);
  await page.getByLabel("The chosen span").press("ArrowRight");
  assert.match(await title(), /: step 4$/);
  assert.match(await overTime.locator(".span-details").innerText(), /Solve/);
});

pageTest("events are sorted and searched", null, async (page) => {
  const events = page.locator("#events");
  const byTime = profile.events.toSorted((a, b) => b.time.max - a.time.max).map(({ name }) => name);
  assert.deepEqual(await column(page, "#events", "Event"), byTime);
  await events.getByRole("button", { name: /^Time/ }).click();
  assert.deepEqual(await column(page, "#events", "Event"), byTime.toReversed());
  await button(events, "Event").press("Enter");
  await page.getByLabel("Search events").fill("veca");
  assert.deepEqual(await column(page, "#events", "Event"), ["VecAXPY", "VecAXPY", "VecAYPX"]);
  await page.getByLabel("Search events").fill("absent");
  await events.getByText("No event matches.").waitFor();
});

pageTest("the chosen event has its spread, callers and metrics", null, async (page) => {
  await button(page.locator("#events"), "HaloExchange").click();
  const { time, sent_bytes } = profile.events.find(({ name }) => name === "HaloExchange");
  const panel = page.locator("#chosen");
  assert.equal(await panel.locator(".evidence").count(), 0);
  assert.equal(await panel.locator("h2").innerText(), "HaloExchange");
  await panel.getByText(`Most, rank ${time.max_rank}`).waitFor();
  assert.equal(await panel.locator(".bars i").count(), 3);
  const metrics = Object.fromEntries((await rowsOf(page, "#chosen")).map((row) => [row[""], row]));
  assertShows(metrics.time.Least, time.min, "s");
  assertShows(metrics["sent bytes"].Sum, sent_bytes.sum, "B");
  await panel.getByRole("button", { name: /CGSolve › MatMult$/ }).click();
  assert.equal(await page.locator(".crumbs [aria-current=true]").innerText(), "MatMult");
});

pageTest("the heat map reads out each rank", null, async (page) => {
  await button(page, "All time").click();
  await page.getByLabel(/^MatMult.*by rank/).focus();
  for (const time of profile.events.find(({ name }) => name === "MatMult").per_rank.time) {
    assertShows(
      (await page.locator("#ranks .readout").innerText()).match(/: (.*?),/)[1],
      time,
      "s",
    );
    await page.keyboard.press("ArrowRight");
  }
});

pageTest("the flame graph zooms and searches", ["view", sample("uneven.json")], async (page) => {
  const { tree } = read(sample("uneven.json"));
  const mean = (name) => tree.find((node) => node.name === name).time.mean;
  const flame = page.locator(".flame");
  const width = async (name) =>
    (await button(flame, name).boundingBox()).width / (await flame.boundingBox()).width;
  const crumbs = () => page.locator(".crumbs button").allInnerTexts();
  assert.ok(Math.abs((await width("MatMult")) - mean("MatMult") / mean("Main Stage")) < 0.002);
  await button(flame, "MatMult").click();
  assert.equal(await width("MatMult"), 1);
  assert.deepEqual(await crumbs(), ["All", "Main Stage", "Solve", "CGSolve", "MatMult"]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.equal((await crumbs()).at(-1), "HaloExchange");
  await page.keyboard.press("Escape");
  assert.equal((await crumbs()).at(-1), "MatMult");
  await button(page.locator(".crumbs"), "CGSolve").click();
  await page.getByLabel("Search calls").fill("halo");
  assert.equal(await flame.locator(".match").getAttribute("aria-label"), "HaloExchange");
  await page.getByLabel("Search calls").fill("assemble");
  await page.keyboard.press("Enter");
  assert.deepEqual(await crumbs(), ["All", "Main Stage", "Setup", "Assemble"]);
});

// As if rank 0 alone had run MatMult, on another thread.
const lopsided = read(sample("uneven.json"));
const lonely = lopsided.events.find(({ name }) => name === "MatMult");
lonely.ranks = 1;
lonely.per_rank = { rank: [0], count: [lonely.count.max], time: [0.25] };
const threads = { ...lopsided.tree[0], id: lopsided.tree.length, kind: "other_threads" };
const below = lopsided.tree.find(({ name }) => name === "MatMult");
lopsided.tree.push(threads, { ...below, id: threads.id + 1, parent: threads.id });
writeFileSync(path.join(folder, "lopsided.json"), JSON.stringify(lopsided));

pageTest("one rank's work, and another thread's", ["view", "lopsided.json"], async (page) => {
  await page.getByLabel(/^MatMult.*by rank/).click({ position: { x: 1, y: 1 } });
  assert.match(await page.locator("#ranks .readout").innerText(), /250\sms, .* median of 125\sms/);
  await button(page.locator("#chosen"), "Other threads").waitFor();
});

const accounted = JSON.parse(flopwatch("view", sample("uneven.json"), "-f", "json"));
const usage = {
  process_time: 10,
  start_up_time: 2,
  no_core_time: 3,
  main_cpu_time: 5,
  cpu_time: 5,
};
for (const name of [...Object.keys(usage), "start_up_cpu_time", "start_up_no_core_time"]) {
  const each = usage[name] ?? 0;
  accounted.total[name] = { ...accounted.total.time, min: each, max: each, sum: 2 * each };
  accounted.metrics.find((metric) => metric.name === name).known = true;
}
writeFileSync(path.join(folder, "accounted.json"), JSON.stringify(accounted));

pageTest("the account is one bar", ["view", "accounted.json"], async (page) => {
  const key = await page.locator(".account").innerText();
  assert.match(key, /start-up 20%[^]*waiting for a core 30%/);
  const bar = await page.locator(".account .stack").boundingBox();
  const first = await page.locator(".account .stack i").first().boundingBox();
  assert.ok(Math.abs(first.width - bar.width / 5) < 1 && first.height > 0);
});

const threaded = JSON.parse(flopwatch("view", sample("uneven.json"), "-f", "json"));
const solve = threaded.events.find(({ name }) => name === "CGSolve");
solve.other_threads_flops = { ...solve.flops, sum: solve.flops.sum / 4 };
threaded.metrics.find(({ name }) => name === "other_threads_flops").known = true;
writeFileSync(path.join(folder, "threaded.json"), JSON.stringify(threaded));

pageTest("other threads' share of an event's flops", ["view", "threaded.json"], async (page) => {
  await page.locator(".findings li").first().getByRole("button").first().click();
  assert.match(await page.locator("#chosen").innerText(), /25% of its flops/);
});

pageTest("a finding leads to its evidence", ["view", sample("uneven.json")], async (page) => {
  const first = page.locator(".findings li").first();
  const words = flopwatch("view", sample("uneven.json"), "-f", "findings").replace(/\s+/g, " ");
  assert.ok(words.includes(await first.locator("h3").innerText()));
  assert.equal(await first.getAttribute("data-id"), "uneven-work");
  await button(page.locator("#stages"), "Setup").click();
  await first.getByRole("button").click();
  const chosen = await page.locator("#chosen h2").innerText();
  assert.ok((await first.innerText()).includes(`'${chosen}'`));
  const { flops } = read(sample("uneven.json")).events.find(({ name }) => name === chosen);
  const most = page.locator(".evidence .tiles div", { hasText: `Most, rank ${flops.max_rank}` });
  assertShows(await most.locator("dd").innerText(), flops.max, "flop");
});

pageTest(
  "a text log says how to get what it lacks",
  ["view", sample("uneven.txt")],
  async (page) => {
    assert.match(await page.locator("#calls").innerText(), /no call tree. To get one, run/);
    assert.match(await page.locator("#ranks").innerText(), /no figures for each rank. To get them/);
  },
);

pageTest("a killed run shows where it stood", ["view", sample("live1")], async (page) => {
  assert.match(
    await page.getByRole("note").innerText(),
    /not finish[^]*SIGTERM in Solve > MPI_Recv/,
  );
});

for (const kind of ["csv", "xml", "folded"]) {
  pageTest(`a log in ${kind}`, ["view", sample(`uneven.${kind}`)], async (page) => {
    await button(page.locator("#events"), "MatMult").click();
    assert.equal(await page.locator("#chosen h2").innerText(), "MatMult");
  });
}

const pair = [sample("balanced.json"), sample("uneven.json")];

pageTest("a comparison has the largest changes first", ["diff", ...pair], async (page) => {
  const [old, fresh] = pair.map((name) => read(name).events);
  const changes = fresh.map(({ name, time }, i) => ({ name, by: time.max - old[i].time.max }));
  changes.sort((a, b) => Math.abs(b.by) - Math.abs(a.by));
  const rows = (await rowsOf(page, "#changes")).filter((row) => row.Event !== "The whole stage");
  for (const [i, { name, by }] of changes.entries()) {
    assert.equal(rows[i].Event, name);
    assert.equal(rows[i].Difference[0], by > 0 ? "+" : "−");
    assertShows(rows[i].Difference.slice(1), Math.abs(by), "s");
  }
  const colour = await button(page.locator(".flame"), "CGSolve").getAttribute("style");
  const grew = changes.find(({ name }) => name === "CGSolve").by > 0;
  assert.match(colour, grew ? /--more/ : /--less/);
});

solver(1, "--n", 60, "-log_view", ":one.json");

// The same samples, taken as those of one rank and of three.
for (const [name, ranks] of [
  ["one", 1],
  ["run", 3],
]) {
  const stacks = { ...read(sample("sampled.json")).sampled_stacks, ranks };
  const run = read(`${name}.json`);
  delete run.total.no_core_time; // scale takes it out of the functions
  delete run.total.per_rank.no_core_time;
  const text = JSON.stringify({ ...run, sampled_stacks: stacks });
  writeFileSync(path.join(folder, `${name}-sampled.json`), text);
}
for (const [command, heading] of [
  ["diff", "Old"],
  ["scale", "On 1"],
]) {
  const inputs = ["one-sampled.json", "run-sampled.json"];
  pageTest(`${command} lists the sampled functions`, [command, ...inputs], async (page) => {
    const spin = (await rowsOf(page, "#functions")).find((row) => row.Function === "spin");
    assertShows(spin[heading], 0.313575, "s");
  });
}

pageTest("a scaling study has the ideal line", ["scale", "run.json", "one.json"], async (page) => {
  const [all] = await rowsOf(page, "#parts");
  const [one, three] = [read("one.json"), profile].map(({ total }) => total.time.max);
  assertShows(all["1 rank"], one, "s");
  const [, time, efficiency] = all["3 ranks"].match(/(.*s)<?(.*)%/);
  assertShows(time, three, "s");
  assert.ok(Math.abs(efficiency - (100 * one) / three / 3) <= 0.51);
  assert.equal(await page.locator(".chart .ideal").count(), 4);
  await button(page.locator("#stages"), "Solve").click();
  await page.getByText("Ideal for Solve").waitFor();
});

const days = [1, 1.01, 0.99, 1, 2, 2.02, 1.98, 2].map((factor, day) => {
  const run = read(sample("uneven.json"));
  for (const key of ["min", "mean", "max", "sum"]) run.total.time[key] *= factor;
  run.total.per_rank.time = run.total.per_rank.time.map((seconds) => seconds * factor);
  writeFileSync(path.join(folder, `day${day}.json`), JSON.stringify(run));
  return `day${day}.json`;
});
pageTest("a history plots each run, and marks its change", ["history", ...days], async (page) => {
  const chart = page.locator("#courses .chart").first();
  assert.equal(await chart.locator(".run").count(), 8);
  assert.equal(await page.locator(".chart .step").count(), 1);
  assert.match(await chart.locator("text").last().textContent(), /^\+100(\.0)?%$/);
  await chart.focus();
  await page.keyboard.press("ArrowRight");
  assert.match(await page.locator(".readout").first().innerText(), /^day1.json, /);
  assert.match(await page.locator("#changes h3").innerText(), /came with 'day4.json'/i);
});

const spool = path.join(import.meta.dirname, "../samples/clinic");
pageTest("jobs are listed below their totals", ["jobs", spool, "--top", "3"], async (page) => {
  assert.equal(await page.locator("#totals table").count(), 2);
  assert.equal(await page.locator("#rows tr").count(), 4);
  assert.match(
    await page.locator("#rows tr").nth(1).innerText(),
    /repeated_set_up.*multigrid-set-up: /,
  );
});

const markup = "</script><img src=x onerror=alert(1)><!--`";
for (const name of ["run", "one"]) {
  const text = JSON.stringify({ ...read(`${name}.json`) }, (key, value) =>
    ["MatMult", "Solve", "iterations"].includes(value) || ["program", "host"].includes(key)
      ? value + markup
      : value,
  );
  writeFileSync(path.join(folder, `${name}-odd.json`), text);
}
for (const command of ["view", "diff", "scale", "history"]) {
  const inputs = command === "view" ? ["run-odd.json"] : ["one-odd.json", "run-odd.json"];
  pageTest(`markup in names is text in ${command}`, [command, ...inputs], async (page) => {
    const text = await page.locator("main").innerText();
    for (const name of ["MatMult", "Solve", ...(command === "view" ? ["iterations"] : [])])
      assert.ok(text.includes(name + markup), name);
    assert.equal(await page.locator("img").count(), 0);
  });
}

pageTest("it has two themes, and fits any width", null, async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await button(page, "Dark theme").click();
  assert.notEqual(await background(), light);
  for (const width of [360, 700, 1280, 2560]) {
    await page.setViewportSize({ width, height: 800 });
    for (const part of ["html", "#chosen .scrolls", ...(width > 700 ? ["#events .scrolls"] : [])])
      assert.ok(await page.locator(part).evaluate((it) => it.scrollWidth <= it.clientWidth), part);
  }
});

const phone = { viewport: { width: 360, height: 640 }, hasTouch: true };
const tap = (place, options) => (isFirefox ? place.click(options) : place.tap(options));

pageTest(
  "a tapped cell is read out, also after a change of figure",
  null,
  async (page) => {
    const cells = page.getByLabel(/^MatMult.*by rank/);
    const { width } = await cells.boundingBox();
    assert.ok(width > 200);
    await tap(cells, { position: { x: width - 3, y: 5 } });
    await tap(button(page.locator("#chosen"), "Close"));
    await tap(button(page, "All time"));
    const readout = page.locator("#ranks .readout");
    const { per_rank } = profile.events.find(({ name }) => name === "MatMult");
    assertShows((await readout.innerText()).match(/on rank 2: (.*?),/)[1], per_rank.time[2], "s");
    assert.ok(await readout.evaluate((it) => it.scrollWidth <= it.clientWidth));
  },
  phone,
);

pageTest(
  "in a narrow window the reader keeps their place, and the names",
  null,
  async (page) => {
    const row = button(page.locator("#events"), "HaloExchange");
    await row.focus();
    await page.locator("#events .scrolls").evaluate((it) => (it.scrollLeft = it.scrollWidth));
    const before = await row.boundingBox();
    assert.ok(before.x >= 0);
    await page.keyboard.press("Enter");
    assert.equal(await page.locator("#chosen h2").innerText(), "HaloExchange");
    await page.keyboard.press("Escape");
    assert.equal(await page.locator("#chosen").isVisible(), false);
    assert.equal((await row.boundingBox()).y, before.y);
    assert.ok(await row.evaluate((it) => it === document.activeElement));
  },
  phone,
);

pageTest("the view has an address", null, async (page) => {
  const zoomed = (name) =>
    page.locator("#calls .crumbs [aria-current=true]", { hasText: name }).waitFor();
  await button(page, "Dark theme").click();
  await button(page.locator("#events"), "VecDot").first().click();
  await button(page.locator("#calls .flame"), "CGSolve").click();
  await button(page.locator("#calls .flame"), "MatMult").click();
  await page.evaluate(() => history.back());
  await zoomed("CGSolve");
  await page.reload();
  await zoomed("CGSolve");
  await button(page, "Light theme").waitFor();
});

pageTest("events are found by several words, and by their stage", null, async (page) => {
  const stages = async () => [...new Set(await column(page, "#events", "Stage"))];
  await page.getByLabel("Search events").fill("solve vecaxpy");
  assert.deepEqual(await column(page, "#events", "Event"), ["VecAXPY"]);
  await page.getByLabel("Search events").fill("");
  await button(page.locator("#stages"), "Setup").click();
  assert.deepEqual(await stages(), ["Setup"]);
  await button(page, "Show all stages").click();
  assert.ok((await stages()).length > 1);
});

pageTest("a search's zoom, readout and panel agree", null, async (page) => {
  const calls = page.locator("#calls");
  const shown = () =>
    Promise.all(
      [".crumbs [aria-current=true]", ".readout b"]
        .map((part) => calls.locator(part).innerText())
        .concat(page.locator("#chosen h2").innerText()),
    );
  await page.getByLabel("Search calls").fill("matmult");
  await page.keyboard.press("Enter");
  assert.deepEqual(await shown(), Array(3).fill("MatMult"));
  assert.equal(
    await button(calls.locator(".flame"), "HaloExchange").evaluate(
      (it) => getComputedStyle(it).opacity,
    ),
    "1",
  );
  await page.keyboard.press("Escape");
  assert.deepEqual(await shown(), Array(3).fill("CGSolve"));
});

pageTest(
  "a chart's points are read by keyboard and by touch",
  ["scale", "run.json", "one.json"],
  async (page) => {
    const chart = page.locator("#stages .chart").first();
    const readout = () => page.locator("#stages .readout").first().innerText();
    assert.ok((await chart.locator("text").last().boundingBox()).height > 11);
    await chart.focus();
    await page.keyboard.press("ArrowRight");
    assertShows(
      (await readout()).match(/^Whole run on 3 ranks: (.*)/)[1],
      profile.total.time.max,
      "s",
    );
    await tap(button(page.locator("#stages"), "Solve"));
    await tap(chart, { position: { x: 80, y: 40 } });
    assert.match(await readout(), /^Solve on 1 rank: /);
  },
  phone,
);

const oneMore = read(sample("uneven.json"));
for (const { count } of oneMore.events.slice(0, 20)) count.sum += 1;
writeFileSync(path.join(folder, "one-more.json"), JSON.stringify(oneMore));

test("a failed gate lists its failures first, with old and new values", async () => {
  const gate = ["--fail-over", "0%", "--metric", "count", "-o", "gate.html"];
  assert.throws(() => flopwatch("diff", sample("uneven.json"), "one-more.json", ...gate), {
    status: 1,
  });
  const { page } = await newPage();
  await page.goto(`file://${folder}/gate.html`);
  assert.equal(await page.locator("section").first().getAttribute("id"), "failures");
  const rows = await rowsOf(page, "#failures");
  assert.match(await page.getByRole("note").first().innerText(), new RegExp(`${rows.length} rows`));
  for (const row of rows) {
    assert.equal(row.New.replace(",", "") - row.Old.replace(",", ""), 1);
    assert.match(row.Change, /[1-9]/);
  }
  await page.close();
});
