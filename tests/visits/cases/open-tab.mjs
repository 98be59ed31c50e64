// A tab stays open over a deploy that keeps the files which the old release had added, and then starts its worker
// again. Either release will do, but no mix of them.
import fs from "node:fs";
import { askWorkers, importing, oneOf, page } from "../shared.mjs";

const worker = (release) => `
  const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"), { env: { base${release}: () => ${release} } });
  onmessage = async ({ data }) => postMessage((await loading).instance.exports[data]());`;

export default {
  split: "may",
  site: { "index.html": page(askWorkers()), "w.js": worker(1), "app.wasm": importing("base1", 10) },
  next: { "w.js": worker(2), "app.wasm": importing("base2", 20) },
  host: { cache: () => "max-age=0, must-revalidate" },
  async steps({ open, later, host }) {
    const first = await open();
    await host.quiet(500);
    host.deploy();
    host.route = (path) => (fs.existsSync(host.root + path) ? undefined : host.releases.site + path);
    return [first, await later()];
  },
  gives: [11, 122],
  agrees: oneOf([11, 111], [11, 122]),
};
