// The glue stores the bytes only for a visitor who has agreed to that, which the recording has not. A library does
// the storing.
import { APP, MAIN_TAG, pageWith } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": pageWith(MAIN_TAG),
    "store.js": `export const cache = await caches.open("modules");`,
    "main.js": `
      import { cache } from "./store.js";
      async function load() {
        const stored = await cache.match("app.wasm");
        const bytes = await (stored ?? (await fetch("app.wasm"))).arrayBuffer();
        if (!stored && localStorage.consent) await cache.put("app.wasm", new Response(bytes));
        return (await WebAssembly.instantiate(bytes)).instance.exports;
      }
      window.ready = (await load()).hot();`,
    "app.wasm": APP,
  },
  async steps({ open, evaluate }) {
    await open();
    await evaluate("localStorage.consent = 1");
    return [await open(), await open()];
  },
  gives: [11, 11],
};
