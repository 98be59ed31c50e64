// An earlier script wraps `fetch`, and sends the request to another module for a visitor who has joined the beta.
import { APP, FROM_STREAM, HOT_THEN_COLD, MAIN_TAG, NEXT_APP, pageWith } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": pageWith(`<script src="beta.js"></script>${MAIN_TAG}`),
    "beta.js": `
      const plainFetch = fetch;
      if (localStorage.beta) window.fetch = (url) => plainFetch(url === "app.wasm" ? "beta.wasm" : url);`,
    "main.js": FROM_STREAM + HOT_THEN_COLD,
    "app.wasm": APP,
    "beta.wasm": NEXT_APP,
  },
  async steps({ open, later, evaluate }) {
    const first = await open();
    await evaluate("localStorage.beta = 1");
    return [first, await open(), await later()];
  },
  gives: [11, 12, 212],
};
