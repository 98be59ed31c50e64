// A module worker imports its glue, which fetches the module before the worker's own first statement runs.
import { APP, askWorkers, page } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(askWorkers(`new Worker("w.js", { type: "module" })`)),
    "w.js": `
      import { loading } from "./glue.js";
      onmessage = async ({ data }) => postMessage((await loading).instance.exports[data]());`,
    "glue.js": `export const loading = WebAssembly.instantiateStreaming(fetch(new URL("app.wasm", import.meta.url)));`,
    "app.wasm": APP,
  },
  gives: [11, 111],
};
