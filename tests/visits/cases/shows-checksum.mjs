// The page sums its module's bytes in a loop of its own, shows the sum, and keeps only that text.
import { APP, fromBytes, page } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": page(`
      ${fromBytes()}
      let sum = 0;
      for (const byte of new Uint8Array(bytes)) sum += byte;
      document.title = "sum " + sum;
      window.later = () => [app.cold(), document.title];
      window.ready = app.hot();`),
    "app.wasm": APP,
  },
  gives: [11, [111, `sum ${APP.reduce((sum, byte) => sum + byte)}`]],
};
