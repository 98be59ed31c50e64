// The page makes its worker from a string in a Blob, and that worker fetches the module.
import { APP, askWorkers, page } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      const source = \`
        const loading = WebAssembly.instantiateStreaming(fetch("\${new URL("app.wasm", location.href)}"));
        onmessage = async ({ data }) => postMessage((await loading).instance.exports[data]());\`;
      const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
      ${askWorkers("new Worker(address)")}`),
    "app.wasm": APP,
  },
  gives: [11, 111],
};
