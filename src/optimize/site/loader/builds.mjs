// Downloads and compiles what a build needs to start: its first part, and then its data.

import { builds, compile, compileStreaming, expect, ignore } from "./base.mjs";
import { startWarmers } from "./warmers.mjs";

/**
 * @typedef {import("./given.mjs").Part & { url: URL, module?: WebAssembly.Module, coming?: Promise<void> }} Part
 * @typedef {object} Progress What this thread has of a build.
 * @property {URL} url The address of the original.
 * @property {Part} first
 * @property {Part} [data]
 * @property {Part[]} rest
 * @property {Part} [whole]
 * @property {Promise<void>} ready Resolves when the first part and the data are compiled.
 * @property {Promise<WebAssembly.Module>} [compiledOriginal]
 * @typedef {import("./given.mjs").Manifest & Progress} Build
 */

/** On a usual link, the rest of a first part then takes about as long as a request does. */
const NEARLY_ALL = 0.9;

/**
 * A part is named by its content, so any copy in the cache is right, whatever the host says of its age.
 * @type {(part: Part, cache?: RequestCache, priority?: RequestPriority) => Promise<Response>}
 */
export const download = (part, cache = "force-cache", priority) => fetch(part.url, { cache, priority });

/** @type {(reply: Response, options?: any) => Promise<WebAssembly.Module>} */
export const compiled = async (reply, options) => {
  expect(reply.ok);
  // A browser keeps compiled code for the next visit only if it was streamed.
  const canStream = reply.headers.get("content-type") === "application/wasm";
  return canStream ? compileStreaming(reply, options) : compile(await reply.arrayBuffer(), options);
};

/**
 * Gets the data as the first part's download ends, so that it neither slows that nor leaves the link idle.
 * @type {(first: Part, reply: Response, data: Part) => Promise<void>}
 */
const followWithData = async (first, reply, data) => {
  const reader = /** @type {ReadableStream} */ (reply.body).getReader();
  // A reply that ends too soon throws here.
  for (let read = 0; read < first.bytes * NEARLY_ALL; ) read += (await reader.read()).value.length;
  reader.cancel().catch(ignore);
  data.module = await compiled(await download(data));
};

/** @type {(build: Build, warms: boolean) => Promise<void>} */
const prepare = async (build, warms) => {
  const { first, data } = build;
  const reply = await download(first);
  // Without the host's compression, the parts are several times as large as a packed original.
  if (WITH_STAND_INS && build.isPacked) expect(reply.headers.has("content-encoding") || void reply.body?.cancel());
  const warm = startWarmers(warms && build, reply);
  try {
    await Promise.all([
      data && followWithData(first, reply.clone(), data),
      compiled(reply).then((module) => void warm((first.module = module))),
    ]);
  } finally {
    if (!first.module) warm();
  }
};

/**
 * Starts to get all that a build needs to run, unless this thread has done so.
 * @type {(manifest: import("./given.mjs").Manifest, url: URL, warms: boolean) => Build}
 */
export const begin = (manifest, url, warms) => {
  const build = builds.get(manifest.mark) ?? /** @type {Build} */ ({});
  /** @param {string} role */
  const withRole = (role) => manifest.parts.filter((part) => part.role === role).map((part) => ({ ...part, url: new URL(part.file, url) }));
  // The early start has begun with less than the whole manifest.
  if (!build.names) Object.assign(build, manifest, { url, rest: withRole("rest"), whole: withRole("whole")[0] });
  if (!build.ready) {
    [[build.first], [build.data]] = ["first", "data"].map(withRole);
    (build.ready = prepare(build, warms)).catch(ignore);
  }
  builds.set(manifest.mark, build);
  return build;
};
