// The start of the loader. It finds what the configuration has for this thread, and must run anywhere: a script with
// the loader at its head may also be loaded by another worker, a page, a worklet or Node.
/* oxlint-disable no-unused-vars -- the modules that follow use these */

/** @type {typeof import("./given.mjs").endsWith} */
const endsWith = (pathname, path) => unescape(`/${pathname}`).endsWith(unescape(`/${path}`));

/** @param {import("./given.mjs").Place} place */
const isHere = ({ worker }) =>
  document ? !worker : worker && endsWith(location.protocol === "blob:" ? "blob:" : location.pathname, worker);
const tag = CARRIER === "script" ? undefined : document?.currentScript;
// The page's own scripts see the document as it was written.
tag?.remove();

// A script that ran before may have put its own things in the place of built-in ones, as a game does with `Map`.
const areBuiltIn = () => [URL, Map, Set, Response].every((value) => /native code/.test(`${value}`));
// A browser that lacks one of these gets the plain site.
const isAble = WebAssembly && /** @type {any} */ (URL).parse;
const place = isAble && (CARRIER === "script" ? location && areBuiltIn() && places.find(isHere) : places[0]);
