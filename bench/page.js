// Prints how long a page takes to open in Chromium and to answer a search, at best, in seconds.
import { pathToFileURL } from "node:url";

import { launch } from "../tests/browser/browsers.js";

const browser = await launch();
const seconds = [];
for (let round = 0; round < 3; round++) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, offline: true });
  await page.goto(pathToFileURL(process.argv[2]).href);
  await page.getByRole("region", { name: "Call tree" }).getByLabel("Search calls").fill("Event7");
  await page.locator(".flame .match").first().waitFor();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  seconds.push((await page.evaluate(() => performance.now())) / 1000);
  await page.close();
}
await browser.close();
console.log(Math.min(...seconds));
