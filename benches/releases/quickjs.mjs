import assert from "node:assert/strict";
import { getQuickJS } from "quickjs-emscripten";

const result = (await getQuickJS()).evalCode(`
const rows = JSON.parse(JSON.stringify(Array.from({ length: 500 }, (_, id) => ({ id, text: "item " + (id % 50) }))));
const words = new Map();
for (const { text } of rows) for (const word of text.match(/\\w+/g)) words.set(word, (words.get(word) ?? 0) + 1);
[...words].sort((a, b) => b[1] - a[1])[0].join(" ")`);
assert.equal(result, "item 500");
