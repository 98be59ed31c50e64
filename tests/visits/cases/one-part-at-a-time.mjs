// The first of three later parts does not arrive, and a call needs the last. No other download may slow that one.
import { FROM_STREAM, page, wasm } from "../shared.mjs";

const cold = (n) => `(func (export "cold${n}") (result i32) ${"nop ".repeat(2000)} (i32.const ${n}))`;

export default {
  split: "must",
  flags: ["--max-part", "2.1kB"],
  site: {
    "index.html": page(`${FROM_STREAM} window.later = () => app.cold3(); window.ready = app.hot();`),
    "app.wasm": wasm(`(module (func (export "hot") (result i32) (i32.const 11)) ${[1, 2, 3].map(cold).join("")})`),
  },
  async steps({ open, later, host }) {
    let [asked, isCalling] = [0, false];
    host.wait = (path) => path.includes(".rest-") && ++asked && !isCalling && new Promise(() => {});
    const first = await open();
    await host.quiet(500);
    const inBackground = asked;
    isCalling = true;
    return [first, await later(), inBackground <= 1];
  },
  gives: [11, 3, true],
};
