#!/usr/bin/env bash
# Needs GNU tar, gzip and Node.
set -euo pipefail
brotli() { node -e 'process.stdout.write(zlib.brotliCompressSync(fs.readFileSync(0)))'; }
tar --create --file shop.tar --mtime 2026-01-01Z --owner 0 --group 0 --numeric-owner -C ../jvm Cart.class shop.jar
gzip --no-name <../jvm/Cart.class >Cart.class.gz
brotli <../jvm/Cart.class >Cart.class.br
brotli <../wasm/plain.wasm >plain.wasm.br
