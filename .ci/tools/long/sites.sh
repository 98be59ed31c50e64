# shellcheck shell=bash
# A site for each of the real packages in tests/sites.
HINTS_TOOLS=$PWD PATH=$PWD/node24/bin:$PATH node "$CI_DIR/../benches/sites.mjs"
