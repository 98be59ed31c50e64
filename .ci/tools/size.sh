# shellcheck shell=bash
# The peer for the sizes of Wasm functions.
[ -x twiggy/bin/twiggy ] || cargo install -q --locked --root twiggy twiggy@0.8.0
