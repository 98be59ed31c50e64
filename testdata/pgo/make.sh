#!/usr/bin/env bash
set -euo pipefail
"$HINTS_TOOLS/wabt/bin/wat2wasm" --debug-names filter.wat
cargo run --quiet -- record filter.wasm -- "$HINTS_TOOLS/node24/bin/node" filter.mjs {}
