// As worker-ended-later, without the early start.
import ended from "./worker-ended-later.mjs";

export default { ...ended, flags: ["--no-early-start"] };
