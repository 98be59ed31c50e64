// Usage: node page.mjs PLAYWRIGHT FOLDER SCENARIO
// Serves a folder, plays a scenario in Chromium, and prints its result as JSON.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname } from "node:path";

const [playwright, folder, scenario] = process.argv.slice(2);
const server = createServer((request, response) => {
  const path = folder + new URL(request.url, "http://localhost").pathname;
  const type = { ".wasm": "application/wasm", ".html": "text/html" }[extname(path)] ?? "text/javascript";
  response.writeHead(200, { "content-type": type }).end(existsSync(path) ? readFileSync(path) : "");
});
await once(server.listen(0, "127.0.0.1"), "listening");
const { chromium } = createRequire(import.meta.url)(playwright);
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--js-flags=--allow-natives-syntax"] });

async function open(name) {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/${name}`);
  return page;
}

const scenarios = {
  async warm() {
    const results = [];
    for (const name of ["free.html", "no-workers.html"]) results.push(await (await open(name)).evaluate("done"));
    return results;
  },
  async example() {
    const page = await open("index.html");
    await page.click("button");
    await page.waitForSelector("pre:not(:empty)");
    return page.textContent("pre");
  },
};
try {
  console.log(JSON.stringify(await scenarios[scenario]()));
} finally {
  await browser.close();
  server.close();
}
