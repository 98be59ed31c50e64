// The counts and the legend of a diff.
import assert from "node:assert/strict";
import { DESKTOP, HEIGHT, PHONE, testInBoth } from "../../reader.mjs";
import { expected, file } from "./browser.mjs";

testInBoth("the counts are those of the text, and each list is as long as its count", async ({ open, texts, run }) => {
  for (const [name, lines] of expected("counts")) {
    await open(file(name));
    const inTextsWords = (line) => line.replace("added", "new").replace("removed", "gone");
    assert.deepEqual((await texts("#tally div")).map(inTextsWords), lines, name);
    if (name === "diff-cut") continue;
    const lists = await run(() =>
      [...document.querySelectorAll("#tally a")].map((link) => {
        link.click();
        return [parseInt(link.textContent), document.querySelectorAll("#rows tbody tr").length];
      }),
    );
    assert.ok(lists.length && lists.every(([count, rows]) => count === rows), `${name}: ${lists.join(" ")}`);
  }
});

testInBoth("a count opens its list on the screen", async ({ open, click, texts, boxes }) => {
  for (const width of [PHONE, DESKTOP]) {
    await open(file("diff-budget"), { width });
    await click("#tally a", "4 methods");
    assert.match((await texts("#count"))[0], /^added: 4 methods · /);
    const shown = await boxes("#count, #rows tbody tr");
    assert.equal(shown.length, 5);
    assert.ok(shown.every(({ top, bottom }) => top >= 0 && bottom <= HEIGHT), JSON.stringify(shown));
  }
});

testInBoth("what shrank includes what lost whole functions, and opens to show them", async ({ open, click, texts }) => {
  await open(file("shrunk"), { height: 1000 });
  await click("#legend button", "shrank");
  assert.deepEqual(await texts("#rows tbody a"), ["most", "grown::less", "little"]);
  assert.deepEqual(await texts("#rows td.change"), ["shrank", "shrank", "shrank"]);
  assert.equal((await texts(".tile.amber:not(.frame, .missed)")).length, 1, "only most::b is lit as grown");
  await click("#rows a", "most");
  assert.deepEqual(await texts("#rows td.change"), ["removed", "grew"]);
});
