// The page shows how many bytes its module has, and keeps only that text.
import { APP, fromBytes, page } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": page(`
      ${fromBytes()}
      document.title = bytes.byteLength + " bytes";
      window.later = () => [app.cold(), document.title];
      window.ready = app.hot();`),
    "app.wasm": APP,
  },
  gives: [11, [111, `${APP.length} bytes`]],
};
