// Where the site is, and the engine's own functions from before any hook.

import { config, givenRoot } from "./given.mjs";

export const scope = /** @type {any} */ (globalThis);
export const { fetch, Worker, document } = globalThis;
export const { Module, Instance, compile, compileStreaming, instantiate } = WebAssembly;
export const post = Worker?.prototype.postMessage;
export const ignore = () => {};

/** The loader's own tag, in a page. */
export const tag = /** @type {HTMLScriptElement | undefined} */ (document?.currentScript);
const here = location.origin + location.pathname;
const wrapped = config.workers.find(({ wrapper }) => here.endsWith(wrapper));
export const root = givenRoot ?? tag?.src ?? here.slice(0, wrapped && -wrapped.wrapper.length);

/** @param {string} path */
export const inSite = (path) => new URL(path, root).href;

// A worker may work out the names of other files from that of its script.
if (wrapped) Object.defineProperty(scope, "location", { value: new URL(wrapped.script + location.search + location.hash, root) });

/** @param {unknown} url */
export const resolved = (url) => new URL(`${url}`, document?.baseURI ?? location.href);

/**
 * Whether a URL names a file of the site, whatever its query.
 * @type {(url: unknown, path: string) => boolean}
 */
export const leadsTo = (url, path) => {
  try {
    return decodeURIComponent(resolved(url).href.split(/[?#]/)[0]) === decodeURIComponent(inSite(path));
  } catch {
    return false;
  }
};

/**
 * Puts a hook around a function or a constructor, where this thread has it.
 * @type {(owner: any, name: string, hook: (call: (...args: any[]) => any, args: any[], self: any) => any) => void}
 */
export const wrap = (owner, name, hook) => {
  if (!owner?.[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply: (target, self, args) => hook(target.bind(self), args, self),
    construct: (target, args, newTarget) => hook((...given) => Reflect.construct(target, given, newTarget), args, null),
  });
};
