// Keeps a first part on its thread. A module that the recording saw posted is never split, so this is for a visitor who
// does something else: the other thread gets the original of the same build.

import { builds, isPage, scope } from "./base.mjs";
import { buildOf } from "./instances.mjs";
import { compiled } from "./builds.mjs";

/**
 * Every object in a message that may be a module or hold one.
 * @param {object} message
 * @returns {any[]}
 */
const objectsIn = (message) => {
  const found = new Set([message]);
  for (const holder of found) {
    for (const value of holder instanceof Map ? holder.values() : Object.values(holder)) {
      if (Object(value) === value && !ArrayBuffer.isView(value)) found.add(value);
    }
  }
  return [...found];
};

/** @param {object} message */
const putOriginalsIn = async (message) => {
  for (const holder of objectsIn(message)) {
    const isMap = holder instanceof Map;
    for (const [key, value] of isMap ? holder : Object.entries(holder)) {
      const build = buildOf(value);
      if (!build) continue;
      const original = await (build.compiledOriginal ??= fetch(build.url, { integrity: build.original.integrity }).then(compiled));
      if (isMap) holder.set(key, original);
      else holder[key] = original;
    }
  }
};

/**
 * A message that waits for an original holds back those after it.
 * @type {WeakMap<object, Promise<unknown>>}
 */
const queues = new WeakMap();
for (const channel of [Worker?.prototype, MessagePort.prototype, BroadcastChannel.prototype, !isPage && scope]) {
  wrap(channel, "postMessage", (call, args, self) => {
    const target = self ?? scope;
    if (!queues.has(target) && !(builds.size && objectsIn([args[0]]).some(buildOf))) return call(...args);
    const transfer = Array.from(args[1]?.transfer ?? args[1] ?? []);
    const [message, moved] = structuredClone([[args[0]], transfer], { transfer });
    const sent = Promise.all([queues.get(target), putOriginalsIn(message)]).then(() => call(message[0], moved)).catch(reportError);
    const last = sent.then(() => void (queues.get(target) === last && queues.delete(target)));
    queues.set(target, last);
  });
}
