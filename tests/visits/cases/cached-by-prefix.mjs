// As cached-glue, on a host whose rules go by the start of a file's name.
import { CACHED_PAIRS, returnAfterDeploy } from "../shared.mjs";

export default {
  ...CACHED_PAIRS,
  split: "must",
  host: { cache: (path) => (/^\/(app|glue)/.test(path) ? "max-age=3600" : "no-cache") },
  steps: returnAfterDeploy,
};
