// The module's imports have anyref and (ref extern) in their types, as those of Dart and Kotlin do. WebKit's
// Module.imports throws for such a module.
import { HOT_THEN_COLD, gcWasm, page } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      const imports = { env: { text: "eleven long", count: (text) => text.length, unbox: (value) => value } };
      const app = (await WebAssembly.instantiateStreaming(fetch("app.wasm"), imports)).instance.exports;
      ${HOT_THEN_COLD}`),
    "app.wasm": gcWasm(`(module
      (import "env" "text" (global $text (ref extern)))
      (import "env" "count" (func $count (param (ref extern)) (result i32)))
      (import "env" "unbox" (func $unbox (param anyref) (result i32)))
      (func $hot (export "hot") (result i32) (call $count (global.get $text)))
      (func $cold (export "cold") (result i32) (i32.add (call $hot) (call $unbox (ref.i31 (i32.const 100))))))`),
  },
  gives: [11, 111],
};
