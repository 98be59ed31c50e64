// The network fails for 2 s, just as a call in a worker waits for its part.
import { SITE_WITH_ONE_WORKER, callDuringOutage } from "../shared.mjs";

export default { split: "must", site: SITE_WITH_ONE_WORKER, steps: callDuringOutage, gives: [11, 111] };
