// A worker needs a large file for the result, and that is slow to come. The rest of the code must not slow it more.
import { APP, ASK, page } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${ASK}
      const worker = new Worker("w.js");
      window.later = () => ask(worker, "cold");
      window.ready = await ask(worker, "hot");`),
    "w.js": `
      const loading = WebAssembly.instantiateStreaming(fetch("app.wasm"));
      const level = loading.then(() => fetch("level.bin")).then((reply) => reply.blob());
      onmessage = async ({ data }) => postMessage((await level, await loading).instance.exports[data]());`,
    "level.bin": "x".repeat(300_000),
    "app.wasm": APP,
  },
  async steps({ open, later, host, sleep }) {
    let wasAlone;
    const hasRest = () => host.sent.some(({ path }) => path.includes(".rest-"));
    host.wait = (path) => path === "/level.bin" && sleep(300).then(() => (wasAlone = !hasRest()));
    return [await open(), await later(), wasAlone];
  },
  gives: [11, 111, true],
};
