#!/usr/bin/env bash
# Needs a JDK, 17 or later.
set -euo pipefail
classes=$(mktemp -d)
trap 'rm -r "$classes"' EXIT
javac --release 17 -g -d "$classes" src/shop/*.java
cp "$classes/shop/Cart.class" .
jar --create --file shop.jar --date 2026-01-01T00:00:00Z -C "$classes" .
