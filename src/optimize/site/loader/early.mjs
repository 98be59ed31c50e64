// What a page's tag does at once: it starts to download the module that the page will ask for.

import { place } from "./given.mjs";
import { canWait, ignore, isChromium, isControlled, isFromCache, isPage, timingOf } from "./base.mjs";
import { begin } from "./builds.mjs";

/** A worker that lives longer than this has got the rest by itself. */
const PAUSE_MS = 5000;

/**
 * A worker's download ends with the worker, so its page sees to it that the next one finds all parts in the cache.
 * @param {URL[]} urls
 */
const cacheForWorkers = async (urls) => {
  for (let cache = /** @type {RequestCache} */ ("force-cache"); urls.length > 0 && !isControlled(); cache = "reload") {
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    for (let reply; urls.length > 0 && (reply = await fetch(urls[0], { cache }).catch(ignore))?.ok; urls.shift()) {
      if (!(await reply.blob().catch(ignore))) break;
    }
  }
};

if (CARRIER !== "script" && isPage) {
  const { early } = place;
  const tag = /** @type {HTMLScriptElement} */ (document.currentScript);
  // The page's own scripts see the document as it was written.
  tag.remove();
  if (ONLY_EARLY && early?.forCache && (isChromium || early.isForAnyEngine)) {
    cacheForWorkers(early.forCache.map((file) => new URL(file, new URL(early.path, tag.src))));
  }
  // A visitor who had this very loader has the parts too, and to read them twice would only cost time.
  if (early && canWait && (isChromium || !early.manifest.onlyChromium) && !isControlled() && !isFromCache(timingOf(tag.src))) {
    begin(early.manifest, new URL(early.path, tag.src), true);
  }
}
