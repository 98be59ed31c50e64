// The early start, which has a tag of its own. It begins to download the module that the page will ask for, and the
// loader takes over from there. A page whose module runs in workers has this script even if it does not start early.

import { place, tag } from "./given.mjs";
import { CHANNEL, YOUNG_MS, ownFiles, reloadIfYoung, renew } from "./afresh.mjs";
import { PATIENCE_MS, canWait, ignore, isChromium, isControlled, isFromCache, sleep, timingOf } from "./base.mjs";
import { begin } from "./builds.mjs";

/**
 * A worker's download ends with the worker, so its page sees to it that the next one finds all parts in the cache.
 * @param {URL[]} urls
 */
const cacheForWorkers = async (urls) => {
  for (let cache = /** @type {RequestCache} */ ("force-cache"); urls.length > 0 && !isControlled(); cache = "reload") {
    await sleep(PATIENCE_MS);
    for (let reply; urls.length > 0 && (reply = await fetch(urls[0], { cache }).catch(ignore))?.ok; urls.shift()) {
      if (!(await reply.blob().catch(ignore))) break;
    }
  }
};

const { path, manifest, forCache } = /** @type {import("./given.mjs").Early} */ (place.early);
const { src } = /** @type {HTMLScriptElement} */ (tag);
const url = new URL(path, src);
if (isChromium || !manifest.onlyChromium) {
  // Only in Chromium does a worker join a download that its page has begun.
  const isOfUse = manifest.parts && canWait && (isChromium || !forCache) && !isControlled();
  // A visitor who had this very script has the parts too, and to read them twice would only cost time.
  const build = isOfUse && !isFromCache(timingOf(src)) ? begin(manifest, url, true) : undefined;
  // The worker gets the rest by itself. The page waits, so that it neither does that twice nor slows a call that waits for its part.
  if (WITH_WORKERS && forCache) Promise.resolve(build?.ready).then(() => cacheForWorkers(forCache.map((file) => new URL(file, url))), ignore);
}
if (WITH_WORKERS) {
  const workers = new BroadcastChannel(CHANNEL);
  workers.onmessage = ({ data }) => renew([...ownFiles(), ...data]).then(reloadIfYoung, ignore);
  sleep(YOUNG_MS).then(() => workers.close());
}
