// The host counts each file's lifetime down from the time at which it was written.
import { SITE_WITH_MAIN } from "../shared.mjs";

export default {
  split: "must",
  site: SITE_WITH_MAIN,
  host: { cache: (path) => `max-age=${path === "/app.wasm" ? 86000 : 86002}` },
  gives: [11, 111],
};
