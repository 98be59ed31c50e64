// The page's script tag has the digest of its glue, and the glue is then run.
import { APP, FROM_STREAM, HOT_THEN_COLD, integrity, pageWith } from "../shared.mjs";

const GLUE = FROM_STREAM + HOT_THEN_COLD;

export default {
  split: "must",
  site: {
    "index.html": pageWith(`<script type="module" src="main.js" integrity="${integrity(GLUE)}"></script>`),
    "main.js": GLUE,
    "app.wasm": APP,
  },
  gives: [11, 111],
};
