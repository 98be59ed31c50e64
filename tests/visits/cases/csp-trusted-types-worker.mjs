// The host requires Trusted Types and allows one policy, which accepts only the address of the page's worker.
import { APP, WORKER, askWorkers, page } from "../shared.mjs";

export default {
  split: "must",
  site: {
    "index.html": page(`
      const policy = trustedTypes.createPolicy("workers", {
        createScriptURL(url) {
          if (url !== "w.js") throw new TypeError("the policy refuses " + url);
          return url;
        },
      });
      ${askWorkers(`new Worker(policy.createScriptURL("w.js"))`)}`),
    "w.js": WORKER,
    "app.wasm": APP,
  },
  host: { headers: { "content-security-policy": "require-trusted-types-for 'script'; trusted-types workers" } },
  gives: [11, 111],
};
