// The search, the legend, the counts of a diff, and the page of a batch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { column, expected, listOnly, meaning, names, open, page, row, sortBy, text, texts } from "./browser.mjs";

const size = (bytes) => (bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`);
const total = async () => (await text("#count")).split(" · ")[1];

test("a glob finds what --filter keeps in every view, with the leaves listed or not", async () => {
  const matched = new Set();
  for (const { name, view, kept } of expected("globs")) {
    await open(name);
    for (const leaves of [true, false]) {
      await page.setChecked("#leaves", leaves);
      for (const [glob, bytes] of kept) {
        await page.fill("#search", glob);
        assert.equal((await total()) ?? `Size ${size(0)}`, `Size ${size(bytes)}`, `${glob} in ${view}`);
        if (bytes > 0) matched.add(glob);
      }
    }
  }
  assert.deepEqual(expected("globs").flatMap(({ kept }) => kept).filter(([glob]) => !matched.has(glob)), []);
});

test("a match keeps all that is in it after a zoom", async () => {
  await open("unity");
  await page.fill("#search", "assembly-csharp");
  const before = await total();
  await row("Assembly-CSharp.dll").click();
  assert.deepEqual([await total(), (await names()).length], [before, 2]);
});

test("the map dims what a search leaves out", async () => {
  await open("size");
  await page.keyboard.type("/NOTEBOOK.add");
  assert.deepEqual(await names(), ["notes.Notebook.add(java.lang.String)"]);
  assert.deepEqual(await texts(".tile.frame:not(.missed)"), ["notes", "Notebook"]);
});

test("a diff counts and lists what is new and what is gone", async () => {
  await open("diff");
  assert.deepEqual(await texts("#tally div"), ["added: 1 package, 1 type, 4 methods", "removed: 1 method"]);
  await page.click("#tally >> text=1 type");
  assert.deepEqual(await names(), ["notes.export.Html"]);
  await row("notes.export.Html").click();
  assert.equal((await names()).length, 4);
  await page.click("#tally div:last-child a");
  assert.deepEqual(await names(), ["notes.Notebook.clear()"]);
});

test("the legend filters, and a search has a total", async () => {
  await open("diff");
  await listOnly("added");
  assert.deepEqual(await column("delta"), ["+498 B", "+66 B", "+43 B"]);
  assert.equal(await text("#count"), "3 rows · Delta +607 B");
  await listOnly("added");
  await page.fill("#search", "book.*r()");
  assert.match(await text("#count"), /^Nothing here matches\. A glob must fit a whole name/);
  await page.fill("#search", "*book.*r()");
  assert.equal(await text("#count"), "1 row · Delta −52 B");
});

test("a batch puts the worst first, has one word for each status, and filters by it", async () => {
  await open("batch");
  assert.match(await text("#summary"), /^15 files, .*: 1 invalid, 1 partial, 13 ok$/);
  assert.deepEqual(await texts("#legend button"), ["invalid 1", "partial 1", "ok 13"]);
  assert.deepEqual((await names()).slice(0, 3), ["a/cut.class", "b/some.jar", "large.jar"]);
  await sortBy("status");
  await sortBy("status");
  assert.deepEqual((await column("status")).slice(-3), ["ok", "partial", "invalid"]);
  await listOnly("partial");
  assert.deepEqual(await names(), ["b/some.jar"]);
});

test("a bad file of nine bytes shows on the map", async () => {
  for (const width of [1280, 390]) {
    await open("batch", { width });
    const red = page.locator(".tile.red:not(.frame)");
    const box = await red.boundingBox();
    assert.ok(box.width * box.height > 100, JSON.stringify(box));
    assert.equal(await meaning(red), "invalid");
  }
});

test("facts take one line, sort as numbers, and open in full", async () => {
  await open("batch");
  const heights = await page.$$eval("#rows tbody tr", (all) => all.map((one) => one.offsetHeight));
  assert.ok(Math.max(...heights) < 30);
  await page.selectOption("#fact", "jvm.classes");
  await sortBy("fact");
  const counts = await column("fact");
  assert.deepEqual([counts[0], counts[1], counts[13]], ["300", "4", "1"]);
  await row("b/some.jar").click();
  const details = await texts(".details li");
  assert.ok(details.includes("jvm.classes 1") && details.some((line) => line.includes("B.class")), `${details}`);
});
