// Usage: node other-input.mjs WORKLOAD TOOLS
// The same kind of job as the timed one, on an input that shares nothing with it.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [workload, tools] = process.argv.slice(2);
const load = createRequire(`${tools}/workloads/`);

const source = `
interface Order { id: string; lines: Array<{ price: number; count?: number }> }
enum State { Open, Paid }
export async function settle(orders: Order[], pay: (sum: number) => Promise<boolean>) {
  const states = new Map<string, State>();
  for (const { id, lines } of orders) {
    const sum = lines.reduce((sum, line) => sum + line.price * (line.count || 1), 0);
    try {
      states.set(id, (await pay(sum)) ? State.Paid : State.Open);
    } catch (error) {
      console.warn(\`order \${id} failed\`, error);
    }
  }
  return states;
}`;

const BOOKS = `CREATE TABLE book(title TEXT UNIQUE, year INTEGER);
  INSERT INTO book VALUES ('Emma', 1815), ('Ulysses', 1922), ('Beloved', 1987);
  UPDATE book SET year = 1816 WHERE title LIKE 'E%';
  SELECT upper(title) FROM book WHERE year < 1950 ORDER BY year;`;

/** @type {Record<string, () => Promise<unknown>>} */
const jobs = {
  async esbuild() {
    Object.assign(globalThis, { self: globalThis });
    const esbuild = load("esbuild-wasm/lib/browser.js");
    const wasmModule = new WebAssembly.Module(readFileSync(load.resolve("esbuild-wasm/esbuild.wasm")));
    await esbuild.initialize({ wasmModule, worker: false });
    return esbuild.transform(source, { loader: "ts", minify: true, target: "es2017" });
  },
  async swc() {
    const jsc = { parser: { syntax: "typescript" }, target: "es2017", minify: { compress: true, mangle: true } };
    return load("@swc/wasm").transformSync(source, { jsc, minify: true });
  },
  async sqljs() {
    const db = new (await load("sql.js")()).Database();
    return db.exec(BOOKS);
  },
};
await jobs[workload]();
process.exit();
