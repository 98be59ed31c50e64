// A module worker reads its settings from the query of import.meta.url.
import { APP, askWorkers, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(askWorkers(`new Worker("w.js?scale=1000", { type: "module" })`)),
    "w.js": `
      const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"));
      const scale = Number(new URL(import.meta.url).searchParams.get("scale") ?? 1);
      onmessage = async ({ data }) => postMessage(scale * (await loading).instance.exports[data]());`,
    "app.wasm": APP,
  },
  gives: [11_000, 111_000],
};
