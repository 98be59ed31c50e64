// Gives Node what the loader needs of a page in a browser, with a site's folder as the server.
import { readFileSync, readdirSync } from "node:fs";
import { runInThisContext } from "node:vm";

/**
 * With `isLate`, the rest of the code arrives only when a stub waits for it. With `isBusy`, a minute passes between two
 * looks at the clock. Gives the counts of such waits, of requests for the rest, and of those for the whole code.
 */
export function openSite(folder, { isLate, isBusy }) {
  const read = (url) => readFileSync(folder + new URL(url, location).pathname);
  const counts = { waits: 0, rests: 0, wholes: 0 };
  const loader = readdirSync(folder).find((name) => name.startsWith("hints-loader"));
  globalThis.location = new URL("https://site.invalid/");
  globalThis.document = { currentScript: { src: location + loader, remove() {} } };
  globalThis.top = globalThis.self = globalThis;
  // Only in Chromium is every module served in parts.
  Object.defineProperty(navigator, "userAgent", { value: "Chromium" });

  // Every reply comes over the network, as on a first visit.
  const timings = [];
  performance.getEntriesByType = () => timings;
  globalThis.fetch = async (resource, { method } = {}) => {
    const url = new URL(resource, location).href;
    timings.push({ name: url, transferSize: 1000 });
    if (method === "HEAD") return new Response(null, { headers: { "content-type": "application/wasm" } });
    if (!/\.hints\.|\.(first|data|rest|whole)-/.test(url)) throw new Error(`the loader fell back on ${url}`);
    counts.rests += url.includes(".rest-");
    counts.wholes += url.includes(".whole-");
    if (isLate && url.includes(".rest-")) return new Promise(() => {});
    return new Response(read(url), { headers: { "content-type": "application/wasm" } });
  };
  globalThis.XMLHttpRequest = class {
    status = 200;
    open(_, url) {
      this.response = read(url).toString("latin1");
    }
    overrideMimeType() {}
    send() {
      counts.waits++;
    }
  };
  let now = 0;
  performance.now = () => (now += isBusy ? 60_000 : 1);
  runInThisContext(readFileSync(`${folder}/${loader}`, "utf8"));
  return counts;
}

/** Resolves when the loader has compiled and linked all that it has asked for. */
export const settled = (() => {
  const pending = new Set();
  for (const name of ["compileStreaming", "instantiate"]) {
    const call = WebAssembly[name];
    WebAssembly[name] = (...args) => {
      const promise = call(...args);
      pending.add(promise);
      return promise.finally(() => pending.delete(promise));
    };
  }
  return async () => {
    do await Promise.allSettled(pending).then(() => new Promise(setImmediate));
    while (pending.size > 0);
  };
})();
