// A visitor has an optimized site cached when it is rolled back to a plain release with other glue and another module.
// Either release will do, but no mix of them.
import { CACHED_PAIRS, returnAfterDeploy } from "../shared.mjs";

export default { ...CACHED_PAIRS, split: "may", steps: (tools) => returnAfterDeploy(tools, tools.host.plain.next) };
