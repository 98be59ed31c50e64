#!/usr/bin/env bash
# Needs JDK 17, for the copy of ASM inside it.
set -euo pipefail
java --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED MakeRare.java
