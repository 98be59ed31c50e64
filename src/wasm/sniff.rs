//! Knows Wasm by its first bytes, and the things that people mistake for it.

const MAGIC: &[u8] = b"\0asm";
/// How much of a file is looked at.
pub const HEAD_BYTES: usize = 256;
/// How much of an unknown text is quoted.
const QUOTED_CHARS: usize = 40;

/// Whether a file that starts with these bytes is a module or a component.
pub fn is_wasm(head: &[u8]) -> bool {
    head.starts_with(MAGIC)
}

/// The start of the file without its blanks, unless the file is binary.
fn text(bytes: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let head = head.trim_start_matches('\u{feff}').trim_start();
    (!head.contains(|c: char| c.is_control() && !c.is_whitespace())).then(|| head.into())
}

/// What a checkout, a download or a packer leaves in the place of a file of any kind.
pub fn stand_in(bytes: &[u8]) -> Option<&'static str> {
    let text = text(bytes).unwrap_or_default();
    Some(match bytes {
        [] => "it is empty",
        [0x1f, 0x8b, ..] => "it is compressed with gzip; unpack it first",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "it is compressed with zstd; unpack it first",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "it is compressed with xz; unpack it first",
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
            "it is compressed with bzip2; unpack it first"
        }
        [b'P', b'K', 3, 4, ..] => "it is a zip archive; name an entry, as in app.zip!/app.wasm",
        _ if text.starts_with("version https://git-lfs") => {
            "it is a Git LFS pointer; run `git lfs pull` to get the file itself"
        }
        _ if text.starts_with('<') => {
            "it looks like an HTML or XML page, such as a server's error page; download it again"
        }
        _ => return None,
    })
}

/// Says what a file is instead of Wasm, and what to do about it.
pub fn not_wasm(bytes: &[u8]) -> String {
    format!("not a WebAssembly binary: {}", instead_of_wasm(bytes))
}

/// The same for a file of any format that no reader took, if its name and first bytes tell.
pub fn mistake(name: &str, head: &[u8]) -> Option<String> {
    match is_named_like_wasm(name) && !is_wasm(head) {
        true => Some(instead_of_wasm(head)),
        false => stand_in(head).map(Into::into),
    }
}

/// Whether people take a file of this name for a module.
pub fn is_named_like_wasm(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".wasm", ".wat"].iter().any(|ending| name.ends_with(ending))
}

fn instead_of_wasm(bytes: &[u8]) -> String {
    let is_wat = |text: &str| {
        let form = text.strip_prefix('(').map(str::trim_start).unwrap_or_default();
        text.starts_with(";;") || [";", "module", "component"].iter().any(|w| form.starts_with(w))
    };
    let cause = match (stand_in(bytes), text(bytes)) {
        (Some(cause), _) => cause,
        _ if bytes.starts_with(b"\xff\xfe") => {
            "it is UTF-16 text, which is what `>` makes of a module in Windows PowerShell"
        }
        (_, Some(text)) if is_wat(&text) => {
            "it looks like the text format (.wat); assemble it first, as with `wasm-tools parse`"
        }
        (_, Some(text)) if text.starts_with("AGFzbQ") => "it is encoded in base64; decode it first",
        (_, Some(text)) if !text.is_empty() => {
            let line = text.lines().next().unwrap_or_default();
            let start: String = line.chars().take(QUOTED_CHARS).collect();
            &format!("it is text that starts with `{start}`")
        }
        _ => "it does not start with the bytes 00 61 73 6d",
    };
    cause.into()
}
