// A page with only an inline script and absolute URLs is opened at a deep route, as the host's fallback page.
import { APP, HOT_THEN_COLD, fromBytes, page } from "../shared.mjs";

export default {
  split: "may",
  site: { "index.html": page(fromBytes("/app.wasm") + HOT_THEN_COLD), "app.wasm": APP },
  host: { fallback: true },
  steps: async ({ open, later }) => [await open("/a/b/c"), await later()],
  gives: [11, 111],
};
