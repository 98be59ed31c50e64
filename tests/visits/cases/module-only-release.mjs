// The page's glue has a hashed name and is cached for good. A visitor returns after a release that changed only the
// module.
import { APP, FROM_STREAM, HOT_THEN_COLD, NEXT_APP, pageWith, returnAfterDeploy } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": pageWith(`<script type="module" src="glue.0123abcd.js"></script>`),
    "glue.0123abcd.js": FROM_STREAM + HOT_THEN_COLD,
    "app.wasm": APP,
  },
  next: { "app.wasm": NEXT_APP },
  steps: returnAfterDeploy,
  gives: [11, 12, 212],
};
