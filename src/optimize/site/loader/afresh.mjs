// Starts a page again whose cached scripts belong to a build that is gone.

import { PATIENCE_MS, expect, ignore, resources, scope } from "./base.mjs";

/** A worker cannot start again by itself, so it asks its page on a channel of this name, and lists its files. */
export const CHANNEL = "hints";

/** After so long a visitor may have done something that a reload would lose. */
export const YOUNG_MS = 2 * PATIENCE_MS;

export const ownScripts = () => resources().filter(({ name }) => name.startsWith(location.origin) && /js($|\?)/.test(name));

/** The files that hold this thread's code. */
export const ownFiles = () => [location.href, ...ownScripts().map((timing) => timing.name)];

/**
 * Has the cache get these files anew. It rejects if the host is down.
 * @param {string[]} files
 */
export const renew = async (files) => {
  for (const name of files) {
    const reply = await fetch(name, { cache: "reload" });
    expect(reply.status < 500);
    await reply.blob();
    // WebKit keeps a script in memory, through a reload too, until its URL is loaded as a thing of another kind.
    if (document) await Object.assign(new Image(), { src: name }).decode().catch(ignore);
  }
};

/**
 * Those files of a list that the cache has. The new build may ask for any of them later.
 * @param {URL} list
 */
export const cachedOf = async (list) => {
  const cached = [];
  for (const name of await (await fetch(list)).json()) {
    const reply = await fetch(new URL(name, list), { cache: "only-if-cached", mode: "same-origin" }).catch(ignore);
    if (reply?.ok) cached.push(reply.url);
    reply?.body?.cancel().catch(ignore);
  }
  return cached;
};

/** It never resolves if it reloads. A page that was reloaded already must not go round in circles, and one that was used would lose that. */
export const reloadIfYoung = () =>
  performance.now() < YOUNG_MS && scope.performance.navigation?.type === 0 && !navigator.userActivation?.hasBeenActive && new Promise(() => location.reload());
