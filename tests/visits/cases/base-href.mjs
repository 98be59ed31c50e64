// A page with <base href="/"> is opened at a deep route, as the host's fallback page.
import { MAIN_TAG, SITE_WITH_MAIN, pageWith } from "../shared.mjs";

export default {
  split: "must",
  site: { ...SITE_WITH_MAIN, "index.html": pageWith(`<base href="/">${MAIN_TAG}`) },
  host: { fallback: true },
  steps: async ({ open, later }) => [await open("/a/b/c"), await later()],
  gives: [11, 111],
};
