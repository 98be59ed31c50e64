// After the first result, the page posts the bytes to an audio worklet's port.
import { siteWithWorklet } from "../shared.mjs";

export default { split: "never", site: siteWithWorklet({ message: "bytes" }), gives: [11, 111] };
