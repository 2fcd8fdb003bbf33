import { existsSync } from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

/** Starts the one that CHROMIUM names, or else the first on the path. */
export function launch() {
  const executablePath =
    process.env.CHROMIUM ??
    ["chromium", "chromium-browser", "google-chrome"]
      .flatMap((name) => process.env.PATH.split(":").map((place) => path.join(place, name)))
      .find(existsSync);
  return chromium.launch({ executablePath });
}
