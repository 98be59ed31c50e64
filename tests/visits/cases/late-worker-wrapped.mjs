// After the first result, the page posts its module to workers that the recording did not see: as a blob: URL, as
// ffmpeg.wasm does, as a Blob, in a Map, in an instance of a class, and in an object of 70 other keys.
import { APP, ASK, RECEIVING_WORKER, fromBytes, page } from "../shared.mjs";

export default {
  split: "never",
  site: {
    "index.html": page(`
      ${fromBytes()}
      window.later = async () => {
        ${ASK}
        class Job {
          payload = module;
        }
        const filler = Object.fromEntries(Array.from({ length: 70 }, (_, index) => ["key" + index, index]));
        const messages = [
          { payload: URL.createObjectURL(new Blob([bytes])) },
          { payload: new Blob([bytes]) },
          new Map([["payload", module]]),
          new Job(),
          { ...filler, payload: module },
        ];
        const answers = [];
        for (const message of messages) answers.push(await ask(new Worker("w.js"), message));
        return answers;
      };
      window.ready = app.hot();`),
    "w.js": RECEIVING_WORKER,
    "app.wasm": APP,
  },
  gives: [11, [111, 111, 111, 111, 111]],
};
