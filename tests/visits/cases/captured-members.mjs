// A library keeps `WebAssembly.instantiate` in a variable before the script runs that fetches the module.
import { APP } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": `<!doctype html><meta charset="utf-8"><script type="module" src="main.js"></script>`,
    "library.js": `
      const { instantiate } = WebAssembly;
      export const start = async (bytes) => (await instantiate(bytes)).instance.exports;`,
    "main.js": `
      import { start } from "./library.js";
      const app = await start(await (await fetch("app.wasm")).arrayBuffer());
      window.later = () => app.cold();
      window.ready = app.hot();`,
    "app.wasm": APP,
  },
  gives: [11, 111],
};
