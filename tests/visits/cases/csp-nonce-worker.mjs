// The host sends a policy with a nonce for scripts and 'self' for workers. The page starts a classic worker.
import { APP, WORKER, askWorkers, page } from "../shared.mjs";

export default {
  split: "may",
  site: { "index.html": page(askWorkers(), `nonce="abc" `), "w.js": WORKER, "app.wasm": APP },
  host: { headers: { "content-security-policy": "script-src 'nonce-abc' 'unsafe-eval'; worker-src 'self'" } },
  gives: [11, 111],
};
