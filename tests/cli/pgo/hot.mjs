// Usage: node --allow-natives-syntax hot.mjs FOLDER CORES|none|script
// Warms FOLDER/warm.wasm, and prints how many workers did that and the tier that each export reached.
// `none` allows no worker. `script` uses two of the stand-alone workers in place of the loader.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import threads from "node:worker_threads";

const [folder, way] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(`${folder}/warm.wasm`));
let workers = 0;
process.on("worker", () => workers++);

if (way === "script") {
  const read = (name) => readFileSync(new URL(`../../../src/optimize/warmup/${name}`, import.meta.url), "utf8");
  const source = `var onmessage, onmessageerror, close = process.exit; ${read("worker.js")} ${read("prepare.js")}
    const { parentPort } = require("node:worker_threads");
    var postMessage = (data) => parentPort.postMessage(data);
    parentPort.on("message", (data) => onmessage({ data }));`;
  for (const share of [1, 0]) {
    const worker = new threads.Worker(source, { eval: true });
    worker.postMessage({ module, share, shares: 2 });
    await Promise.all([once(worker, "message"), once(worker, "exit")]);
  }
} else {
  if (way === "none") threads.Worker = undefined;
  Object.defineProperty(navigator, "hardwareConcurrency", { value: Number(way) || 1 });
  if (!(await (await import(`${folder}/warm-up.mjs`)).warmUp(module))) throw new Error("the warm-up failed");
}

const { exports } = new WebAssembly.Instance(module);
const tier = new Function("f", `return %IsTurboFanFunction(f) ? "optimize" : %IsLiftoffFunction(f) ? "eager" : "lazy"`);
const tiers = () => Object.keys(exports).flatMap((name) => (name.startsWith("__") ? [] : tier(exports[name])));
// The optimizer works in the background, however busy the machine is.
for (let tries = 0; tries < 1000 && tiers().slice(-3).includes("eager"); tries++) await sleep(20);
console.log(JSON.stringify({ tiers: tiers(), workers }));
