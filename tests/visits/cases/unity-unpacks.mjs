// A loader like Unity's unpacks the module by itself. The host compresses what ends in `.wasm`.
import { UNPACKING_SITE, compressingWasm } from "../shared.mjs";

export default { split: "must", site: UNPACKING_SITE, host: compressingWasm, gives: [11, 111] };
