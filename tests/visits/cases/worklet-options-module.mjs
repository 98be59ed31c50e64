// After the first result, the page hands the Module to an audio worklet in its processorOptions.
import { siteWithWorklet } from "../shared.mjs";

export default {
  split: "may",
  site: siteWithWorklet({ options: "{ processorOptions: { payload: module } }" }),
  gives: [11, 111],
};
