// As cached-glue-part-only, but the glue imports a script of its release only after it has the module.
import { CACHED_PAIRS, importing } from "../shared.mjs";
import partOnly from "./cached-first-part-only.mjs";

const GLUE = `
  const { instance } = await WebAssembly.instantiateStreaming(fetch("app.wasm"), { env: { base1: () => release } });
  const { release } = await import("./lib/release.js");
  window.later = instance.exports.cold;
  window.ready = instance.exports.hot();`;

export default {
  ...CACHED_PAIRS,
  split: "must",
  site: { ...CACHED_PAIRS.site, "glue.js": GLUE, "lib/release.js": "export const release = 1;" },
  next: { "lib/release.js": "export const release = 2;", "app.wasm": importing("base1", 20) },
  steps: partOnly.steps,
};
