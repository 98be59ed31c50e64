// As cached-glue, but the deploy also ends all caching. The files that the visitor has stay valid.
import { CACHED_PAIRS } from "../shared.mjs";

export default {
  ...CACHED_PAIRS,
  split: "must",
  async steps({ open, leave, later, host }) {
    const first = await open();
    await host.quiet(500);
    await leave();
    host.deploy();
    host.cache = () => "no-cache";
    return [first, await open(), await later()];
  },
};
