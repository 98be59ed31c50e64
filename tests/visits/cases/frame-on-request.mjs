// The page sends the Module to a frame only if its address asks for that, and keeps nothing afterwards.
import { APP, MAIN_TAG, RECEIVING_FRAME, page, pageWith } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": pageWith(MAIN_TAG),
    "f.html": page(RECEIVING_FRAME),
    "main.js": `
      async function load() {
        const module = await WebAssembly.compileStreaming(fetch("app.wasm"));
        if (!location.search) return (await WebAssembly.instantiate(module)).exports.hot();
        const frame = Object.assign(document.createElement("iframe"), { src: "f.html" });
        await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
        frame.contentWindow.postMessage(module, "*");
        return new Promise((resolve) => (onmessage = ({ data }) => resolve(data)));
      }
      window.ready = await load();`,
    "app.wasm": APP,
  },
  steps: async ({ open }) => [await open(), await open("/?frame")],
  gives: [11, 111],
};
