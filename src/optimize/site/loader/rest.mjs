// Gets the rest of the code: in the background, or at once for a call that needs it.

import { endsWith, place } from "./given.mjs";
import { Module, PATIENCE_MS, POLL_MS, expect, isPage, resources, scope, sleep } from "./base.mjs";
import { compiled, download } from "./builds.mjs";

/**
 * @typedef {import("./builds.mjs").Build} Build
 * @typedef {import("./builds.mjs").Part} Part
 */

/** A call that waits for its part outlasts a break in the network that is this long. */
const GIVE_UP_MS = 20_000;
const RETRY_MS = 250;

/** Resolves when the other files that the first result needs are there. */
const othersDone = async () => {
  const { files, ms = 0 } = place.others ?? {};
  const isThere = (/** @type {string} */ path) => resources().some(({ name }) => endsWith(name.split("?")[0], path));
  for (const end = Date.now() + ms; Date.now() < end && !files?.every(isThere); ) await sleep(POLL_MS);
};

/**
 * Tries until the part is there.
 * @param {Part} part
 */
const insist = async (part) => {
  for (let tries = 0; !part.module; tries++) {
    try {
      part.module ??= await compiled(await download(part, tries ? "reload" : undefined, "low"));
    } catch {
      await sleep(Math.min(RETRY_MS * 2 ** tries, PATIENCE_MS));
    }
  }
};

/** @type {Promise<void>} */
let queue;

/**
 * Gets the rest of the code in the background, in the order of the manifest. A call that waits for another part then meets
 * one download at most, whose priority is low. To abort that would gain nothing, since Chromium goes on with it until the call is over.
 * @param {Build} build
 */
export const fetchRest = (build) => {
  queue ??= WITH_OTHERS ? othersDone() : Promise.resolve();
  for (const part of build.rest) queue = queue.then(() => (part.coming ??= insist(part)));
};

/**
 * Gets a part for code that cannot wait. Its request joins the download that is under way, if the reply may be cached.
 * @type {(part: Part, options?: any) => WebAssembly.Module}
 */
export const compiledAtOnce = (part, options) => {
  for (let query = "", deadline; ; query = `?${Date.now()}`) {
    try {
      const request = new XMLHttpRequest();
      // The query gets round a bad reply in the cache.
      request.open("GET", part.url + query, false);
      // A page's own thread may wait only for text. This encoding has a character for each byte.
      if (isPage) request.overrideMimeType("text/plain; charset=x-user-defined");
      else request.responseType = "arraybuffer";
      request.send();
      expect(request.status === 200, `status ${request.status}`);
      return new Module(isPage ? bytesOf(request.response) : request.response, options);
    } catch (/** @type {any} */ cause) {
      deadline ??= Date.now() + GIVE_UP_MS;
      // A browser refuses every such request while the page is being left.
      const isLeaving = /unload|pagehide|visibility/.test(scope.event?.type);
      expect(Date.now() < deadline && !isLeaving, `hints: cannot load ${part.url}: ${cause.message}`);
      for (const next = Date.now() + RETRY_MS; query && Date.now() < next; );
    }
  }
};

/** @param {string} text */
const bytesOf = (text) => {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
};
