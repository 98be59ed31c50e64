// Answers a recorded request for a module, and turns that reply into the first part when it is compiled.
//
// No script gets the bytes of a part. Whoever reads a reply gets the original, unless the recording has shown that this
// glue reads it only to compile it. Such glue gets a stand-in: as many bytes as the original has, starting with a mark.

import { endsWith, place } from "./given.mjs";
import { builds, canWait, expect, ignore, isControlled, isUsable, scope } from "./base.mjs";
import { buildAt } from "./manifest.mjs";
import { compiled, download } from "./builds.mjs";
import { compiledAtOnce, fetchRest } from "./rest.mjs";

/** @typedef {import("./builds.mjs").Build} Build */

const HEADER = "\0asm\x01\0\0\0";
const MARK_LENGTH = 16;

/** @type {WeakMap<Response, Build>} */
const replies = new WeakMap();

/** @param {Build} build */
const standIn = (build) => {
  const bytes = new Uint8Array(build.original.bytes);
  new TextEncoder().encodeInto(HEADER + build.mark, bytes);
  return bytes;
};

/** @param {any} source */
const standsFor = (source) => {
  if (!(source?.byteLength >= HEADER.length + MARK_LENGTH)) return undefined;
  const mark = new Uint8Array(source.buffer ?? source, (source.byteOffset ?? 0) + HEADER.length, MARK_LENGTH);
  return builds.get(new TextDecoder().decode(mark.slice()));
};

/**
 * A reply that gets its body only if someone reads it.
 * @type {(build: Build, url: URL, given: Response, body: () => Promise<Uint8Array> | Uint8Array) => Response}
 */
const lazyReply = (build, url, given, body) => {
  const pull = async (/** @type {ReadableStreamDefaultController} */ stream) => {
    stream.enqueue(await body());
    stream.close();
  };
  const reply = new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), given);
  reply.headers.delete("content-encoding");
  reply.headers.set("content-type", "application/wasm");
  reply.headers.set("content-length", `${build.original.bytes}`);
  replies.set(reply, build);
  const clone = () => lazyReply(build, url, given, body);
  return Object.defineProperties(reply, { url: { value: url.href }, type: { value: "basic" }, clone: { value: clone } });
};

wrap(canWait && scope, "fetch", (call, args) => {
  const [resource, options] = args;
  const option = (/** @type {string} */ name) => options?.[name] ?? resource?.[name];
  const url = URL.parse(resource?.url ?? resource, document?.baseURI ?? location.href);
  const recorded = place.requests?.find(({ path, query = "" }) => url?.search === query && endsWith(url.pathname, path));
  const signal = recorded && option("signal");
  const isPlain = () =>
    /^get$/i.test(option("method") ?? "GET") && !option("integrity") && new Headers(option("headers")).keys().next().done;
  if (!url || !recorded || (WITH_STAND_INS && recorded.standIns === 0) || signal?.aborted || !isPlain()) return call(...args);

  const getsStandIn = WITH_STAND_INS && recorded.standIns && recorded.standIns--;
  const original = () => call(...args);
  const replyFor = (/** @type {Awaited<ReturnType<typeof buildAt>>} */ found) => {
    expect(found, `hints: ${url} has changed; reload`);
    const body = async () => (getsStandIn ? standIn(found[0]) : new Uint8Array(await (await original()).arrayBuffer()));
    return lazyReply(found[0], url, found[1], body);
  };
  const either = () => buildAt(url, option("cache"), !recorded.isWarmed).then(replyFor, original);
  // Under a service worker, the parts serve only a visitor who is offline and got them before it was there.
  const answer = isControlled() ? original().then((/** @type {Response} */ reply) => (isUsable(reply) ? reply : either()), either) : either();
  return new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason));
    answer.then(resolve, reject);
  });
});

/** @type {(build: Build | undefined, options: any, atOnce?: boolean) => any} */
const firstPartOf = (build, options, atOnce) => {
  if (!build?.names) return undefined;
  fetchRest(build);
  // The loader's own copy was compiled with no options.
  if (!options) return build.first.module;
  return WITH_STAND_INS && atOnce ? compiledAtOnce(build.first, options) : download(build.first).then((reply) => compiled(reply, options));
};

/** @type {(reply: any, options: any) => Promise<WebAssembly.Module | undefined>} */
const compileReply = async (reply, options) => {
  if (!reply?.ok || !reply.body || reply.bodyUsed) return undefined;
  let build = replies.get(reply);
  if (build) {
    reply.body.cancel();
  } else if (WITH_STAND_INS && !reply.url) {
    // The glue has made this reply itself, as for a progress bar, which must still come to its end.
    const reader = reply.clone().body.getReader();
    build = standsFor((await reader.read()).value);
    reader.cancel().catch(ignore);
    if (build) await reply.arrayBuffer();
  }
  return firstPartOf(build, options);
};

/** @type {NonNullable<Parameters<typeof hookWebAssembly>[0]["compile"]>} */
export const compile = (source, options, api) =>
  api.endsWith("Streaming")
    ? compileReply(source, options)
    : WITH_STAND_INS ? firstPartOf(standsFor(source), options, api === "Module") : undefined;
