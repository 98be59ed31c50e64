// What a page's tag does at once: it starts to download the module that the page will ask for.

import { place } from "./given.mjs";
import { canWait, document, isChromium, isControlled, isFromCache, isPage, timingOf } from "./base.mjs";
import { begin } from "./builds.mjs";

if (CARRIER !== "script" && isPage) {
  const { early } = place;
  const tag = /** @type {HTMLScriptElement} */ (document.currentScript);
  // The page's own scripts see the document as it was written.
  tag.remove();
  // A visitor who had this very loader has the parts too, and to read them twice would only cost time.
  if (early && canWait && (isChromium || !early.manifest.onlyChromium) && !isControlled() && !isFromCache(timingOf(tag.src))) {
    begin(early.manifest, new URL(early.path, tag.src), true);
  }
}
