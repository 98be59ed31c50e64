// Links the later parts to each instance of a first part, and hides what the split added.

import { Instance, Module, compile, wrap } from "./base.mjs";
import { fetchRest, firstPartIn, laterPart, laterPartAtOnce, servedAs } from "./parts.mjs";

const PREFIX = "__hints";
/** @param {string} name */
const isOurs = (name) => name.startsWith(PREFIX);

/**
 * Gives the imports for a first part, and what makes its instance into one of the whole module.
 * @type {(served: import("./parts.mjs").Served, imports: any) => [any, (instance: WebAssembly.Instance, instantiate?: Function) => unknown]}
 */
const linker = (served, imports) => {
  /** @type {Record<string, any>} */
  const hidden = {};
  /** @type {WebAssembly.Instance[]} */
  const linked = [];
  /** @param {number} number */
  const linkPart = (number) => (linked[number] ??= new Instance(laterPartAtOnce(served, number), forLater));
  /** @param {number} number */
  const load = (number) => {
    try {
      linkPart(number);
    } catch (/** @type {any} */ cause) {
      // The module could catch an exception and go on with a wrong result. It cannot catch a trap.
      try {
        hidden[`${PREFIX}_trap`]();
      } catch (/** @type {any} */ trap) {
        throw Object.assign(trap, { message: cause.message, stack: `${cause.message}\n${trap.stack}`, cause });
      }
    }
  };
  /** @type {(target: object, name: string) => unknown} */
  const get = (_, name) => hidden[name] ?? hidden[`${PREFIX}_slots`].get(+name);
  /** @type {any} */
  const forLater = { "": new Proxy({}, { get }), [PREFIX]: { load } };

  /** @type {(instance: WebAssembly.Instance, instantiate?: Function) => unknown} */
  const finish = (instance, instantiate) => {
    const exports = Object.create(null);
    for (const [name, value] of Object.entries(instance.exports)) (isOurs(name) ? hidden : exports)[name] = value;
    Object.defineProperty(instance, "exports", { value: Object.freeze(exports), configurable: true });
    const start = () => {
      fetchRest(served);
      hidden[`${PREFIX}_start`]?.();
      return instance;
    };
    // On a page's own thread, Chromium links no larger module at once. Glue that cannot wait has the same limit.
    if (served.data && instantiate && served.data.bytes > 8e6) return instantiate(served.parts[0], forLater).then(start);
    if (served.data) linkPart(0);
    return start();
  };
  return [new Proxy({}, { get: (_, name) => (name === PREFIX ? forLater : imports)[name] }), finish];
};

wrap(WebAssembly, "Instance", (construct, args) => {
  const served = servedAs(args[0]);
  if (!served) return construct(...args);
  const [imports, finish] = linker(served, args[1]);
  return finish(construct(args[0], imports));
});

/** @type {(call: (...args: any[]) => any, args: any[]) => Promise<unknown>} */
const instantiateHook = async (call, [source, given, ...options]) => {
  if (!(source instanceof Module)) {
    const module = await Reflect.apply(compile, WebAssembly, [source, ...options]);
    return { module, instance: await instantiateHook(call, [module, given]) };
  }
  const served = servedAs(source);
  if (!served) return call(source, given);
  if (served.data) await laterPart(served, 0);
  const [imports, finish] = linker(served, given);
  return finish(await call(source, imports), call);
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
