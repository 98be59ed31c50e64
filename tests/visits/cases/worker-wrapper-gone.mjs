// The next release replaces the folder while the page is open. The page then starts its unchanged worker again.
import { APP, NEXT_APP, WORKER, askWorkers, page } from "../shared.mjs";

export default {
  split: "may",
  site: { "index.html": page(askWorkers()), "w.js": WORKER, "app.wasm": APP },
  next: { "app.wasm": NEXT_APP },
  host: { cache: () => "max-age=0, must-revalidate" },
  async steps({ open, later, host }) {
    await open();
    await host.quiet(500);
    host.deploy();
    return later();
  },
  gives: 212,
};
