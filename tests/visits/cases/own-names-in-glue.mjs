// The glue and a worker declare names that built-in things have too.
import { APP, ASK, MAIN_TAG, WORKER, pageWith } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": pageWith(MAIN_TAG),
    "main.js": `
      const URL = "app.wasm";
      const { WebAssembly } = globalThis;
      const { instance } = await WebAssembly.instantiateStreaming(fetch(URL));
      ${ASK}
      const worker = new Worker("w.js");
      window.later = async () => [instance.exports.cold(), await ask(worker, "cold")];
      window.ready = instance.exports.hot() + (await ask(worker, "hot"));`,
    "w.js": `class Map {}\n${WORKER}`,
    "app.wasm": APP,
  },
  gives: [22, [111, 111]],
};
