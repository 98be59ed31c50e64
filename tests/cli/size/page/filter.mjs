// The pages of --filter and --exclude.
import assert from "node:assert/strict";
import { testInBoth } from "../../reader.mjs";
import { file } from "./browser.mjs";

testInBoth("the matches fill the map and the table", async ({ open, texts, boxes }) => {
  const pages = {
    "size-filter": ["notes", /^Count 1 · .*Size 66 B · Share 100\.0%/],
    "size-filter-flat": ["notes.Notebook.tidy()", /Size 66 B · Share 100\.0%/],
    "diff-filter": ["notes", /Delta \+66 B/],
  };
  for (const [name, [only, figures]] of Object.entries(pages)) {
    await open(file(name));
    assert.deepEqual([await texts("#rows tbody a"), (await texts(".tile"))[0]], [[only], only]);
    const [map, tile] = await boxes("#map, .tile");
    assert.deepEqual(tile, map);
    assert.match((await texts("#detail"))[0], figures);
  }
});

testInBoth("a page names its filter and what it excludes, also if nothing is left", async ({ open, texts }) => {
  for (const [name, words] of Object.entries({
    "size-filter": /--filter \*\.tidy\(\): 66 B of .*excluded: .* match notes\.export/s,
    "diff-filter": /--filter \*\.tidy\(\): \+66 B, .*excluded: .* match notes\.export/s,
    "size-filter-none": /--filter <i>, and nothing does/,
    "diff-filter-none": /--filter <i>, and no size of that has changed/,
  })) {
    await open(file(name));
    assert.match((await texts("#notices"))[0], words);
    assert.match((await texts("title"))[0], /, only (\*\.tidy\(\)|<i>)$/);
    assert.equal((await texts("main[hidden]")).length, Number(name.endsWith("none")));
  }
});
