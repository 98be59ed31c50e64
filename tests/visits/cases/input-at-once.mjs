// A click calls a function that the result does not need, and then fails and tries to leave. The recording's own click
// does all that too, and must not cost the page its parts. The visitor clicks before the rest has arrived.
import { appFields, fromBytes, page, slowRest, wasm } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${fromBytes()}
      addEventListener("click", ({ isTrusted }) => {
        window.clicked = app.cold();
        if (!isTrusted) return;
        location = "left.html";
        throw new Error("a real click");
      });
      window.ready = app.hot();`),
    "left.html": "<p>left",
    "app.wasm": wasm(`(module ${appFields()} (func (export "never") (result i32) (i32.mul (call $cold) (call $hot))))`),
  },
  host: { wait: slowRest(2000) },
  steps: async ({ open, evaluate }) => [await open(), await evaluate("(document.body.click(), window.clicked)")],
  gives: [11, 111],
};
