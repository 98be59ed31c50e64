// As cached-glue-part-only-worker, in a site that has a second module, so that nothing starts early.
import { NEXT_APP } from "../shared.mjs";
import inWorker from "./cached-glue-part-only-worker.mjs";

export default { ...inWorker, site: { ...inWorker.site, "other.wasm": NEXT_APP } };
