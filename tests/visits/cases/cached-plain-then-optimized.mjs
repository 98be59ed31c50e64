// A visitor has the plain site cached when the first optimized release is deployed, with new glue and a new module.
// Either release will do, but no mix of them.
import { CACHED_PAIRS, returnAfterDeploy } from "../shared.mjs";

export default {
  ...CACHED_PAIRS,
  split: "may",
  steps(tools) {
    tools.host.deploy(tools.host.plain.site);
    return returnAfterDeploy(tools);
  },
};
