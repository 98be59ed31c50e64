// After the first result, a blank frame compiles another module, and the page instantiates that Module in both ways.
import { APP, FROM_STREAM, NEXT_APP, page } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${FROM_STREAM}
      window.later = async () => {
        const { contentWindow } = document.body.appendChild(document.createElement("iframe"));
        const foreign = new contentWindow.WebAssembly.Module(await (await fetch("other.wasm")).arrayBuffer());
        const instances = [await WebAssembly.instantiate(foreign), new WebAssembly.Instance(foreign)];
        return instances.map((instance) => instance.exports.cold());
      };
      window.ready = app.hot();`),
    "app.wasm": APP,
    "other.wasm": NEXT_APP,
  },
  gives: [11, [212, 212]],
};
