// The glue asks for integrity, and the host's copy of the cold code has one changed byte. After any background download
// has refused it, the page calls that code, which must not run.
import { APP, integrity, page } from "../shared.mjs";

const I32_CONST_100 = Buffer.from([0x41, 0xe4, 0x00]);

export default {
  split: "never",
  site: {
    "index.html": page(`
      try {
        const reply = fetch("app.wasm", { integrity: "${integrity(APP)}" });
        const app = (await WebAssembly.instantiateStreaming(reply)).instance.exports;
        window.later = () => app.cold();
        window.ready = app.hot();
      } catch {
        window.later = () => "refused";
        window.ready = 1;
      }`),
    "app.wasm": APP,
  },
  host: {
    edit(file, bytes) {
      const at = bytes.indexOf(I32_CONST_100);
      if (file.endsWith(".wasm") && at > 0) bytes[at + 1]++;
      return bytes;
    },
  },
  async steps({ open, later, sleep }) {
    await open();
    await sleep(1500);
    return later();
  },
  gives: "refused",
  agrees: (value) => typeof value !== "number",
};
