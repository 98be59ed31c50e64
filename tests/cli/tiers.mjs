// Usage: node --allow-natives-syntax tiers.mjs EXPECTED.json
//
// The file maps the paths of modules to the tiers that their exports should reach. This compiles
// each, calls nothing, and prints a line of JSON with the tiers that they did reach, or the error.
import fs from "node:fs";
import timers from "node:timers/promises";

const isOptimized = new Function("f", "return %IsTurboFanFunction(f)");
const isBaseline = new Function("f", "return %IsLiftoffFunction(f)");
const tier = (f) => (isOptimized(f) ? "optimize" : isBaseline(f) ? "eager" : "lazy");

const runs = Object.entries(JSON.parse(fs.readFileSync(process.argv[2]))).map(([path, expected]) => {
  try {
    const module = new WebAssembly.Module(fs.readFileSync(path));
    const { exports } = new WebAssembly.Instance(module, { env: { log() {} } });
    return { expected, observe: () => Object.values(exports).map(tier) };
  } catch (error) {
    return { expected, observe: () => error.name };
  }
});

// Wait for what should come, however busy the machine is, and then a little for what should not.
const arrived = ({ expected, observe }) => String(observe()) === String(expected);
for (let tries = 0; tries < 1000 && !runs.every(arrived); tries++) await timers.setTimeout(20);
await timers.setTimeout(200);
for (const { observe } of runs) console.log(JSON.stringify(observe()));
