// The page has a <meta> policy whose connect-src names app.wasm and nothing else.
import { MAIN_TAG, SITE_WITH_MAIN, pageWith } from "../shared.mjs";

const POLICY = `<meta http-equiv="Content-Security-Policy" content="connect-src http://127.0.0.1:*/app.wasm">`;

export default {
  split: "may",
  site: { ...SITE_WITH_MAIN, "index.html": pageWith(POLICY + MAIN_TAG) },
  // A module with under 128 kB of data gets this by default.
  flags: ["--no-data-last"],
  gives: [11, 111],
};
