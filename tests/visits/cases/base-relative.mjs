// The page has <base href="assets/">, and its glue and its module are in that folder.
import { APP, MAIN_TAG, USUAL_SCRIPT, pageWith } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": pageWith(`<base href="assets/">${MAIN_TAG}`),
    "assets/main.js": USUAL_SCRIPT,
    "assets/app.wasm": APP,
  },
  gives: [11, 111],
};
