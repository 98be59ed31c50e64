// node try.mjs FOLDER: installs what pack.py wrote there in each way that docs/install.md names, outside the checkout and
// with no Rust on the PATH, and runs it. It needs the files for this system, and contacts no registry but its own.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { serve } from "./registry.mjs";

const release = path.resolve(process.argv[2]);
const testdata = path.join(import.meta.dirname, "../../testdata");
const system = `${process.platform}-${process.arch}`;
const isWindows = process.platform === "win32";
// Git's tar, which may come first on Windows, reads no zip file.
const tar = isWindows ? path.join(process.env.SystemRoot ?? "", "System32/tar.exe") : "tar";
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "hints try "));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

const registry = await serve(release, tar);
const folders = [path.dirname(process.execPath), ...(process.env.PATH ?? "").split(path.delimiter)];
const hasRust = (/** @type {string} */ folder) =>
  ["cargo", "rustc", "cargo.exe", "rustc.exe"].some((name) => fs.existsSync(path.join(folder, name)));
const inherited = Object.entries(process.env).filter(([name]) => !/^(path$|cargo|rust|npm_|hints_)/i.test(name));
const env = {
  ...Object.fromEntries(inherited),
  PATH: folders.filter((folder) => !hasRust(folder)).join(path.delimiter),
  HINTS_CACHE_DIR: path.join(scratch, "cache"),
  npm_config_cache: path.join(scratch, "npm"),
  npm_config_userconfig: path.join(scratch, "npmrc"),
  npm_config_registry: registry.url,
  npm_config_noproxy: "127.0.0.1",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

/**
 * Runs a line of shell, and expects this exit status.
 * @type {(cwd: string, line: string, status?: number) => Promise<{out: string, said: string}>}
 */
async function run(cwd, line, status = 0) {
  const child = spawn(line, { cwd, env, shell: true, stdio: ["ignore", "pipe", "pipe"] });
  const [out, said, [found]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  assert.equal(found, status, `${line}\n${out}${said}`);
  return { out, said };
}

/**
 * Makes a project with a jar, a site, and the profile of that site.
 * @param {string} name
 */
function project(name) {
  const folder = path.join(scratch, name);
  const module = fs.readFileSync(path.join(testdata, "pgo/filter.wasm"));
  const { code, called } = JSON.parse(fs.readFileSync(path.join(testdata, "pgo/filter.profile"), "utf8"));
  const [file, sha256] = ["app.wasm", createHash("sha256").update(module).digest("hex")];
  const requests = [{ url: `/${file}`, file, destination: "empty", by: "fetch", thread: { kind: "page" } }];
  const uses = [{ thread: { kind: "page" }, page: "index.html", requests: 1, compiled: true, kept: [] }];
  const modules = [{ file, sha256, bytes: module.length, instances: 1, uses, code, called }];
  const files = {
    "package.json": "{}",
    "the shop.jar": fs.readFileSync(path.join(testdata, "jvm/shop.jar")),
    "dist/app.wasm": module,
    "dist/index.html": "<!doctype html><script src=app.js></script>",
    "app.profile": JSON.stringify({ format: "hints-profile", version: 2, pages: [{ path: "index.html", requests }], modules }),
  };
  fs.mkdirSync(path.join(folder, "dist"), { recursive: true });
  for (const [own, content] of Object.entries(files)) fs.writeFileSync(path.join(folder, own), content);
  return folder;
}

/** @type {(folder: string, hints: string) => Promise<void>} */
async function doesItsJobs(folder, hints) {
  await run(folder, `${hints} optimize dist --from app.profile --always -o fast`);
  assert.match(fs.readFileSync(path.join(folder, "fast/index.html"), "utf8"), /<script src="hints-loader\./);
  const parts = fs.readdirSync(path.join(folder, "fast")).filter((name) => /^app\.(first|rest)-/.test(name));
  assert.deepEqual(parts.map((name) => WebAssembly.validate(fs.readFileSync(path.join(folder, "fast", name)))), [true, true]);
  assert.match((await run(folder, `${hints} size "the shop.jar" --by type`)).out, /shop\.Cart/);
  await run(folder, `${hints} size missing.jar`, 1);
  await run(folder, `${hints} size --no-such-flag`, 2);
  console.log(`${path.basename(folder)}: optimize and size work`);
}

const unpacked = project("archive");
const archive = fs.readdirSync(release).find((name) => name.endsWith(`-${system}.${isWindows ? "zip" : "tar.gz"}`));
assert(archive, `${release} has no archive for ${system}`);
execFileSync(tar, ["-xf", path.join(release, archive)], { cwd: unpacked });
await doesItsJobs(unpacked, path.join(archive.replace(/\.(zip|tar\.gz)$/, ""), "hints"));

const main = registry.packages.find(({ manifest }) => manifest.bin);
assert(main, `${release} has no npm package`);
const { name } = main.manifest;
const native = registry.packages.find(({ manifest }) => manifest.name === `${name}-${system}`);
assert(native, `${release} has no npm package for ${system}`);
const installed = (/** @type {string} */ folder) =>
  registry.packages.filter(({ manifest }) => fs.existsSync(path.join(folder, "node_modules", manifest.name)));

const fromFiles = project("npm from files");
await run(fromFiles, `npm install --save-dev --offline ${[main, native].map(({ file }) => `"${path.join(release, file)}"`).join(" ")}`);
await doesItsJobs(fromFiles, "npx --no -- hints");

const byName = project("npm by name");
await run(byName, `npm install --save-dev --ignore-scripts ${name}`);
assert.deepEqual(new Set(installed(byName)), new Set([main, native]));
await doesItsJobs(byName, "npx --no -- hints");

if (!isWindows) {
  // Each signal must reach the program once. After a second Ctrl-C it would kill the server, and have no profile.
  const server = `new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync("dist/app.wasm")), {env: {log() {}}})
    .exports.main(1); setInterval(() => {}, 1000); console.log("ready")`;
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM"])) {
    const words = ["record", "dist/app.wasm", "-o", signal, "--", "node", "-e", server];
    const child = spawn("node_modules/.bin/hints", words, { cwd: byName, env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    await once(child.stdout, "data");
    // A terminal signals the whole group, and `kill` the one process.
    process.kill(Number(child.pid) * (signal === "SIGINT" ? -1 : 1), signal);
    assert.deepEqual(await once(child, "exit"), [0, null]);
    assert.equal(JSON.parse(fs.readFileSync(path.join(byName, signal), "utf8")).modules[0].called.length, 2);
  }
  console.log("npm by name: a signal ends a recording, which is saved");
}

fs.rmSync(path.join(byName, "node_modules", native.manifest.name), { recursive: true });
assert.match((await run(byName, "npx --no -- hints --version", 1)).said, /is not installed/);
