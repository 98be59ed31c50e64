// The visitor ends a worker before the rest has arrived, which the recording did not. The page then idles, the network
// goes, and another worker starts.
import { APP, ASK, WORKER, allButThePage, page, slowRest } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${ASK}
      window.first = new Worker("w.js");
      window.later = () => ask(new Worker("w.js"), "cold");
      window.ready = await ask(first, "hot");`),
    "w.js": WORKER,
    "app.wasm": APP,
  },
  host: { wait: slowRest(1500), cache: allButThePage },
  async steps({ open, later, evaluate, host, sleep }) {
    const first = await open();
    await evaluate("first.terminate()");
    await sleep(7000);
    await host.quiet(2000);
    host.offline = true;
    return [first, await later()];
  },
  gives: [11, 111],
};
