// Links the later parts to each instance of a first part, and hides what the split added.

import { Instance, Module, builds, instantiate } from "./base.mjs";
import { beforeInstanceOf, stopwatch } from "./handover.mjs";
import { sectionOf } from "./manifest.mjs";
import { compile } from "./requests.mjs";
import { compiledAtOnce } from "./rest.mjs";

/**
 * The build whose first part this is, unless only the early start has asked for that.
 * @param {unknown} module
 */
export const buildOf = (module) => {
  const build = builds.get(sectionOf(module, "hints.mark"));
  return build?.names && build;
};

/** @type {(build: import("./builds.mjs").Build, create: (imports: any) => any, given: any, atOnce?: boolean) => any} */
const link = (build, create, given, atOnce) => {
  const { names, data } = build;
  /** @type {Record<string, any>} */
  const hidden = {};
  /** @type {WebAssembly.Instance[]} */
  const linked = [];
  /** @type {((waited: boolean) => void) | undefined} */
  let onLaterCode;
  hidden[names.load] = (/** @type {number} */ number) => {
    // The whole code has filled all slots.
    if (WITH_HANDOVER && hidden[names.forwards]?.value) return;
    try {
      const part = /** @type {import("./builds.mjs").Part} */ (build.rest.find((part) => part.number === number));
      const waits = !linked[number];
      if (waits) linked[number] = new Instance((part.module ??= compiledAtOnce(part)), forLater);
      onLaterCode?.(waits);
    } catch (/** @type {any} */ cause) {
      // The module could catch an exception and go on with a wrong result. It cannot catch a trap.
      try {
        hidden[names.trap]();
      } catch (/** @type {any} */ trap) {
        throw Object.assign(trap, { message: cause.message, stack: `${cause.message}\n${trap.stack}` });
      }
    }
  };
  const links = new Proxy({}, { get: (_, /** @type {string} */ name) => hidden[name] ?? hidden[names.slots].get(+name) });
  const forLater = { "": links, [names.prefix]: links };
  // By this prototype, the loader of another site in the same page knows that the module is being linked already.
  const forFirst = new Proxy({ __proto__: WebAssembly }, { get: (_, name) => (name === names.prefix ? links : given[name]) });

  /** @param {WebAssembly.Instance} instance */
  const adopt = (instance) => {
    const exports = Object.create(null);
    for (const [name, value] of Object.entries(instance.exports)) (name.startsWith(names.prefix) ? hidden : exports)[name] = value;
    if (WITH_HANDOVER && build.whole) onLaterCode = stopwatch(build, hidden[names.table], forLater, hidden[names.watch]);
    return Object.defineProperty(instance, "exports", { value: Object.freeze(exports), configurable: true });
  };
  /** @param {WebAssembly.Instance} instance */
  const start = (instance) => {
    hidden[names.start]?.();
    return instance;
  };

  const created = create(forFirst);
  if (atOnce) {
    adopt(created);
    if (data?.module) void new Instance(data.module, forLater);
    return start(created);
  }
  return created.then(async (/** @type {WebAssembly.Instance} */ instance) => {
    adopt(instance);
    // On a page's own thread, Chromium links no module of over 8 MB at once.
    if (data?.module) await instantiate(data.module, forLater);
    return start(instance);
  });
};

hookWebAssembly({
  compile,
  instantiate(create, imports, module, atOnce) {
    if (WITH_HANDOVER && imports) beforeInstanceOf(module);
    const build = buildOf(module);
    return build && !WebAssembly.isPrototypeOf(imports) ? link(build, create, imports, atOnce) : create(imports);
  },
});

for (const [list, field] of [["exports", "name"], ["imports", "module"]]) {
  wrap(Module, list, (call, [module]) => {
    const prefix = buildOf(module)?.names.prefix;
    return call(module).filter((/** @type {any} */ entry) => !prefix || !entry[field].startsWith(prefix));
  });
}
