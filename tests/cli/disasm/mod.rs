//! `disasm` of JVM methods.
