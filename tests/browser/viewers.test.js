// The example solver's timeline, in the viewers that people use.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { analyzeEvents } from "@paulirish/trace_engine/analyze-trace.mjs";

import { flopwatch, folder, newPage, screenshot, solver, source } from "./tools.js";

solver(4, "--n", 24, "-log_timeline", "tl");
flopwatch("timeline", "tl", "-o", "run.json");
flopwatch("timeline", "tl", "-o", "run.json.gz");
const text = readFileSync(path.join(folder, "run.json"), "utf8");
const speedscope = `file://${source}/node_modules/speedscope/dist/release/index.html`;

test("Chrome DevTools' parser finds each rank's calls", async () => {
  const { parsedTrace } = await analyzeEvents(JSON.parse(text).traceEvents);
  const { Meta, Renderer } = parsedTrace.data;
  const found = [...Renderer.processes].map(([pid, { threads }]) => ({
    name: Meta.processNames.get(pid).args.name.split(" on ")[0],
    threads: [...threads.values()].map(({ name, tree, entries }) => ({
      name,
      roots: [...tree.roots].filter(({ entry }) => entry.ph === "X").map(({ entry }) => entry.name),
      calls: entries.filter(({ ph }) => ph === "X").length,
    })),
  }));

  const calls = (rank) =>
    JSON.parse(text).traceEvents.filter(({ ph, pid }) => ph === "X" && pid === rank);
  assert.deepEqual(
    found,
    [0, 1, 2, 3].map((rank) => ({
      name: `rank ${rank}`,
      threads: [{ name: "main thread", roots: ["Main Stage"], calls: calls(rank).length }],
    })),
  );
});

test("speedscope opens it gzipped", async () => {
  const { page, problems } = await newPage();
  await page.goto(speedscope);
  await page.locator("input[type=file]").setInputFiles(path.join(folder, "run.json.gz"));
  await page
    .getByText(/rank 0 .*main thread.*\(1\/4\)/)
    .first()
    .waitFor();
  await screenshot(page, "speedscope");
  await page.keyboard.press("3");
  await page.getByText("HaloExchange").first().waitFor();
  assert.deepEqual(
    problems.filter((problem) => !/GL |WebGL|GPU/.test(problem)),
    [],
  );
});
