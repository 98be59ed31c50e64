// After its first result, the page puts a new Response with the module's bytes into Cache Storage. The visitor returns
// after a deploy of a new module, and again after a rollback to the plain site.
import { OPEN_CACHE, storing } from "../shared.mjs";

export default {
  ...storing({ setUp: OPEN_CACHE, save: `await cache.put("app.wasm", new Response(bytes));` }),
  split: "never",
};
