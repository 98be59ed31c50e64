// The host sends a policy that requires Trusted Types.
import { SITE_WITH_MAIN } from "../shared.mjs";

export default {
  split: "must",
  site: SITE_WITH_MAIN,
  host: { headers: { "content-security-policy": "require-trusted-types-for 'script'" } },
  gives: [11, 111],
};
