// Usage: node benches/steady.mjs PLAIN OPTIMIZED QUERY
//
// Times work that a site's profile never saw, after the handover and once V8 has optimized it, and prints the ratio of each round as JSON.
// Both sites stay open and take turns, so a drift in the machine's speed hits them alike.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname, join, resolve } from "node:path";

const TOOLS = resolve(process.env.HINTS_TOOLS ?? join(import.meta.dirname, "../target/tools"));
const [UNCOUNTED, ROUNDS, ROUND_MS] = [50, 21, 200];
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
  await page.goto(`http://127.0.0.1:${port}/index.html${process.argv[4]}`);
  await page.waitForFunction("window.ready");
  return page;
}

const ROUND = `(async () => {
  let tasks = 0;
  const start = performance.now();
  for (; performance.now() - start < ${ROUND_MS}; tasks++) await window.task();
  return (performance.now() - start) / tasks;
})()`;
const [plain, optimized] = [await open(process.argv[2]), await open(process.argv[3])];
const ratios = [];
for (let round = -UNCOUNTED; round < ROUNDS; round++) {
  const [before, after] = [await plain.evaluate(ROUND), await optimized.evaluate(ROUND)];
  if (round >= 0) ratios.push(after / before);
}
console.log(JSON.stringify(ratios));
await browser.close();
