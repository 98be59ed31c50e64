// The page is cached for an hour. A visitor leaves before the rest has arrived, and returns after a deploy. The host
// answers for the old parts with its fallback page.
import { NEXT_APP, USUAL_SITE, slowRest } from "../shared.mjs";

export default {
  split: "may",
  site: USUAL_SITE,
  next: { "app.wasm": NEXT_APP },
  host: { wait: slowRest(1000), fallback: true, cache: (path) => (path === "/" ? "max-age=3600" : undefined) },
  async steps({ open, leave, later, host }) {
    await open();
    await leave();
    host.deploy();
    return [await open(), await later()];
  },
  gives: [12, 212],
};
