// Messages are due on a MessagePort and a BroadcastChannel when a worker calls code that has not arrived. No handler
// may run inside that call. A worker gets the parts in every engine.
import { CALL_WITH_MESSAGES_DUE, SITE_WITH_ONE_WORKER, slowRest } from "../shared.mjs";

export default {
  split: "must",
  site: {
    ...SITE_WITH_ONE_WORKER,
    "w.js": `
      ${CALL_WITH_MESSAGES_DUE}
      const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"));
      onmessage = async ({ data }) => {
        const app = (await loading).instance.exports;
        postMessage(data === "hot" ? app.hot() : await callWithMessagesDue(app));
      };`,
  },
  host: { wait: slowRest(2000) },
  gives: [11, { result: 111, ranInside: [] }],
  checkSent: ({ count }) => count(".first-") === 0 && "the worker was sent no first part",
};
