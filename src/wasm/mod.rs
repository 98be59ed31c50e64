//! Hint sections of a Wasm module: read, write, check, and select functions.
