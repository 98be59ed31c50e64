// As cached-glue, but the first visit installs a service worker that answers no request.
import { CACHED_PAIRS, returnAfterDeploy } from "../shared.mjs";

export default {
  ...CACHED_PAIRS,
  split: "never",
  site: {
    ...CACHED_PAIRS.site,
    "index.html": `${CACHED_PAIRS.site["index.html"]}<script>navigator.serviceWorker.register("sw.js");</script>`,
    "sw.js": "onpush = () => {};",
  },
  steps: returnAfterDeploy,
};
