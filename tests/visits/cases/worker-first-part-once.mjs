// A worker loads the module from a host that takes a second over it. The first part must be sent once, although in
// WebKit a worker does not join a download that its page has started.
import { SITE_WITH_ONE_WORKER } from "../shared.mjs";

export default {
  split: "must",
  site: SITE_WITH_ONE_WORKER,
  async steps({ open, later, host, sleep }) {
    host.wait = (path) => path.includes(".first-") && sleep(1000);
    const results = [await open(), await later()];
    await host.quiet(1100);
    return results;
  },
  gives: [11, 111],
  checkSent: ({ count }) => count(".first-") !== 1 && `the first part was sent ${count(".first-")} times`,
};
