// As cached-first-part-only, but the deploy changes the glue too, and the cached glue does not fit the new module.
import { CACHED_PAIRS } from "../shared.mjs";
import partOnly from "./cached-first-part-only.mjs";

export default { ...CACHED_PAIRS, split: "must", steps: partOnly.steps };
