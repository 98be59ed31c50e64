// After the first result, the page fetches app.wasm again, to hash it or to put it into an export for the user.
import { hash } from "node:crypto";
import { APP, fromBytes, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      ${fromBytes()}
      window.later = async () => {
        const again = await (await fetch("app.wasm", { cache: "no-store" })).arrayBuffer();
        const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", again)).toHex();
        const marks = WebAssembly.Module.customSections(new WebAssembly.Module(again), "hints.parts");
        return [again.byteLength, digest, marks.length];
      };
      window.ready = app.hot();`),
    "app.wasm": APP,
  },
  gives: [11, [APP.length, hash("sha256", APP), 0]],
};
