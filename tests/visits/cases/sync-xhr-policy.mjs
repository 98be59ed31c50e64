// The host forbids synchronous requests by a Permissions-Policy. The page calls a cold function before the rest has
// arrived.
import { USUAL_SITE, slowRest } from "../shared.mjs";

export default {
  split: "may",
  site: USUAL_SITE,
  host: { wait: slowRest(1000), headers: { "permissions-policy": "sync-xhr=()" } },
  gives: [11, 111],
};
