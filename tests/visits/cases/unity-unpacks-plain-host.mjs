// The same loader on a host that compresses nothing, where the parts would be larger than the packed original.
import { UNPACKING_SITE } from "../shared.mjs";

export default {
  split: "may",
  site: UNPACKING_SITE,
  gives: [11, 111],
  checkSent: ({ count }) => (count("/app.wasm.unityweb") !== 1 || count(".rest-") > 0) && "the visitor did not get the original",
};
