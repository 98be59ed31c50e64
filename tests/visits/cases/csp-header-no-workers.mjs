// The host sends a policy that allows no workers.
import { SITE_WITH_MAIN } from "../shared.mjs";

const POLICY = "default-src 'self'; script-src 'self' 'unsafe-eval'; worker-src 'none'";

export default {
  split: "must",
  site: SITE_WITH_MAIN,
  host: { headers: { "content-security-policy": POLICY } },
  gives: [11, 111],
};
