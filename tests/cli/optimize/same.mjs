// Usage: node same.mjs FOLDER plain|early|late NAME...
// Calls every export of each module, and prints all that a program could observe. The second round of calls is in the
// whole code, where a module has that and its parts came early.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { openSite, settled } from "./host.mjs";

const [folder, mode, ...names] = process.argv.slice(2);
const counts = mode === "plain" ? {} : openSite(folder, { isLate: mode === "late", isBusy: true });
const keepAlive = setInterval(() => {}, 1000);

for (const name of names) {
  // A function is shown by the order in which it was first seen, which tests its identity.
  const seen = new Map();
  const show = (value) => {
    if (Array.isArray(value)) return `[${value.map(show)}]`;
    if (typeof value === "function") return `function ${seen.get(value) ?? seen.set(value, seen.size).size - 1}`;
    return Object(value) === value ? "object" : Object.is(value, -0) ? "-0" : String(value);
  };
  const attempt = async (action) => {
    try {
      return show(await action());
    } catch (error) {
      const isTrap = error instanceof WebAssembly.RuntimeError;
      // The message of a trap in instantiation starts with the name of the function that was called.
      return `throws ${isTrap ? error.message.replace(/^WebAssembly.*?: /, "").replace(/\d+/g, "") : error?.constructor?.name}`;
    }
  };
  const call = (callee) => attempt(() => {
    // The types are not known here, so numbers are tried, then big integers, then nulls.
    for (const value of [3, 3n, null]) {
      try {
        return callee(...Array(callee.length).fill(value));
      } catch (error) {
        if (!(error instanceof TypeError)) throw error;
      }
    }
  });

  const module = await (mode === "plain" ? WebAssembly.compile(readFileSync(`${folder}/${name}`)) : WebAssembly.compileStreaming(fetch(name)));
  console.log(name, JSON.stringify([WebAssembly.Module.imports(module), WebAssembly.Module.exports(module)]));
  const imports = {};
  for (const { module: space, name, kind } of WebAssembly.Module.imports(module)) {
    const tag = () => new WebAssembly.Tag({ parameters: [name === "jstag" ? "externref" : "i32"] });
    (imports[space] ??= {})[name] = kind === "tag" ? tag() : (...args) => (console.log(name, show(args)), 0);
  }
  let exports = {};
  console.log("starts:", await attempt(async () => void ({ exports } = await WebAssembly.instantiate(module, imports))));
  if (mode === "early") await settled();

  const all = (type) => Object.values(exports).filter((value) => value instanceof type);
  const slots = () => all(WebAssembly.Table).flatMap((table) => {
    const index = typeof table.length === "bigint" ? BigInt : Number;
    return Array.from({ length: Math.min(Number(table.length), 16) }, (_, i) => () => table.get(index(i)));
  });
  const showTables = async () => console.log("tables:", ...(await Promise.all(slots().map(attempt))));
  await showTables();
  for (let round = 0; round < 2; round++) {
    for (const callee of all(Function)) console.log("calls:", show(callee), await call(callee));
    await settled();
    await showTables();
  }
  for (const global of all(WebAssembly.Global)) console.log("global:", await attempt(() => global.value));
  for (const { buffer } of all(WebAssembly.Memory)) {
    console.log("memory:", buffer.byteLength, createHash("sha1").update(new Uint8Array(buffer)).digest("hex"));
  }
}
clearInterval(keepAlive);
console.error(JSON.stringify(counts));
