// Usage: node visit.mjs PLAYWRIGHT FOLDER BASE UNTIL CASES
// Serves the folder under BASE and visits it once for each case, which may name files that fail.
// With `busy`, the page then repeats its task until some time after it has asked for the whole code.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { extname } from "node:path";

const [playwright, folder, base, until, cases] = process.argv.slice(2);
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };
let current, asked;
const server = createServer((request, response) => {
  const name = new URL(request.url, "http://site").pathname.replace(base, "") || "index.html";
  const fails = current.failing && name.includes(current.failing) && current.times-- > 0;
  if (request.method !== "HEAD") asked.push(name);
  if (fails && current.by === "page") return response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html>");
  if (fails && current.by === "reset") return response.writeHead(200, { "content-length": 999 }).write("\0asm", () => response.destroy());
  if (fails || !existsSync(`${folder}/${name}`)) return response.writeHead(404).end();
  const headers = { "content-type": TYPES[extname(name)] ?? "text/plain", "cache-control": "max-age=60" };
  response.writeHead(200, { ...headers, ...current.headers }).end(readFileSync(`${folder}/${name}`));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await createRequire(import.meta.url)(playwright).chromium.launch({ executablePath });
for (current of JSON.parse(cases)) {
  [asked, current.times] = [[], current.times ?? Infinity];
  const page = await browser.newPage();
  const complaints = [];
  page.on("console", (message) => message.text().includes("Content Security") && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  await page.goto(`http://127.0.0.1:${server.address().port}${base}?${current.query}`);
  let results;
  for (let tries = 0; !results && tries < 2400; tries++) {
    await page.waitForTimeout(50);
    results = await page.evaluate(`(${until}) || undefined`);
  }
  for (let seconds = 0, after = 0; current.busy && after < 5 && seconds < 60; seconds++) {
    await page.evaluate(async () => {
      for (const start = performance.now(); performance.now() - start < 1000; ) await window.task();
    });
    after += asked.some((name) => name.includes(".whole-"));
  }
  console.log(JSON.stringify({ results, complaints, asked }));
  await page.close();
}
await browser.close();
server.close();
