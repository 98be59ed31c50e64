// A visitor leaves before the rest has arrived, and returns while the host is down for most files. The page must not
// reload itself, which would lose its cached glue.
import { CACHED_PAIRS } from "../shared.mjs";

export default {
  site: CACHED_PAIRS.site,
  host: CACHED_PAIRS.host,
  split: "may",
  async steps({ open, leave, host }) {
    const left = Promise.withResolvers();
    host.wait = (path) => path.includes(".rest-") && left.promise;
    const first = await open();
    await host.quiet(500);
    await leave();
    // The original is there, since only a visitor of the plain site has it in the cache.
    host.refuse = (path) => !["/", "/app.wasm"].includes(path) && [503];
    left.resolve();
    return [first, await open()];
  },
  gives: [11, 11],
};
