// Someone who reads a report in Chromium and in Firefox, with a real mouse and keyboard.
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { ENGINES, stopAll } from "../visits/engines.mjs";

export const [PHONE, DESKTOP, HEIGHT] = [390, 1280, 700];
const PATIENCE_MS = 30_000;

const homes = fs.mkdtempSync(join(tmpdir(), "reader-"));
after(stopAll);
process.on("exit", () => {
  stopAll();
  fs.rmSync(homes, { recursive: true, maxRetries: 10 });
});

async function newReader(engine) {
  const tab = await (await ENGINES[engine](fs.mkdtempSync(join(homes, engine)))).newTab();

  /** Calls a function in the page. Its arguments and its result are JSON. */
  const run = async (action, ...args) =>
    JSON.parse(await tab.evaluate(`(async () => JSON.stringify(await (${action})(...${JSON.stringify(args)}) ?? null))()`));
  /** The browser may scroll in the frame after a step. */
  const settle = () => run(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done()))));

  /** Takes a step that replaces the document, and waits for the next one. */
  async function load(step) {
    await run(() => void (window.isOld = true));
    await step();
    // Firefox may show a blank document in between.
    const isNext = () => !window.isOld && location.protocol === "file:" && document.readyState === "complete";
    const isLoaded = () => run(isNext).catch(() => false);
    for (const end = Date.now() + PATIENCE_MS; !(await isLoaded()); await sleep(10)) assert.ok(Date.now() < end);
  }

  let visits = 0;
  return {
    ...tab,
    run,
    settle,
    async open(path, { hash = "", width = DESKTOP, height = HEIGHT } = {}) {
      await tab.resize(width, height);
      // With a query of its own, the page is loaded anew.
      await load(() => tab.navigate(`${pathToFileURL(path)}?${++visits}${hash}`));
    },
    reload: () => load(() => run(() => void setTimeout(() => location.reload()))).then(settle),
    /** Goes so many steps through the history of the page. */
    async travel(steps) {
      await run((by) => new Promise((done) => (addEventListener("popstate", () => done()), history.go(by))), steps);
      await settle();
    },
    /** Clicks the first element with this text, which must be on the screen. */
    async click(selector, text = "") {
      const [x, y] = await run((selector, text) => {
        const element = [...document.querySelectorAll(selector)].find((one) => one.textContent.includes(text));
        const { left, top } = element.getClientRects()[0];
        if (!element.contains(document.elementFromPoint(left + 5, top + 5))) throw new Error(`${text} is out of sight`);
        return [Math.round(left + 5), Math.round(top + 5)];
      }, selector, text);
      await tab.click(x, y);
      await settle();
    },
    texts: (selector) => run((selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent), selector),
    /** Where each element is on the screen. */
    boxes: (selector) =>
      run((selector) => [...document.querySelectorAll(selector)].map((one) => one.getBoundingClientRect()), selector),
  };
}

const readers = { chromium: newReader("chromium"), firefox: newReader("firefox") };

/** A test that runs in both browsers at once. No page may fail in it. */
export function testInBoth(name, steps) {
  test(name, { concurrency: true }, (parent) => {
    const inOne = async (started) => {
      const reader = await started;
      await steps(reader);
      assert.deepEqual(await reader.run(() => window.pageErrors), []);
    };
    return Promise.all(Object.entries(readers).map(([engine, reader]) => parent.test(engine, () => inOne(reader))));
  });
}
