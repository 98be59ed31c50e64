// As cached-glue, on a host whose rules name the glue and the module exactly. The visitor then reloads once more.
import { CACHED_PAIRS, oneOf, returnAfterDeploy } from "../shared.mjs";

export default {
  ...CACHED_PAIRS,
  split: "must",
  host: {
    cache: (path) => (["/app.wasm", "/glue.js"].includes(path) ? "max-age=3600" : "no-cache"),
    // WebKit keeps a `no-cache` reply only if it has a validator, as those of real hosts do.
    headers: { etag: '"any"' },
  },
  steps: async (visitor) => [...(await returnAfterDeploy(visitor)), await visitor.open()],
  gives: [11, 11, 111, 11],
  agrees: oneOf([11, 11, 111, 11], [11, 22, 122, 22]),
};
