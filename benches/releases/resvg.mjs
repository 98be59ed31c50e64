import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { initWasm, Resvg } from "@resvg/resvg-wasm";

await initWasm(readFileSync(process.argv[2]));
const image = new Resvg(`<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">
<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
<filter id="f"><feGaussianBlur stdDeviation="3"/></filter>
<rect x="20" y="20" width="200" height="100" rx="12" fill="url(#g)" filter="url(#f)"/>
<path d="M10 280 C100 50 250 350 390 150" fill="none" stroke="green" stroke-width="4" stroke-dasharray="10 5"/></svg>`);
assert.equal(Buffer.from(image.render().asPng()).toString("latin1", 1, 4), "PNG");
