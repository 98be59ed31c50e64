// As cached-glue, on a host whose rules name the glue and the module exactly. The visitor then reloads once more.
import { CACHED_PAIRS, returnAfterDeploy } from "../shared.mjs";

export default {
  site: CACHED_PAIRS.site,
  next: CACHED_PAIRS.next,
  split: "may",
  host: { cache: (path) => (["/app.wasm", "/glue.js"].includes(path) ? "max-age=3600" : "no-cache") },
  steps: async (visitor) => [...(await returnAfterDeploy(visitor)), await visitor.open()],
  gives: [11, 11, 111, 11],
};
