#!/usr/bin/env bash
# The test that compares these modules with their sources also assembles them.
set -euo pipefail
BLESS=1 cargo test --test cli match_their_sources
