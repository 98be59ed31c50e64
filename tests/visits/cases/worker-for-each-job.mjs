// Each job has a worker of its own, which is ended before the rest has arrived. The network goes before the second job.
import { APP, ASK, WORKER, allButThePage, page, slowRest } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": page(`
      ${ASK}
      async function job(name) {
        const worker = new Worker("w.js");
        return ask(worker, name).finally(() => worker.terminate());
      }
      window.later = () => job("cold");
      window.ready = await job("hot");`),
    "w.js": WORKER,
    "app.wasm": APP,
  },
  host: { wait: slowRest(800), cache: allButThePage },
  async steps({ open, later, host }) {
    const first = await open();
    await host.quiet(1000);
    host.offline = true;
    return [first, await later()];
  },
  gives: [11, 111],
};
