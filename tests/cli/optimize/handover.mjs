// Usage: node handover.mjs FOLDER plain|busy|idle|saving
// Uses the table of handover.wat in every way, and prints what a program sees and where the code of its entries ran.
import { readFileSync } from "node:fs";
import { openSite, settled } from "./host.mjs";

const [folder, mode] = process.argv.slice(2);
if (mode !== "plain") openSite(folder, { isBusy: mode !== "idle" });
if (mode === "saving") navigator.connection = { saveData: true };
const keepAlive = setInterval(() => {}, 1000);

// V8 names a module that has no URL by a hash of its bytes.
const modules = [];
let caller;
const report = () => {
  const [module] = /wasm:\/\/wasm\/\w+/.exec(new Error().stack);
  if (!modules.includes(module)) modules.push(module);
  caller = modules.indexOf(module);
  return 0;
};
const reply = mode === "plain"
  ? new Response(readFileSync(`${folder}/app.wasm`), { headers: { "content-type": "application/wasm" } })
  : fetch("app.wasm");
const { run, later, table } = (await WebAssembly.instantiateStreaming(reply, { env: { report } })).instance.exports;
const first = table.get(1);

const [seen, ranIn] = [[], []];
const look = (getter = table) => {
  const attempt = (index) => {
    try {
      return run(index);
    } catch (error) {
      return error.message;
    }
  };
  const indices = [...Array(table.length).keys()];
  seen.push(indices.map(attempt), indices.map((index) => [null, first, later].indexOf(getter.get(index))));
  ranIn.push([1, 2].map((index) => (run(index), caller)));
};

table.set(3, first);
table.set(0, later);
look();
await settled();
look();
table.set(5, first);
table.set(0);
table.grow(1, later);
look();

// This module imports the table, and exports `get`, which is `table.get`.
const READER = "AGFzbQEAAAABBgFgAX8BcAIJAQFhAXQBcAAAAwIBAAcHAQNnZXQAAAoIAQYAIAAlAAs=";
look((await WebAssembly.instantiate(Buffer.from(READER, "base64"), { a: { t: table } })).instance.exports);
clearInterval(keepAlive);
console.log(JSON.stringify({ seen, ranIn }));
