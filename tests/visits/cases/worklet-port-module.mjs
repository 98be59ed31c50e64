// After the first result, the page posts the Module to an audio worklet's port.
import { siteWithWorklet } from "../shared.mjs";

export default { split: "may", site: siteWithWorklet({ message: "module" }), gives: [11, 111] };
