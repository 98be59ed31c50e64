# shellcheck shell=bash
# The peer for Wasm sizes, and the renderers that hostile names are put through: GitHub's Markdown and Graphviz.
debian cmark-gfm graphviz
[ -x twiggy/bin/twiggy ] || cargo install -q --locked --root twiggy twiggy@0.8.0
