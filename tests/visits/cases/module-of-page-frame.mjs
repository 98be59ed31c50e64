// A frame that is another page of the site compiles the module, and calls its parent with it. The parent instantiates
// it.
import { APP, HOT_THEN_COLD, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      window.start = async (foreign) => {
        const app = (await WebAssembly.instantiate(foreign)).exports;
        ${HOT_THEN_COLD}
      };
      document.body.append(Object.assign(document.createElement("iframe"), { src: "frame.html" }));`),
    "frame.html": page(`parent.start(await WebAssembly.compileStreaming(fetch("app.wasm")));`),
    "app.wasm": APP,
  },
  gives: [11, 111],
};
