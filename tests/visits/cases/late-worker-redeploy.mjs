// A new module is deployed while the page is open. The page then posts the Module that it holds to a new worker.
import { APP, ASK, NEXT_APP, RECEIVING_WORKER, fromBytes, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      ${fromBytes()}
      window.later = async () => {
        ${ASK}
        return { page: app.cold(), worker: await ask(new Worker("w.js"), { payload: module }) };
      };
      window.ready = app.hot();`),
    "w.js": RECEIVING_WORKER,
    "app.wasm": APP,
  },
  next: { "app.wasm": NEXT_APP },
  async steps({ open, later, host }) {
    await open();
    await host.quiet(500);
    host.deploy();
    return later();
  },
  gives: { page: 111, worker: 111 },
};
