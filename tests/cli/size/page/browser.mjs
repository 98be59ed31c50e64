// One offline Chromium for the cases that do not use `reader.mjs`, and the ways in which they read a page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";

const [tools, folder] = process.argv.slice(2);
const { chromium } = createRequire(tools)("playwright-core");
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
export const page = await browser.newPage({ offline: true });
after(() => browser.close());

// No page may log, fail, open a dialog or load anything.
const mishaps = [];
page.on("pageerror", (error) => mishaps.push(error.message));
page.on("console", (message) => mishaps.push(message.text()));
page.on("dialog", (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
page.on("request", (request) => request.isNavigationRequest() || mishaps.push(request.url()));
afterEach(() => assert.deepEqual(mishaps.splice(0), []));

export const file = (name) => `${folder}/${name}.html`;

/** Loads a page anew, as one does who was sent a link. */
export async function open(name, { hash = "", width = 1280 } = {}) {
  await page.goto("about:blank");
  await page.setViewportSize({ width, height: 800 });
  await page.goto(pathToFileURL(file(name)).href + hash);
}

export const expected = (name) => JSON.parse(readFileSync(`${folder}/${name}.json`, "utf8"));
export const texts = (selector) => page.locator(selector).allTextContents();
export const text = (selector) => page.locator(selector).textContent();
export const names = () => texts("#rows tbody a");
export const column = (key) => texts(`#rows td.${key}`);
export const path = () => texts("nav a");
export const hash = () => page.evaluate(() => location.hash);
export const tile = (name) => page.locator(`.tile:text-is("${name}")`);
export const row = (name) => page.locator(`#rows a:text-is("${name}")`);
export const sortBy = (key) => page.click(`th.${key} button`);
export const listOnly = (mark) => page.click(`#legend button:has-text("${mark}")`);

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Goes back, and waits until the page has heard of it. */
export const back = () =>
  page.evaluate(() => new Promise((done) => (addEventListener("popstate", () => done(), { once: true }), history.back())));

/** What the legend says of the colour of a tile. */
export const meaning = (locator) =>
  locator.evaluate((tile) => {
    const colour = getComputedStyle(tile).backgroundColor;
    const keys = [...document.querySelectorAll("#legend button")];
    return keys.find((key) => getComputedStyle(key, "::before").backgroundColor === colour)?.firstChild.textContent;
  });
