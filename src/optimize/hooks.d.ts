// What `hooks.js` defines. It comes first in each script that uses it.

/** Puts a hook around a function or a constructor, where this thread has it. `call` is the original. */
declare function wrap(owner: any, name: string, hook: (call: (...args: any[]) => any, args: any[], self: any) => any): void;

declare function isModule(value: any): boolean;

/** Sees each compile and each instantiation on this thread, whichever member of `WebAssembly` is called. */
declare function hookWebAssembly(hooks: {
  /**
   * Gives the module for these bytes or this response, or nothing to leave them to the engine. `api` is the member that
   * was called. The result may be a promise unless that is `Module`, and only for a response may it resolve to nothing.
   */
  compile?(source: any, options: any, api: string): WebAssembly.Module | Promise<WebAssembly.Module | undefined> | undefined;
  /**
   * Gives what `create` does: an instance if `atOnce`, and otherwise a promise. There is no `module` if the engine
   * compiles it in the same call, and the promise is then of `{ module, instance }`.
   */
  instantiate?(
    create: (imports: any, module?: WebAssembly.Module) => any,
    imports: any,
    module?: WebAssembly.Module,
    atOnce?: boolean,
  ): any;
}): void;
