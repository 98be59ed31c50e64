// After the first result, the page reads the custom sections, the exports and the imports of the Module that it holds.
import { appFields, fromBytes, page, wasm } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      ${fromBytes()}
      window.later = async () => ({
        sizes: ["meta", "dylink.0x", "build_id"].map((name) =>
          WebAssembly.Module.customSections(module, name).map((section) => section.byteLength)),
        exports: WebAssembly.Module.exports(module),
        imports: WebAssembly.Module.imports(module),
        keys: Object.keys(app),
      });
      window.ready = app.hot();`),
    "app.wasm": wasm(`(module
      ${appFields()}
      (@custom "meta" "v1")
      (@custom "dylink.0x" "a")
      (@custom "build_id" "\\02ab"))`),
  },
  gives: ([, { sizes, exports }]) => `${sizes}` === "2,1,3" && exports?.length === 4,
};
