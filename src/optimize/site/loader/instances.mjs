// Links the later parts to each instance of a first part, and hides what the split added.

import { Instance, Module, compile, instantiate, wrap } from "./base.mjs";
import { beforeInstanceOf, stopwatch } from "./handover.mjs";
import { fetchRest, firstPartIn, laterPart, laterPartAtOnce, servedAs } from "./parts.mjs";

const PREFIX = "__hints";
/** @param {string} name */
const isOurs = (name) => name.startsWith(PREFIX);

/**
 * Gives the imports for a first part, those for the later parts, and the two steps that make its instance into one of
 * the whole module. The data must be linked between them.
 * @type {(served: import("./parts.mjs").Served, given: any) => [any, any, (instance: WebAssembly.Instance) => void, () => void]}
 */
const linker = (served, given) => {
  /** @type {Record<string, any>} */
  const hidden = {};
  /** @type {WebAssembly.Instance[]} */
  const linked = [];
  /** @type {((waited: boolean) => void) | undefined} */
  let onLaterCode;
  /** @param {number} number */
  hidden.load = (number) => {
    // The whole code has filled all slots.
    if (hidden[`${PREFIX}_forwards`]?.value) return;
    try {
      const waits = !linked[number];
      if (waits) linked[number] = new Instance(laterPartAtOnce(served.later[number]), forLater);
      onLaterCode?.(waits);
    } catch (/** @type {any} */ cause) {
      // The module could catch an exception and go on with a wrong result. It cannot catch a trap.
      try {
        hidden[`${PREFIX}_trap`]();
      } catch (/** @type {any} */ trap) {
        throw Object.assign(trap, { message: cause.message, stack: `${cause.message}\n${trap.stack}`, cause });
      }
    }
  };
  const links = new Proxy({}, { get: (_, /** @type {string} */ name) => hidden[name] ?? hidden[`${PREFIX}_slots`].get(+name) });
  const forLater = { "": links, [PREFIX]: links };
  const forFirst = new Proxy({}, { get: (_, name) => (name === PREFIX ? links : given[name]) });

  /** @param {WebAssembly.Instance} instance */
  const adopt = (instance) => {
    const exports = Object.create(null);
    for (const [name, value] of Object.entries(instance.exports)) (isOurs(name) ? hidden : exports)[name] = value;
    Object.defineProperty(instance, "exports", { value: Object.freeze(exports), configurable: true });
    if (served.whole) onLaterCode = stopwatch(served, hidden[`${PREFIX}_table`], forLater, hidden[`${PREFIX}_watch`]);
  };
  const start = () => {
    fetchRest(served);
    hidden[`${PREFIX}_start`]?.();
  };
  return [forFirst, forLater, adopt, start];
};

wrap(WebAssembly, "Instance", (construct, args) => {
  beforeInstanceOf(args[0]);
  const served = servedAs(args[0]);
  if (!served) return construct(...args);
  const [forFirst, forLater, adopt, start] = linker(served, args[1]);
  const instance = construct(args[0], forFirst);
  adopt(instance);
  if (served.data) void new Instance(laterPartAtOnce(served.later[0]), forLater);
  start();
  return instance;
});

/** @type {(call: (...args: any[]) => any, args: any[]) => Promise<unknown>} */
const instantiateHook = async (call, [source, given, ...options]) => {
  if (!(source instanceof Module)) {
    const module = await Reflect.apply(compile, WebAssembly, [source, ...options]);
    return { module, instance: await instantiateHook(call, [module, given]) };
  }
  beforeInstanceOf(source);
  const served = servedAs(source);
  if (!served) return call(source, given);
  const data = served.data && (await laterPart(served, served.later[0]));
  const [forFirst, forLater, adopt, start] = linker(served, given);
  const instance = await call(source, forFirst);
  adopt(instance);
  // On a page's own thread, Chromium links no module of over 8 MB at once.
  if (data) await instantiate(data, forLater);
  start();
  return instance;
};
wrap(WebAssembly, "instantiate", instantiateHook);

// The loader has compiled the first part already, unless the glue has options for the compiler.
wrap(WebAssembly, "compileStreaming", async (call, [source, options]) => {
  const response = await source;
  return (!options && firstPartIn(response)?.module) || call(response, options);
});
wrap(WebAssembly, "instantiateStreaming", async (_, [source, imports, options]) => {
  const module = await Reflect.apply(WebAssembly.compileStreaming, WebAssembly, [source, options]);
  return { module, instance: await WebAssembly.instantiate(module, imports) };
});

for (const [list, field] of [["exports", "name"], ["imports", "module"]]) {
  wrap(Module, list, (call, [module]) => {
    const isShown = (/** @type {any} */ entry) => !isOurs(entry[field]);
    return servedAs(module) ? call(module).filter(isShown) : call(module);
  });
}
