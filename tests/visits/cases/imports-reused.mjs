// The page makes three instances at once, and changes one imports object between the calls.
import { appFields, page, wasm } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      const imports = { env: { id: 0 } };
      const { module, instance: { exports: app } } = await WebAssembly.instantiateStreaming(fetch("app.wasm"), imports);
      window.later = async () => {
        const instances = [1, 2, 3].map((id) => {
          imports.env.id = id;
          return WebAssembly.instantiate(module, imports);
        });
        return (await Promise.all(instances)).map((instance) => instance.exports.id());
      };
      window.ready = app.hot();`),
    "app.wasm": wasm(`(module
      (import "env" "id" (global $id i32))
      ${appFields()}
      (func (export "id") (result i32) (global.get $id)))`),
  },
  gives: [11, [1, 2, 3]],
};
