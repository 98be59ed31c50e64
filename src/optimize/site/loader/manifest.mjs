// Finds the build that the plain site would have got from a request.
//
// The manifest lies beside the module, with a name that starts and ends in the same way, and is asked for in the same way. So each
// cache keeps it for as long as it would have kept the module, and a visitor has the same build that they would have had.
// Where that does not hold, the glue gets the original.

import { Module, PATIENCE_MS, expect, ignore, isChromium, timingOf } from "./base.mjs";
import { begin, compiled, download } from "./builds.mjs";

/**
 * A host with a fallback page sends that for a file which is gone.
 * @param {any} reply
 */
const isThere = (reply) => {
  reply?.body?.cancel().catch(ignore);
  return reply?.ok && !/html/.test(reply.headers.get("content-type"));
};

/** @param {any} reply */
const lifetime = (reply) => reply.headers.get("cache-control");

/**
 * A visitor who has all files in the cache must start even if the host is silent.
 * @type {(url: URL, options: RequestInit) => Promise<Response | void>}
 */
const ask = (url, options) => fetch(url, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(ignore);

/**
 * The text of one of our custom sections. It is empty for anything that lacks the section.
 * @type {(module: any, name: string) => string}
 */
export const sectionOf = (module, name) =>
  isModule(module) ? new TextDecoder().decode(Module.customSections(module, name)[0]) : "";

/** @type {(reply: any) => Promise<import("./given.mjs").Manifest>} */
const read = async (reply) => JSON.parse(sectionOf(await compiled(reply), "hints.manifest"));

/**
 * Gives the mark of the build that the host has now, if it says. It rejects if the manifest cannot stand for the module.
 * @type {(url: URL, address: URL, cache: RequestCache | undefined) => Promise<string | undefined>}
 */
const deployedMark = async (url, address, cache) => {
  const [manifest, original, stored] = await Promise.all([
    ask(address, { cache: "no-store" }),
    ask(url, { method: "HEAD", cache: isChromium ? cache : "no-store" }),
    // Chromium would log an error for this. It answers the request above from its cache instead.
    isChromium || ask(url, { cache: "only-if-cached", mode: "same-origin" }),
  ]);
  const mark = (await read(manifest).catch(ignore))?.mark;
  // An original in the cache is from before the site was optimized, and other files there may belong to it.
  expect(!isThere(isChromium && timingOf(url)?.transferSize === 0 ? original : stored));
  // A host may have a rule for the module's very name.
  expect(!mark || !isThere(original) || lifetime(original) === lifetime(manifest));
  return mark;
};

/**
 * Gives the build, ready to start, and the reply for the manifest. It rejects if the glue must get the original.
 * @type {(url: URL, cache: RequestCache | undefined, warms: boolean) => Promise<[import("./builds.mjs").Build, Response]>}
 */
export const buildAt = async (url, cache, warms) => {
  const address = new URL(url.pathname.replace(/([^/.]*)[^/]*$/, "$1.hints.$&") + url.search, url);
  const start = async (/** @type {Response} */ reply) => {
    const manifest = await read(reply);
    expect(manifest.version === 1 && (isChromium || !manifest.onlyChromium));
    const build = begin(manifest, url, warms);
    await build.ready;
    return /** @type {[import("./builds.mjs").Build, Response]} */ ([build, reply]);
  };
  const [found, mark] = await Promise.all([fetch(address, { cache }).then(start), deployedMark(url, address, cache)]);
  // A deploy may have removed parts that this visitor never got.
  if (mark !== found[0].mark) await Promise.all(found[0].rest.map(async (part) => expect(part.module ?? isThere(await download(part)))));
  return found;
};
