// A service worker with no list keeps whatever passes through it. The visitor installs it and visits through it, then
// visits offline, and then online after a deploy. The last two visits get what was kept.
import { APP, INSTALLING_PAGE, NEXT_APP } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": INSTALLING_PAGE,
    "sw.js": `
      async function answer(request) {
        const cache = await caches.open("files");
        const kept = await cache.match(request);
        if (kept) return kept;
        const reply = await fetch(request);
        if (reply.ok) await cache.put(request, reply.clone());
        return reply;
      }
      onfetch = (event) => event.respondWith(answer(event.request));`,
    "app.wasm": APP,
  },
  next: { "app.wasm": NEXT_APP },
  async steps({ open, later, host }) {
    const results = [await open(), await later("install"), await open()];
    await host.quiet(1000);
    host.offline = true;
    results.push(await open(), await later());
    host.offline = false;
    host.deploy();
    return [...results, await open(), await later()];
  },
  gives: [11, "activated", 11, 11, 111, 11, 111],
};
