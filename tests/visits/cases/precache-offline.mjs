// A service worker's list was made before the site was optimized. The visitor installs it, goes offline, and visits
// again.
import { precaching } from "../shared.mjs";

export default { ...precaching(), split: "may" };
