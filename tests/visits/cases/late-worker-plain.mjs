// After the first result, the page posts the Module and the bytes to workers that the recording did not see.
import { APP, ASK, RECEIVING_WORKER, fromBytes, page } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": page(`
      ${fromBytes()}
      window.later = async () => {
        ${ASK}
        return [
          await ask(new Worker("w.js"), { payload: module }),
          await ask(new Worker("w.js"), { payload: bytes }),
          await ask(new Worker("w.js"), { payload: new Uint8Array(bytes) }),
        ];
      };
      window.ready = app.hot();`),
    "w.js": RECEIVING_WORKER,
    "app.wasm": APP,
  },
  gives: [11, [111, 111, 111]],
};
