#!/usr/bin/env bash
# Makes every binary file here from its sources, by running the make.sh of each folder.
# Give folder names to make only those. CONTRIBUTING.md lists the tools.
set -euo pipefail
cd "$(dirname "$0")"
# The containers pack what the others make.
[ $# -gt 0 ] || set -- wasm jvm containers
for folder in "$@"; do
  (cd "$folder" && bash make.sh)
done
