import { existsSync } from "node:fs";
import path from "node:path";

import { chromium, firefox } from "playwright-core";

const onPath = (...names) =>
  names
    .flatMap((name) => process.env.PATH.split(":").map((place) => path.join(place, name)))
    .find(existsSync);

// Playwright 1.65 sends a command that Firefox 153 lacks, so package.json keeps to the one before.
/** Starts the Firefox that FIREFOX names, or the Chromium that CHROMIUM names, or one on the path. */
export function launch() {
  const { FIREFOX, CHROMIUM } = process.env;
  if (FIREFOX) return firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX });
  return chromium.launch({
    executablePath: CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome"),
  });
}
