// The network fails for 2 s, just as a call on the page's own thread waits for its part.
import { USUAL_SITE, callDuringOutage } from "../shared.mjs";

export default { split: "must", site: USUAL_SITE, steps: callDuringOutage, gives: [11, 111] };
