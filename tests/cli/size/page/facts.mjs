// What a reader who did not run the command must be told.
import assert from "node:assert/strict";
import { test } from "node:test";
import { column, names, open, page, text, texts } from "./browser.mjs";

const changeOf = async (name) => (await column("change"))[(await names()).indexOf(name)];

test("a page says what was not read", async () => {
  for (const name of ["size-partial", "diff-partial", "diff-mended"]) {
    await open(name);
    assert.match(await text(".notice.red summary"), /^Read in part: .*damaged\.jar/);
    await page.click(".notice.red summary");
    assert.ok(await page.locator('.notice.red td:text-is("shop/Cart.class")').isVisible());
  }
  assert.equal(await changeOf("shop.Cart"), "added, or not read before");
  await open("diff-partial");
  assert.equal(await changeOf("shop.Cart"), "not read, or removed");
  await open("size");
  assert.deepEqual(await texts(".notice"), []);
  await open("cut");
  assert.match(await text(".notice"), /^Shortened:/);
});

test("a budget that is exceeded comes first, and differs in words and colour", async () => {
  for (const name of ["size-budget", "diff-budget"]) {
    await open(name);
    const [over, within] = await texts(".notice");
    assert.match(over, /Over budget: notes is 3\.9 kB/);
    assert.match(within, /Within budget: the whole/);
    const colours = await page.$$eval(".notice", (all) => all.map((one) => getComputedStyle(one).backgroundColor));
    assert.notEqual(colours[0], colours[1]);
  }
});

test("changes are in the order of the delta that is shown", async () => {
  await open("churn");
  assert.deepEqual([await names(), await column("delta")], [["calm", "busy"], ["+300 B", "+10 B"]]);
});

test("a diff names the facts and the hints that changed", async () => {
  await open("diff");
  const facts = ".notice:has-text('facts changed')";
  assert.match(await text(`${facts} summary`), /facts changed: jvm\.classes, /);
  assert.deepEqual(await texts(`${facts} tbody tr:first-child td`), ["jvm.classes", "2", "4"]);
  await open("rehinted");
  const [name, old, now] = await texts(".notice:has-text('The hints of 1 function') td");
  assert.deepEqual([name, old], ["calm::a", "-"]);
  assert.match(now, /eager/);
});

test("equal inputs say so", async () => {
  await open("same");
  assert.match(await text(".notice"), /^No change:/);
  assert.ok(await page.locator("#map").isHidden());
});
