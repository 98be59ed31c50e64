import assert from "node:assert/strict";
import { transform } from "lightningcss-wasm";

const source = `.card { color: oklch(60% 0.1 200); margin: 1px 2px 1px 2px; width: calc(100% - 2 * 8px);
  display: grid; grid-template-columns: repeat(3, 1fr); background: linear-gradient(to right, red, #0000ff);
  &:hover > a[href] { transform: rotate(45deg); transition: transform 200ms ease; user-select: none; } }
@media (width >= 600px) { .card { font: bold 12px/1.5 "Open Sans", serif; border: 1px solid black; } }
@keyframes fade { from { opacity: 0; } to { opacity: 1; } }`;
const { code } = transform({ filename: "a.css", code: Buffer.from(source), minify: true, targets: { safari: 13 << 16 } });
assert.match(Buffer.from(code).toString(), /\.card:hover>a\[href\]\{/);
