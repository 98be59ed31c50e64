// On a host that takes 3 s, the page aborts an XMLHttpRequest for the module, and fetches it with a timeout of 300 ms.
import { APP, fromBytes, page } from "../shared.mjs";

export default {
  split: "may",
  site: {
    "index.html": page(`
      if (location.search) {
        const start = performance.now();
        const request = new XMLHttpRequest();
        let aborted = false;
        request.open("GET", "app.wasm");
        request.onabort = () => (aborted = true);
        request.send();
        request.abort();
        await fetch("app.wasm", { signal: AbortSignal.timeout(300) }).then((reply) => reply.bytes()).catch(() => {});
        window.ready = { timeoutKept: performance.now() - start < 2000, aborted };
      } else {
        ${fromBytes()}
        window.ready = app.hot();
      }`),
    "app.wasm": APP,
  },
  steps({ open, host, sleep }) {
    host.wait = (path) => path.endsWith(".wasm") && sleep(3000);
    return open("/?slow");
  },
  gives: { timeoutKept: true, aborted: true },
};
