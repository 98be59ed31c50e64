// A script after the glue takes the names of built-in things for itself.
import { APP, FROM_STREAM, HOT_THEN_COLD, pageWith } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": pageWith(`<script src="main.js"></script><script>const URL = "/api"; var Headers = 1;</script>`),
    "main.js": `onload = async () => { ${FROM_STREAM} ${HOT_THEN_COLD} };`,
    "app.wasm": APP,
  },
  gives: [11, 111],
};
