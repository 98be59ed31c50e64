// After the first result, the page hands the bytes to an audio worklet in its processorOptions.
import { siteWithWorklet } from "../shared.mjs";

export default {
  split: "never",
  site: siteWithWorklet({ options: "{ processorOptions: { payload: bytes } }" }),
  gives: [11, 111],
};
