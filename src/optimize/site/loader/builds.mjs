// Downloads and compiles what a build needs to start: its first part, and then its data.

import { compile, compileStreaming, expect, fetch, ignore, scope } from "./base.mjs";
import { startWarmers } from "./warmers.mjs";

/**
 * @typedef {import("./given.mjs").Part & { url: URL, module?: WebAssembly.Module }} Part
 * @typedef {object} Progress What this thread has of a build.
 * @property {URL} url The address of the original.
 * @property {Part} first
 * @property {Part} [data]
 * @property {Part[]} rest
 * @property {Part} [whole]
 * @property {Promise<void>} ready Resolves when the first part and the data are compiled.
 * @property {unknown} [fetchingRest]
 * @property {Promise<WebAssembly.Module>} [compiledOriginal]
 * @typedef {import("./given.mjs").Manifest & Progress} Build
 */

/**
 * By their marks. The loader at the head of a script takes over what the one in the page's tag has begun.
 * @type {Map<string, Build>}
 */
export const builds = (scope[Symbol.for(LOADER_ID)] ??= new Map());

/**
 * A part is named by its content, so any copy in the cache is right, whatever the host says of its age.
 * @type {(part: Part, cache?: RequestCache) => Promise<Response>}
 */
export const download = (part, cache = "force-cache") => fetch(part.url, { cache });

/** @type {(reply: Response, options?: any) => Promise<WebAssembly.Module>} */
export const compiled = async (reply, options) => {
  expect(reply.ok);
  // A browser keeps compiled code for the next visit only if it was streamed.
  const canStream = reply.headers.get("content-type") === "application/wasm";
  return canStream ? compileStreaming(reply, options) : compile(await reply.arrayBuffer(), options);
};

/**
 * Resolves a round trip before a download ends, so that the next one neither slows it nor leaves the link idle.
 * Only decompressed bytes can be counted, so the estimate is trusted only near the end.
 * @type {(reply: Response, bytes: number, asked: number) => Promise<void>}
 */
const nearlyDone = async (reply, bytes, asked) => {
  const reader = /** @type {ReadableStream} */ (reply.body).getReader();
  const answered = Date.now();
  for (let read = 0, chunk; (chunk = (await reader.read()).value); ) {
    read += chunk.length;
    const remaining = (bytes / read - 1) * (Date.now() - answered);
    if (read > bytes * 0.8 && remaining < answered - asked) break;
  }
  reader.cancel().catch(ignore);
};

/** @type {(build: Build, warms: boolean) => Promise<void>} */
const prepare = async (build, warms) => {
  const { first, data } = build;
  const [warm, asked] = [startWarmers(warms && build), Date.now()];
  try {
    const reply = await download(first);
    await Promise.all([
      data && nearlyDone(reply.clone(), first.bytes, asked).then(async () => (data.module = await compiled(await download(data)))),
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
