// Usage: node benches/steady.mjs ROUNDS SITE...
//
// Times work that a site's profile never saw, after the handover and once V8 has optimized it.
// All sites stay open and take turns, so a drift in the machine's speed hits them alike.
// It prints JSON: for each site, the milliseconds of one task in each round.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join, resolve } from "node:path";

const TOOLS = resolve(process.env.HINTS_TOOLS ?? join(import.meta.dirname, "../target/tools"));
const [rounds, ...folders] = process.argv.slice(2);
const [UNCOUNTED, ROUND_MS] = [20, 500];
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await createRequire(`${TOOLS}/js/`)("playwright-core").chromium.launch({ executablePath });

/** @param {string} folder */
async function open(folder) {
  const server = createServer((request, response) => {
    const file = join(folder, new URL(request.url ?? "", "http://site").pathname);
    if (!existsSync(file)) return void response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain", "cache-control": "max-age=600" });
    response.end(readFileSync(file));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${port}/index.html?input`);
  await page.waitForFunction("window.ready");
  return page;
}

const ROUND = `(async () => {
  let tasks = 0;
  const start = performance.now();
  for (; performance.now() - start < ${ROUND_MS}; tasks++) await window.task();
  return (performance.now() - start) / tasks;
})()`;
const sites = [];
for (const folder of folders) sites.push({ page: await open(folder), times: /** @type {number[]} */ ([]) });
for (let round = 0; round < UNCOUNTED + Number(rounds); round++) {
  for (const { page, times } of sites) times.push(await page.evaluate(ROUND));
}
console.log(JSON.stringify(sites.map(({ times }) => times.slice(UNCOUNTED))));
await browser.close();
