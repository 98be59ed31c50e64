// The one way to hook `WebAssembly`, for the loader of a site and for the scripts that record and time.
/* oxlint-disable no-unused-vars -- the scripts that follow this one call these */

/** @type {typeof globalThis.wrap} */
function wrap(owner, name, hook) {
  const original = owner?.[name];
  if (!original) return;
  const hooked = new Proxy(original, {
    apply: (_, self, args) => hook(original.bind(self), args, self),
    construct: (_, args, newTarget) => hook((...given) => Reflect.construct(original, given, newTarget), args, null),
  });
  owner[name] = hooked;
  // Under Node's --frozen-intrinsics this fails, and does not throw.
  if (original.prototype) Reflect.set(original.prototype, "constructor", hooked);
}

/** @type {typeof globalThis.isModule} */
function isModule(value) {
  // Unlike `instanceof`, this holds for a module of another frame.
  return value?.[Symbol.toStringTag] === "WebAssembly.Module";
}

/** @type {typeof globalThis.hookWebAssembly} */
function hookWebAssembly({ compile, instantiate = (/** @type {Function} */ create, /** @type {any} */ imports) => create(imports) }) {
  wrap(WebAssembly, "Module", (call, args) => compile?.(args[0], args[1], "Module") ?? call(...args));
  wrap(WebAssembly, "Instance", (call, [module, imports]) =>
    instantiate((given, other = module) => call(other, given), imports, module, true),
  );
  for (const api of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
    const links = api.startsWith("instantiate");
    // The engine reads bytes and imports during the call, so nothing is awaited unless it has to be.
    wrap(WebAssembly, api, async (call, [source, ...rest]) => {
      const [imports, options] = links ? rest : [undefined, ...rest];
      if (api.endsWith("Streaming")) source = await source;
      else if (links && isModule(source)) return instantiate((given, other = source) => call(other, given), imports, source);
      const compiling = compile?.(source, options, api);
      const module = compiling && (await compiling);
      if (!links) return module ?? call(source, options);
      if (module) return { module, instance: await link(module, imports) };
      return instantiate((given) => call(source, given, options), imports);
    });
  }
  const link = WebAssembly.instantiate;
}
