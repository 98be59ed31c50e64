// One page has the tags of two optimized folders, and runs a widget from each. They ship the same module.
import { APP, MAIN_TAG, WIDGET, pageWith, runTwoWidgets } from "../shared.mjs";

export default {
  split: "may",
  site: { "index.html": pageWith(MAIN_TAG), "main.js": WIDGET, "app.wasm": APP },
  // The large file makes the two results differ.
  next: {
    "main.js": `await (await fetch(new URL("big.txt", import.meta.url))).text();${WIDGET}`,
    "big.txt": "x".repeat(210_000),
  },
  steps: runTwoWidgets,
  gives: [[11, 111], [11, 111]],
};
