// Runs the esbuild workload in a page, unchanged: an import map replaces what it takes from Node.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { TOOLS, beside, oneByOne } from "./workloads.mjs";

/** @param {string} source */
const inline = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const imports = {
  "node:assert/strict": inline("export default { equal(a, b) { if (a !== b) throw new Error(`${a} is not ${b}`); } }"),
  "node:module": inline("export const createRequire = () => () => globalThis.esbuild"),
};
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script>
  <script src="/esbuild.js"></script>`;

/**
 * @param {import("./workloads.mjs").Workloads} workloads
 * @returns {Promise<import("./workloads.mjs").Runner>}
 */
export async function chromiumRunner(workloads) {
  /** @type {Record<string, string>} */
  const files = {
    "/esbuild.js": `${TOOLS}/workloads/node_modules/esbuild-wasm/lib/browser.js`,
    "/harness.mjs": beside("page-harness.mjs"),
    "/warm-up.mjs": workloads.loader,
  };
  const server = createServer((request, response) => {
    const file = files[request.url ?? ""];
    const type = !file ? "text/html" : file.endsWith(".wasm") ? "application/wasm" : "text/javascript";
    response.writeHead(200, { "content-type": type }).end(file ? readFileSync(file) : PAGE);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const { chromium } = createRequire(`${TOOLS}/js/`)("playwright-core");
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });

  return {
    name: `Chromium ${parseInt(browser.version())}`,
    round: oneByOne(async ({ workload, module, variant, idle }) => {
      Object.assign(files, { "/module.wasm": module, "/workload.mjs": workloads.script(workload) });
      // A new context gets a new process, so no compiled code is left from the run before.
      const page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${port}/?idle=${idle}${variant.warm ? "&warm" : ""}`);
      const report = await page.evaluate(`import("/workload.mjs").then(() => globalThis.report)`);
      await page.close();
      return report;
    }),
    async close() {
      await browser.close();
      server.close();
    },
  };
}
