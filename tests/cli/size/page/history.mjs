// What Back, Forward and reloading bring back beside the address.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { DESKTOP, PHONE, testInBoth } from "../../reader.mjs";
import { file } from "./browser.mjs";

testInBoth("Back returns to the row that was clicked, however far down", async (reader) => {
  const { open, run, click, travel, reload, texts } = reader;
  const scrollToRow = (name) =>
    run((name) => {
      const link = () => [...document.querySelectorAll("#rows a")].find((one) => one.textContent === name);
      while (!link()) document.querySelector("#more").click();
      link().scrollIntoView({ block: "center" });
    }, name);
  const place = () => run(() => [Math.round(scrollY), document.elementFromPoint(30, 300).closest("tr")?.textContent]);

  for (const [width, name] of [[DESKTOP, "space050"], [PHONE, "space420"]]) {
    await open(file("spaces"), { width });
    await scrollToRow(name);
    const before = await place();
    await click("#rows a", name);
    assert.deepEqual(await texts("nav a"), ["All", name]);
    const inside = await place();
    await travel(-1);
    assert.deepEqual([await place(), await texts("#rows :focus")], [before, [name]]);
    await travel(1);
    assert.deepEqual(await place(), inside);
    await travel(-1);
  }
  await scrollToRow("space440");
  const before = await place();
  await sleep(300);
  await reload();
  assert.deepEqual(await place(), before);
});

testInBoth("Back from a count's list returns to the counts", async ({ open, run, click, travel }) => {
  await open(file("diff-budget"), { width: PHONE });
  await click("#tally a", "4 methods");
  assert.ok((await run(() => scrollY)) > 0);
  await travel(-1);
  assert.equal(await run(() => scrollY), 0);
});

testInBoth("each search is one step back, however it was typed over", async ({ open, run, click, type, travel }) => {
  const shown = () => run(() => [document.querySelector("#search").value, document.querySelector("nav").textContent]);
  await open(file("size"), { height: 1000 });
  await type("/tidy\b\b\b\badd");
  await run(() => document.querySelector("#search").select());
  await type("book");
  await click("#rows a", "notes.Notebook");
  await type("/clear");
  const steps = [["clear", "AllnotesNotebook"], ["book", "AllnotesNotebook"], ["book", "All"], ["add", "All"], ["tidy", "All"]];
  for (const step of steps) {
    assert.deepEqual(await shown(), step);
    await travel(-1);
  }
  assert.deepEqual(await shown(), ["", "All"]);
});
