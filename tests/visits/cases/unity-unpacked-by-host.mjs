// The same loader on a host that also marks `.unityweb` as encoded, so that the browser unpacks such a file.
import { UNPACKING_SITE, compressingWasm } from "../shared.mjs";

const more = (path) => (path.endsWith(".unityweb") ? { "content-encoding": "gzip" } : compressingWasm.more(path));

export default { split: "must", site: UNPACKING_SITE, host: { ...compressingWasm, more }, gives: [11, 111] };
