// The glue picks its module by the browser, as Flutter's does. A visitor who gets the other one must not download the
// one that was recorded, nor any part of it.
import { importing, page } from "../shared.mjs";

const POSE_AS_SAFARI = `Object.defineProperty(Navigator.prototype, "vendor", { value: "Apple Computer, Inc." })`;

export default {
  split: "may",
  site: {
    "index.html": page(`
      const file = navigator.vendor === "Google Inc." ? "usual.wasm" : "other.wasm";
      const { instance } = await WebAssembly.instantiateStreaming(fetch(file), { env: { base: () => 1 } });
      window.ready = instance.exports.hot();`),
    "usual.wasm": importing("base", 10),
    "other.wasm": importing("base", 20),
  },
  async steps({ beforeScripts, open, host, engine, sleep }) {
    if (engine === "chromium") await beforeScripts(POSE_AS_SAFARI);
    const first = await open();
    await sleep(1000);
    return [first, host.sent.map(({ path }) => path).filter((path) => /usual.*\.wasm/.test(path))];
  },
  gives: [21, []],
};
