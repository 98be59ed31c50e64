//! Looks through a site's files for signs that it uses threads.

use super::site::{Encoding, Site, Stored};
use crate::disk;
use crate::optimize::site::{is_page, is_script};
use std::path::Path;
use wasmparser::{Parser, Payload, TypeRef};

const WORDS: [&str; 2] = ["SharedArrayBuffer", "crossOriginIsolated"];

impl Site {
    /// Whether it has a module with shared memory.
    pub fn shares_memory(&self) -> bool {
        let is_module = |name: &str, path: &Path| {
            name.ends_with(".wasm") || crate::wasm::is_wasm(&disk::head(path))
        };
        self.contents(is_module).any(|bytes| has_shared_memory(&bytes))
    }

    /// Whether it has such a module, or a script that names what only an isolated page has.
    pub fn may_use_threads(&self) -> bool {
        let has_word = |bytes: Vec<u8>| {
            WORDS.iter().any(|word| memchr::memmem::find(&bytes, word.as_bytes()).is_some())
        };
        self.contents(|name, _| is_script(name) || is_page(name)).any(has_word)
            || self.shares_memory()
    }

    /// The decoded content of each readable file that `is_wanted` picks, by its path and by its name
    /// in lower case and without the suffix of an encoding.
    fn contents(&self, is_wanted: impl Fn(&str, &Path) -> bool) -> impl Iterator<Item = Vec<u8>> {
        self.files().filter_map(move |path| {
            let name = path.file_name()?.to_string_lossy().to_lowercase();
            let encoding = Encoding::ALL.into_iter().find(|it| name.ends_with(it.suffix()));
            let is_copy = encoding.is_some() && path.with_extension("").is_file();
            let name = name.strip_suffix(encoding.map_or("", Encoding::suffix))?;
            (!is_copy && is_wanted(name, &path))
                .then(|| Stored { path, encoding }.decoded().ok())?
        })
    }
}

fn has_shared_memory(module: &[u8]) -> bool {
    Parser::new(0).parse_all(module).map_while(Result::ok).any(|payload| match payload {
        Payload::ImportSection(imports) => imports
            .into_imports()
            .map_while(Result::ok)
            .any(|import| matches!(import.ty, TypeRef::Memory(memory) if memory.shared)),
        Payload::MemorySection(memories) => {
            memories.into_iter().map_while(Result::ok).any(|memory| memory.shared)
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::Links;

    #[test]
    fn signs_are_found_in_modules_and_scripts_however_they_are_stored() {
        let module = |fields: &str| wat::parse_str(format!("(module {fields})")).unwrap();
        let (own, imported) =
            (module("(memory 1 1 shared)"), module(r#"(import "a" "b" (memory 1 1 shared))"#));
        for (name, bytes, expected) in [
            ("a.wasm", module("(memory 1 1)"), (false, false)),
            ("a.wasm", b"\0asm and nothing of use".into(), (false, false)),
            ("a.bin", own.clone(), (true, true)),
            ("a.wasm", imported, (true, true)),
            ("a.wasm.br", Encoding::Brotli.encode_best(&own), (true, true)),
            ("a.js.gz", Encoding::Gzip.encode_best(b"new SharedArrayBuffer(4)"), (false, true)),
            ("a.HTML", b"<script>self.crossOriginIsolated</script>".into(), (false, true)),
            ("a.txt", b"SharedArrayBuffer".into(), (false, false)),
        ] {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join(name), bytes).unwrap();
            let site = Site::open(folder.path(), Links::Inside).unwrap();
            assert_eq!((site.shares_memory(), site.may_use_threads()), expected, "{name}");
        }
    }
}
