// A service worker's list was made before the site was optimized. The visitor installs it, goes offline before the rest
// has arrived, and visits again.
import { precaching, slowRest } from "../shared.mjs";

export default { ...precaching(), split: "may", host: { wait: slowRest(3000) } };
