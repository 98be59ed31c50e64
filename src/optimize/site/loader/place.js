// The start of the loader. It finds what the configuration has for this thread, and must run anywhere: a script with
// the loader at its head may also be loaded by another worker, a page, a worklet or Node.
/* oxlint-disable no-unused-vars -- the modules that follow use these */

/** @type {typeof import("./given.mjs").endsWith} */
const endsWith = (pathname, path) => unescape(`/${pathname}`).endsWith(unescape(`/${path}`));

/** @param {import("./given.mjs").Place} place */
const isHere = ({ worker }) =>
  globalThis.document ? !worker : worker && endsWith(location.protocol === "blob:" ? "blob:" : location.pathname, worker);
// A browser that lacks one of these gets the plain site.
const place = globalThis.WebAssembly && globalThis.location && /** @type {any} */ (URL).parse && (CARRIER === "script" ? places.find(isHere) : places[0]);
