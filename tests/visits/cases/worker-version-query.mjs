// A worker's script is cached for an hour. A release changes it and the module, and the page now asks for w.js?v=2. A
// returning visitor must get the new worker, at that address.
import { APP, NEXT_APP, askWorkers, page, returnAfterDeploy } from "../shared.mjs";

const release = (version, module) => ({
  "index.html": page(askWorkers(`new Worker("w.js?v=${version}")`)),
  "w.js": `
    const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"));
    onmessage = async ({ data }) => {
      const result = (await loading).instance.exports[data]();
      postMessage("script ${version} at " + location.pathname + location.search + " gives " + result);
    };`,
  "app.wasm": module,
});

export default {
  split: "must",
  site: release(1, APP),
  next: release(2, NEXT_APP),
  host: { cache: (path) => (path === "/w.js" ? "max-age=3600" : undefined) },
  steps: returnAfterDeploy,
  gives: ["script 1 at /w.js?v=1 gives 11", "script 2 at /w.js?v=2 gives 12", "script 2 at /w.js?v=2 gives 212"],
};
