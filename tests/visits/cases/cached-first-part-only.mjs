// All files but the page are cached for an hour. A visitor leaves before the rest has arrived, and returns after a
// deploy that changed the module and removed the old parts. Either release will do, but no mix of them.
import { NEXT_APP, SITE_WITH_MAIN, allButThePage, oneOf } from "../shared.mjs";

export default {
  split: "must",
  site: SITE_WITH_MAIN,
  next: { "app.wasm": NEXT_APP },
  host: { cache: allButThePage },
  async steps({ open, leave, later, host }) {
    const deployed = Promise.withResolvers();
    host.wait = (path) => path.includes(".rest-") && deployed.promise;
    const first = await open();
    await host.quiet(500);
    await leave();
    host.deploy();
    deployed.resolve();
    return [first, await open(), await later()];
  },
  gives: [11, 11, 111],
  agrees: oneOf([11, 11, 111], [11, 12, 212]),
};
