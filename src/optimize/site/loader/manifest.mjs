// Finds the build that the plain site would have got from a request.
//
// The manifest lies beside the module, with a name that starts and ends in the same way, and is asked for in the same way. So each
// cache keeps it for as long as it would have kept the module, and a visitor has the same build that they would have had.
// Where that does not hold, the glue gets the original.

import { CHANNEL, cachedOf, ownFiles, ownScripts, reloadIfYoung, renew } from "./afresh.mjs";
import { Module, PATIENCE_MS, POLL_MS, expect, ignore, isChromium, isFromCache, isPage, isUsable, sleep, timingOf } from "./base.mjs";
import { begin, compiled, download } from "./builds.mjs";

/** @param {any} reply */
const isThere = (reply) => {
  reply?.body?.cancel().catch(ignore);
  return isUsable(reply);
};

/**
 * For how many seconds a cache keeps a reply.
 * @param {any} reply
 */
const lifetime = ({ headers }) => {
  const rule = headers.get("cache-control");
  /** @type {any} */
  const seconds = /max-age=(\d+)/.exec(rule)?.[1] ?? (Date.parse(headers.get("expires")) - Date.parse(headers.get("date"))) / 1000;
  return seconds > 0 && !/no-/.test(rule) ? seconds : 0;
};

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
 * Gives the manifest that the host has now, if it says. It rejects if a manifest cannot stand for the module.
 * @type {(url: URL, address: URL, cache: RequestCache | undefined) => Promise<import("./given.mjs").Manifest | void>}
 */
const deployedManifest = async (url, address, cache) => {
  // A tag may be newer than the glue. An original in the cache then belongs to that glue.
  const hasTag = CARRIER !== "script";
  const [manifest, original, stored] = /** @type {any[]} */ (await Promise.all([
    ask(address, { cache: "no-store" }),
    ask(url, { method: "HEAD", cache: hasTag && isChromium ? cache : "no-store" }),
    // Chromium would log an error for this, and answers the request above from its cache. WebKit may ask the host.
    hasTag && !isChromium && ownScripts().some(isFromCache) && ask(url, { cache: "only-if-cached", mode: "same-origin" }),
  ]));
  // The timing of a request comes a little after its reply.
  for (let waited = 0; hasTag && original && !timingOf(url) && waited < PATIENCE_MS / 10; waited += POLL_MS) await sleep(POLL_MS);
  if (hasTag) expect(!isThere(isChromium && timingOf(url)?.transferSize === 0 ? original : stored));
  const deployed = await read(manifest).catch(ignore);
  // A host may have a rule for the module's very name. One that counts down from each file's time differs by a little.
  if (deployed) expect(isThere(original) && !original.redirected && Math.abs(lifetime(original) - lifetime(manifest)) <= lifetime(original) / 16);
  return deployed;
};

/**
 * The cache has the files of a build whose code is gone. So it gets the new ones, and the page starts again with those.
 * This resolves if that cannot be done, and says whether the old scripts may have the original that the host has now.
 * @type {(address: URL, old: import("./given.mjs").Manifest, deployed: import("./given.mjs").Manifest | void) => Promise<boolean>}
 */
const startAfresh = async (address, old, deployed) => {
  const files = [...new Set([address.href, ...ownFiles(), ...(deployed ? await cachedOf(new URL(deployed.files, address)) : [])])];
  await renew(files);
  await (isPage ? reloadIfYoung() : (new BroadcastChannel(CHANNEL).postMessage(files), sleep(PATIENCE_MS)));
  return deployed?.scripts === old.scripts || deployed?.original.integrity === old.original.integrity;
};

/**
 * Gives the build, ready to start, and the reply for the manifest. It rejects if the glue must get the original,
 * and gives nothing if the glue must not get even that.
 * @type {(url: URL, cache: RequestCache | undefined, warms: boolean) => Promise<[import("./builds.mjs").Build, Response] | undefined>}
 */
export const buildAt = async (url, cache, warms) => {
  // A host may mark whatever has that ending as encoded.
  const path = WITH_STAND_INS ? url.pathname.replace(/\.unityweb$/, "") : url.pathname;
  const address = new URL(path.replace(/([^/.]*)[^/]*$/, "$1.hints.$&") + url.search, url);
  const deployed = deployedManifest(url, address, cache);
  // A manifest that is cached beside an older original would outlive that, and its glue.
  if (CARRIER !== "script") await deployed;
  deployed.catch(ignore);
  const reply = await fetch(address, { cache });
  const manifest = await read(reply);
  expect(manifest.version === 1 && (isChromium || !manifest.onlyChromium));
  const build = begin(manifest, url, warms);
  const isCurrent = (await deployed)?.mark === build.mark;
  try {
    await build.ready;
    // A deploy may have removed parts that this visitor never got.
    if (!isCurrent) await Promise.all(build.rest.map(async (part) => expect(part.module ?? isThere(await download(part)))));
  } catch (cause) {
    if (isCurrent || (await startAfresh(address, manifest, await deployed))) throw cause;
    return undefined;
  }
  return [build, reply];
};
