// As cached-glue-part-only, but the glue is a worker's, and a worker cannot start again by itself.
import { CACHED_PAIRS, SITE_WITH_ONE_WORKER, WORKER } from "../shared.mjs";
import partOnly from "./cached-first-part-only.mjs";

const worker = (release) => WORKER.replace(`fetch("app.wasm")`, `$&, { env: { base${release}: () => ${release} } }`);

export default {
  ...CACHED_PAIRS,
  split: "must",
  site: { ...SITE_WITH_ONE_WORKER, "w.js": worker(1), "app.wasm": CACHED_PAIRS.site["app.wasm"] },
  next: { "w.js": worker(2), "app.wasm": CACHED_PAIRS.next["app.wasm"] },
  steps: partOnly.steps,
};
