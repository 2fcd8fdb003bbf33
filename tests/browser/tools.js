// What the browser tests share: the built programs, a folder to work in, and the browser.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";

import { launch } from "./browsers.js";

export const source = path.resolve(import.meta.dirname, "../..");
export const folder = mkdtempSync(path.join(tmpdir(), "flopwatch-"));
const build = process.env.FLOPWATCH_BUILD ?? path.join(source, "build/dev");

export const program = (name) => path.join(build, "bin", name);

export function run(command, ...words) {
  const env = {
    ...process.env,
    OMPI_ALLOW_RUN_AS_ROOT: "1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
    OMPI_MCA_rmaps_base_oversubscribe: "1",
  };
  return execFileSync(command, words.map(String), {
    cwd: folder,
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
}

export const flopwatch = (...words) => run(program("flopwatch"), ...words);

export function solver(ranks, ...words) {
  return run(process.env.MPIEXEC ?? "mpiexec", "-n", ranks, program("poisson"), ...words);
}

const browser = await launch();
export const isFirefox = Boolean(process.env.FIREFOX);

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** A page that cannot reach the network. `problems` gathers its errors, and its tries to. */
export async function newPage(options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1400, height: 900 },
    offline: true,
    ...options,
  });
  page.setDefaultTimeout(20_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(dialog.message()) && dialog.dismiss());
  page.on(
    "console",
    (line) => ["error", "warning"].includes(line.type()) && problems.push(line.text()),
  );
  page.on(
    "request",
    (request) => /^(file|data|blob):/.test(request.url()) || problems.push(request.url()),
  );
  return { page, problems };
}

/** If FLOPWATCH_SCREENSHOTS names a folder, the page is saved there for a person to look at. */
export async function screenshot(page, name) {
  const wanted = process.env.FLOPWATCH_SCREENSHOTS;
  if (wanted) await page.screenshot({ path: path.join(wanted, `${name}.png`), fullPage: true });
}
