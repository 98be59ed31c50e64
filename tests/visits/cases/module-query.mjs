// A new module is deployed while the page is open, and the page updates itself by fetching app.wasm?v=2 afresh.
import { APP, NEXT_APP, fromBytes, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      ${fromBytes()}
      window.later = async () => {
        const reply = fetch("app.wasm?v=2", { cache: "reload" });
        return (await WebAssembly.instantiateStreaming(reply)).instance.exports.hot();
      };
      window.ready = app.hot();`),
    "app.wasm": APP,
  },
  next: { "app.wasm": NEXT_APP },
  async steps({ open, later, host }) {
    const first = await open();
    await host.quiet(500);
    host.deploy();
    return [first, await later()];
  },
  gives: [11, 12],
};
