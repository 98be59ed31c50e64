// The page runs a module with a hash in its name. After a deploy has removed that, it starts a worker which the recording
// never saw, and which fetches the same module.
import { APP, ASK, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      ${ASK}
      const { instance } = await WebAssembly.instantiateStreaming(fetch("app-11111111.wasm"));
      window.later = () => ask(new Worker("w.js"), "app-11111111.wasm");
      window.ready = instance.exports.hot();`),
    "w.js": `onmessage = async ({ data }) =>
      postMessage(await WebAssembly.instantiateStreaming(fetch(data)).then((made) => made.instance.exports.cold(), String));`,
    "app-11111111.wasm": APP,
  },
  async steps({ open, later, host }) {
    const first = await open();
    await host.quiet(500);
    host.refuse = (path) => path.includes("11111111") && [404];
    return [first, await later()];
  },
  gives: [11, 111],
};
