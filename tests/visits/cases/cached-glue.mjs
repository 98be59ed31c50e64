// The page is revalidated, and other files are cached for an hour. A visitor returns after a deploy that changed the
// glue and the module. Either release will do, but no mix of them.
import { CACHED_PAIRS, returnAfterDeploy } from "../shared.mjs";

export default { ...CACHED_PAIRS, split: "may", steps: returnAfterDeploy };
