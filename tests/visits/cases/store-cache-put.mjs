// After its first result, the page fetches the module again and puts that reply into Cache Storage. The visitor returns
// after a deploy of a new module, and again after a rollback to the plain site.
import { OPEN_CACHE, storing } from "../shared.mjs";

export default {
  ...storing({ setUp: OPEN_CACHE, save: `await cache.put("app.wasm", await fetch("app.wasm"));` }),
  split: "may",
};
