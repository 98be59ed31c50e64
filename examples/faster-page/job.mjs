// What the page does with esbuild. The training run does the same.

export const SAMPLE = `class Stack<T> {
  constructor(private items: T[] = []) {}
  push(item: T): number { return this.items.push(item); }
  peek(): T | undefined { return this.items.at(-1) ?? undefined; }
}
console.log(new Stack<string>().push("hello"));
`;

/**
 * Starts esbuild, and gives a function that turns TypeScript into minified JavaScript.
 * @param {any} esbuild
 * @param {WebAssembly.Module} wasmModule
 * @returns {Promise<(source: string) => Promise<string>>}
 */
export async function start(esbuild, wasmModule) {
  await esbuild.initialize({ wasmModule, worker: false });
  return async (source) => (await esbuild.transform(source, { loader: "ts", minify: true, target: "es2017" })).code;
}
