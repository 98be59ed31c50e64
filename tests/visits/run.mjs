// Holds optimized sites to the plain ones. README.md says how to run this, and how to write a case.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual, parseArgs, promisify } from "node:util";
import { ENGINES, stopAll } from "./engines.mjs";
import { Host } from "./host.mjs";
import { newVisitor } from "./visitor.mjs";

/** A visit mostly sleeps, so there are more browsers than cores. */
const BROWSERS_PER_ENGINE = 3;
const BUILDS_AT_ONCE = 2;
const VISIT_PATIENCE_MS = 120_000;

const { values: options, positionals: patterns } = parseArgs({
  allowPositionals: true,
  options: {
    engines: { type: "string", default: Object.keys(ENGINES).join() },
    verbose: { type: "boolean" },
    keep: { type: "boolean" },
  },
});
const program = process.env.HINTS ?? join(import.meta.dirname, "../../target/debug/hints");
const engines = options.engines.split(",");
for (const engine of engines) if (!(engine in ENGINES)) throw new Error(`there is no engine named ${engine}`);

const scratch = fs.mkdtempSync(join(tmpdir(), "visits-"));
const newFolder = (name) => fs.mkdtempSync(join(scratch, `${name}-`));
process.on("exit", () => {
  stopAll();
  if (options.keep) console.log(`The sites are in ${scratch}.`);
  else fs.rmSync(scratch, { recursive: true, maxRetries: 10 });
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

/** Gives a function that runs so many jobs at once. Each gets its lane, an object in which it may leave things. */
function lanes(count) {
  const free = Array.from({ length: count }, () => ({}));
  const waiting = [];
  return async (job) => {
    const lane = free.pop() ?? (await new Promise((resolve) => waiting.push(resolve)));
    try {
      return await job(lane);
    } finally {
      if (waiting.length > 0) waiting.shift()(lane);
      else free.push(lane);
    }
  };
}

const inBuildLane = lanes(BUILDS_AT_ONCE);
const inBrowserLane = Object.fromEntries(engines.map((engine) => [engine, lanes(BROWSERS_PER_ENGINE)]));
const hints = (...args) => promisify(execFile)(program, args);
const builds = new Map();

/** Writes a site, records it and optimizes it. Cases with the same site share the result. */
function build(name, files, flags = []) {
  async function job() {
    const folder = newFolder(name);
    const [plain, optimized, profile] = ["plain", "optimized", "profile"].map((part) => join(folder, part));
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(plain, path)), { recursive: true });
      fs.writeFileSync(join(plain, path), content);
    }
    await hints("record", plain, "--until", "window.ready", "--timeout", "60s", "--runs", "1", "-o", profile);
    const { stdout, stderr } = await hints("optimize", plain, "--from", profile, "--always", ...flags, "-o", optimized);
    const firstParts = fs.globSync("**/*.first-*", { cwd: optimized });
    const originals = firstParts.flatMap((part) => [".wasm", ".wasm.unityweb"].map((it) => join(optimized, part.replace(/\.first-.*/, it))));
    return { plain, optimized, originals, summary: stdout + stderr };
  }
  const key = JSON.stringify([files, flags]);
  if (!builds.has(key)) builds.set(key, inBuildLane(job));
  return builds.get(key);
}

const usualSteps = async ({ open, later }) => [await open(), await later()];

/** Takes the steps of a case. Gives their `value` or their `failure`, the pages' `errors`, and the files `sent`. */
async function takeSteps(spec, engine, browser, host) {
  const [visitors, errors] = [[], []];
  async function newTab() {
    visitors.push(await newVisitor(browser, host, errors));
    return visitors.at(-1);
  }
  const tools = { ...(await newTab()), newTab, host, engine, sleep };
  const outcome = await (spec.steps ?? usualSteps)(tools).then(
    (value) => ({ value }),
    (error) => ({ failure: error.message }),
  );
  for (const visitor of visitors) await visitor.close();
  return { ...outcome, errors, sent: host.sent };
}

/** Visits the plain or the optimized side of a case, in a browser that has no other visit under way. */
function visit(spec, engine, { site, next }, side) {
  const folders = (kind) => ({ site: site[kind], next: next?.[kind] });
  return inBrowserLane[engine](async (lane) => {
    const host = new Host();
    Object.assign(host, { root: site[side], releases: folders(side), plain: folders("plain") }, spec.host);
    await host.listen();
    const kind = spec.baselineOnly ? "baseline" : "usual";
    try {
      lane[kind] ??= await ENGINES[engine](newFolder(engine), spec);
      const timeout = sleep(VISIT_PATIENCE_MS).then(() => Promise.reject(new Error("the browser does not answer")));
      return await Promise.race([takeSteps(spec, engine, lane[kind], host), timeout]);
    } catch (error) {
      lane[kind]?.stop();
      lane[kind] = undefined;
      return { failure: error.message, errors: [], sent: host.sent };
    } finally {
      host.close();
    }
  });
}

/** Says what is wrong with the two visits of a case, if anything is. */
function judge(spec, engine, site, plain, optimized) {
  const isExpected = typeof spec.gives === "function" ? spec.gives : (value) => isDeepStrictEqual(value, spec.gives);
  const agrees = spec.agrees ?? ((value) => isDeepStrictEqual(value, plain.value));
  const wentWell = ({ failure, errors }) => !failure && errors.length === 0;
  if (!wentWell(plain) || !isExpected(plain.value)) return "the plain site does not do what the case says";
  if (!wentWell(optimized) || !agrees(optimized.value, plain.value, engine)) return "the visits differ";
  if (spec.split === "must" && site.originals.length > 0) {
    // A later release may rightly send its original, and another engine may get that alone.
    const files = optimized.sent.map(({ file }) => file).filter((file) => file.startsWith(site.optimized + sep));
    const hasPart = files.some((file) => basename(file).includes(".first-"));
    if (!hasPart && engine === "chromium") return "no first part was sent";
    if (hasPart && files.some((file) => site.originals.includes(file))) return "the original was sent too";
  }
  const count = (text) => optimized.sent.filter(({ path }) => path.includes(text)).length;
  return spec.checkSent?.({ engine, count }) || undefined;
}

function describe(side, { sent, errors, ...outcome }) {
  const paths = sent.map(({ path }) => path).filter((path) => path !== "/favicon.ico");
  return `${side}: ${JSON.stringify(errors.length > 0 ? { ...outcome, errors } : outcome)}\n  sent: ${paths.join(" ")}`;
}

/** Runs a case, prints the result, and says whether it holds. */
async function run(name) {
  const [lines, notes, faults] = [[], [], []];
  try {
    const { default: spec } = await import(`./cases/${name}.mjs`);
    if (!["must", "may", "never"].includes(spec.split)) throw new Error("its `split` is not must, may or never");
    if (!("gives" in spec)) throw new Error("it lacks `gives`");
    const [site, next] = await Promise.all([
      build(name, spec.site, spec.flags),
      spec.next && build(`${name}-next`, { ...spec.site, ...spec.next }, spec.flags),
    ]);
    const isSplit = site.originals.length > 0;
    notes.push(isSplit ? "split" : "left alone");
    if (spec.split === (isSplit ? "never" : "must")) faults.push(`it must be ${isSplit ? "left alone" : "split"}`);
    if (faults.length > 0 || options.verbose) lines.push(site.summary.trimEnd());

    async function compareIn(engine) {
      if (spec.cannotRun?.[engine]) return notes.push(`not run in ${engine}: ${spec.cannotRun[engine]}`);
      const sides = ["plain", "optimized"].map((side) => visit(spec, engine, { site, next }, side));
      const [plain, optimized] = await Promise.all(sides);
      const fault = judge(spec, engine, site, plain, optimized);
      if (fault) faults.push(`in ${engine} ${fault}`);
      if (fault || options.verbose) {
        lines.push(describe(`${engine}, plain`, plain), describe(`${engine}, optimized`, optimized));
      }
    }
    await Promise.all(engines.map(compareIn));
  } catch (error) {
    faults.push("it could not be run");
    lines.push(error.message.trimEnd());
  }
  const head = `${faults.length > 0 ? "FAIL" : "pass"} ${name}: ${[...notes, ...faults].join("; ")}`;
  console.log([head, ...lines].join("\n").replaceAll("\n", "\n    "));
  return faults.length === 0;
}

const names = fs
  .readdirSync(join(import.meta.dirname, "cases"))
  .map((file) => basename(file, ".mjs"))
  .filter((name) => patterns.length === 0 || patterns.some((pattern) => name.match(pattern)));
const holds = await Promise.all(names.map(run));
const failed = names.filter((_, index) => !holds[index]);
console.log(`${names.length - failed.length} of ${names.length} cases hold, in ${Math.round(process.uptime())} s.`);
if (failed.length > 0) console.log(`These do not: ${failed.join(" ")}`);
process.exit(failed.length > 0 || names.length === 0 ? 1 : 0);
