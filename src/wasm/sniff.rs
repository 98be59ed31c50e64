//! Knows Wasm by its first bytes, and the things that people mistake for it.

const MAGIC: &[u8] = b"\0asm";

/// Whether a file that starts with these bytes is a module or a component.
pub fn is_wasm(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

/// Says what a file is instead of Wasm, and what to do about it.
pub fn not_wasm(bytes: &[u8]) -> String {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_ascii_lowercase();
    let text = head.trim_start_matches('\u{feff}').trim_start();
    let cause = if bytes.is_empty() {
        "it is empty"
    } else if bytes.starts_with(b"\x1f\x8b") {
        "it is compressed with gzip; unpack it first"
    } else if text.starts_with("version https://git-lfs") {
        "it is a Git LFS pointer; run `git lfs pull` to get the file itself"
    } else if text.starts_with(['(', ';']) {
        "it looks like the text format (.wat); assemble it first, as with `wasm-tools parse`"
    } else if text.starts_with('<') {
        "it looks like an HTML or XML page, such as a server's error page; download it again"
    } else if text.starts_with("agfzbq") {
        "it is encoded in base64; decode it first"
    } else {
        "it does not start with the bytes 00 61 73 6d"
    };
    format!("not a WebAssembly binary: {cause}")
}
