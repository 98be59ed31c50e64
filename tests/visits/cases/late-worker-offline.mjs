// The page has loaded fully when the network goes. It then posts the Module that it holds to a worker that is running.
import { APP, ASK, RECEIVING_WORKER, fromBytes, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      ${fromBytes()}
      const worker = new Worker("w.js");
      window.later = async () => {
        ${ASK}
        return ask(worker, { payload: module });
      };
      window.ready = app.hot();`),
    "w.js": RECEIVING_WORKER,
    "app.wasm": APP,
  },
  async steps({ open, later, host }) {
    await open();
    await host.quiet(1000);
    host.offline = true;
    return later();
  },
  gives: 111,
};
