// A worker's script has a hashed name and is cached for good. A visitor returns after a release that changed only the
// module.
import { APP, NEXT_APP, WORKER, askWorkers, page, returnAfterDeploy } from "../shared.mjs";

export default {
  split: "must",
  site: { "index.html": page(askWorkers(`new Worker("w.0123abcd.js")`)), "w.0123abcd.js": WORKER, "app.wasm": APP },
  next: { "app.wasm": NEXT_APP },
  steps: returnAfterDeploy,
  gives: [11, 12, 212],
};
