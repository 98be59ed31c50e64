// Uses the pages that html.rs wrote, as a person would. Usage: page.mjs PACKAGE_JSON FOLDER
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [tools, folder] = process.argv.slice(2);
const { chromium } = createRequire(tools)("playwright-core");
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, offline: true });

/** @type {string[]} All that no page may cause. */
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on("console", (message) => mishaps.push(message.text()));
page.on("dialog", (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));

/** @type {(name: string) => Promise<unknown>} */
const open = (name) => page.goto(pathToFileURL(`${folder}/${name}.html`).href);
/** @type {(selector: string) => Promise<string[]>} */
const texts = (selector) => page.locator(selector).allTextContents();
const names = () => texts("tbody td:first-child");
/** @type {(name: string) => Promise<unknown>} */
const zoomedTo = (name) => page.waitForSelector(`nav button:last-child:text-is("${name}")`);
/** @type {(name: string) => Promise<string>} What the legend says of the colour of a tile. */
const meaning = (name) =>
  page.locator(`.tile:text-is("${name}")`).evaluate((tile) => {
    const colour = getComputedStyle(tile).backgroundColor;
    const keys = [...document.querySelectorAll("#legend li")];
    return keys.find((key) => getComputedStyle(key, "::before").backgroundColor === colour)?.textContent;
  });

try {
  // Areas are sizes, and the mouse zooms, sorts and goes back.
  await open("size");
  assert.deepEqual(await names(), ["notes", "(archive headers)", "notes.export", "(other files)"]);
  const [tile, map] = [await page.locator('.tile:text-is("notes")').boundingBox(), await page.locator("#map").boundingBox()];
  const share = parseFloat((await texts("tbody td:last-child"))[0]);
  assert.ok(Math.abs((100 * tile.width * tile.height) / (map.width * map.height) - share) < 1);
  await page.mouse.click(tile.x + 10, tile.y + 5);
  await zoomedTo("notes");
  assert.deepEqual(await names(), ["Notebook", "Notebook$2", "Notebook$1"]);
  await page.click("th >> text=Size");
  await page.click("th >> text=Size");
  assert.deepEqual(await names(), ["Notebook$1", "Notebook$2", "Notebook"]);
  assert.deepEqual(await texts("th[aria-sort=ascending]"), ["Size"]);
  await page.goBack();
  await zoomedTo("All");

  // The same by keyboard alone.
  await page.reload();
  for (const key of ["/", "ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await zoomedTo("notes.export");
  assert.deepEqual([await texts(":focus"), await texts(".tile.current")], [["Html"], ["Html"]]);
  await page.keyboard.press("Escape");
  await zoomedTo("All");
  assert.deepEqual(await texts(":focus"), ["notes.export"]);
  await page.keyboard.type("/NOTEBOOK.add");
  assert.deepEqual(await names(), ["notes.Notebook.add(java.lang.String)"]);
  assert.deepEqual(await texts(".tile.frame:not(.missed)"), ["notes", "Notebook"]);

  const colours = () => page.evaluate(() => [getComputedStyle(document.body).color, getComputedStyle(document.body).backgroundColor]);
  const isLight = (/** @type {string} */ colour) => parseInt(colour.slice("rgb(".length)) > 128;
  assert.deepEqual((await colours()).map(isLight), [false, true]);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.deepEqual((await colours()).map(isLight), [true, false]);

  for (const [name, expected] of Object.entries({
    diff: { "tidy()": "added", "clear()": "removed", "(archive headers)": "grew" },
    hints: { apply_filter: "optimize", main: "eager", "filters::threshold(unsigned char)": "no hint" },
    heat: { hot: "hot", warm: "warm", cold: "cold", idle: "not run" },
    batch: { "good.jar": "ok", "cut.class": "failed" },
  })) {
    await open(name);
    for (const [tile, word] of Object.entries(expected)) assert.equal(await meaning(tile), word, `${name}: ${tile}`);
  }
  assert.deepEqual(await names(), ["a/good.jar", "b/cut.class"]);

  await open("hostile");
  const shown = await names();
  for (const name of JSON.parse(readFileSync(`${folder}/hostile.json`, "utf8"))) assert.ok(shown.includes(name), name);
  assert.equal(await page.locator("img").count(), 0);

  // However many methods there are, the page holds only what shows.
  await open("large");
  assert.ok((await page.locator("*").count()) < 10_000);
  await page.fill("#search", "method_129999");
  assert.deepEqual(await names(), ["space19::Type12990::method_129999(int)"]);

  assert.deepEqual(mishaps, []);
} finally {
  await browser.close();
}
