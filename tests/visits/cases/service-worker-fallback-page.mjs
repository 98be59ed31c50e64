// A service worker answers each failure with the page. The visitor returns offline, with the hashed module in the cache.
import { APP, FROM_STREAM, HOT_THEN_COLD, allButThePage, page } from "../shared.mjs";

const NAME = "app.0123abcd.wasm";

export default {
  split: "may",
  site: {
    "index.html": page(`
      window.install = () => navigator.serviceWorker.register("sw.js").then(() => navigator.serviceWorker.ready).then(() => 1);
      ${FROM_STREAM.replace("app.wasm", NAME)}${HOT_THEN_COLD}`),
    "sw.js": `
      oninstall = (event) => event.waitUntil(caches.open("shell").then((cache) => cache.add("./")));
      onfetch = (event) => event.respondWith(fetch(event.request).catch(() => caches.match("./")));`,
    [NAME]: APP,
  },
  host: { cache: allButThePage },
  async steps({ open, leave, later, evaluate, host }) {
    const first = await open();
    await evaluate("install()");
    await host.quiet(700);
    await leave();
    host.offline = true;
    return [first, await open(), await later()];
  },
  gives: [11, 11, 111],
};
