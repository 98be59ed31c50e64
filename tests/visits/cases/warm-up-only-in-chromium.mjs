// The page loads its module and calls it. Only V8 gains from a warm-up, so no other engine may start its workers.
import { USUAL_SITE } from "../shared.mjs";

export default {
  split: "must",
  site: USUAL_SITE,
  async steps({ open, later, host }) {
    const results = [await open(), await later()];
    await host.quiet(500);
    return results;
  },
  gives: [11, 111],
  checkSent({ engine, count }) {
    const isWarmed = count("hints-warm-up") > 0;
    return isWarmed !== (engine === "chromium") && `there was ${isWarmed ? "a" : "no"} warm-up`;
  },
};
