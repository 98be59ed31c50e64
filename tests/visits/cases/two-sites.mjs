// One page has the tags of two optimized folders, and runs a widget from each. Their modules differ.
import { APP, MAIN_TAG, NEXT_APP, WIDGET, pageWith, runTwoWidgets } from "../shared.mjs";

export default {
  split: "must",
  site: { "index.html": pageWith(MAIN_TAG), "main.js": WIDGET, "app.wasm": APP },
  next: { "app.wasm": NEXT_APP },
  steps: runTwoWidgets,
  gives: [[11, 111], [12, 212]],
};
