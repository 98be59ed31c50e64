#!/usr/bin/env bash
# Needs clang, lld, binutils, wabt and Python.
set -euo pipefail
PATH=$HINTS_TOOLS/wabt/bin:$PATH python3 -B src/make.py
