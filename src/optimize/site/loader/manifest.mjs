// Finds the build that the plain site would have got from a request.
//
// The manifest lies beside the module, with a name that starts and ends in the same way, and is asked for in the same way. So each
// cache keeps it for as long as it would have kept the module, and a visitor has the same build that they would have had.

import { Module, expect, ignore, isChromium, isFromCache, resources, timingOf } from "./base.mjs";
import { begin, compiled, download } from "./builds.mjs";

/** @param {Response} reply */
const isNeverFresh = (reply) => /no-|max-age=0/.test(/** @type {string} */ (reply.headers.get("cache-control")));

/**
 * A host with a fallback page sends that for a file which is gone.
 * @param {Response} reply
 */
const isThere = (reply) => {
  reply.body?.cancel().catch(ignore);
  return reply.ok && !/html/.test(/** @type {string} */ (reply.headers.get("content-type")));
};

/**
 * The text of one of our custom sections. It is empty for anything that lacks the section.
 * @type {(module: any, name: string) => string}
 */
export const sectionOf = (module, name) =>
  isModule(module) ? new TextDecoder().decode(Module.customSections(module, name)[0]) : "";

/** @type {(reply: Response) => Promise<import("./given.mjs").Manifest>} */
const read = async (reply) => JSON.parse(sectionOf(await compiled(reply), "hints.manifest"));

/**
 * A host may have a rule for the module's very name, and keep the module for longer than the manifest. So the cache gets
 * a copy of this glue's own manifest. After a deploy, that counts for as long as the module would have been kept.
 * @type {(url: URL, address: URL, mark: string, current: any) => Promise<import("./given.mjs").Manifest | undefined>}
 */
const stillCached = async (url, address, mark, current) => {
  const copy = fetch(`${address}${url.search ? "&" : "?"}${mark}`, { cache: "force-cache" });
  if (current?.mark === mark) return void copy.then(read).catch(ignore);
  const [own, { headers }] = await Promise.all([copy, fetch(url, { method: "HEAD" })]);
  const seconds = /** @type {any} */ (/max-age=(\d+)/.exec(`${headers.get("cache-control")}`))?.[1];
  return Date.now() - Date.parse(`${own.headers.get("date")}`) < 1000 * seconds ? read(own) : undefined;
};

/**
 * Gives the build, ready to start, and the reply for the manifest. It rejects if the glue must get the original.
 * @type {(url: URL, cache: RequestCache | undefined, recorded: import("./given.mjs").Recorded) =>
 *   Promise<[import("./builds.mjs").Build, Response]>}
 */
export const buildAt = async (url, cache, recorded) => {
  const address = new URL(url.pathname.replace(/([^/.]*)[^/]*$/, "$1.hints.$&") + url.search, url);
  // Only Chromium says on every thread whether a reply came from the cache. Elsewhere the host is asked as well.
  const deployed = isChromium ? undefined : fetch(address, { cache: "no-store" }).then(read).catch(ignore);
  const reply = await fetch(address, { cache });
  const current = await read(reply).catch(ignore);
  const isUncached = CARRIER === "script" && (!current || isNeverFresh(reply));
  const earlier = isUncached && (await stillCached(url, address, recorded.mark, current).catch(ignore));
  const manifest = earlier || current;
  expect(manifest && manifest.version === 1 && (isChromium || !manifest.onlyChromium));
  const build = begin(manifest, url, !recorded.isWarmed);
  await build.ready;

  const isFresh = timingOf(address) && !isFromCache(timingOf(address));
  if (earlier || (deployed ? (await deployed)?.mark !== build.mark : !isFresh)) {
    // A deploy may have removed parts that this visitor never got.
    await Promise.all(build.rest.map(async (part) => expect(part.module ?? isThere(await download(part)))));
    // A host may have a rule for the module's very name, and keep the manifest for longer.
    expect(build.mark === recorded.mark || !(await fetch(url, { method: "HEAD" }).then(isNeverFresh, ignore)));
  } else if (isFresh && !isNeverFresh(reply) && resources().some((other) => other.name.startsWith(url.origin) && isFromCache(other))) {
    // The cache may have scripts from before the site was optimized. It then has the original for those too.
    expect(!(await fetch(url, { cache: "only-if-cached", mode: "same-origin" }).then(isThere, ignore)));
  }
  return [build, reply];
};
