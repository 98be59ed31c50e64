// The packages are installed outside the repository, where the type checker does not look.
declare module "@biomejs/wasm-nodejs";
declare module "@electric-sql/pglite";
declare module "@resvg/resvg-wasm";
declare module "@swc/wasm-web/wasm.js";
declare module "canvaskit-wasm";
declare module "lightningcss-wasm";
declare module "loro-crdt";
declare module "pyodide";
declare module "quickjs-emscripten";
declare module "sql.js";
