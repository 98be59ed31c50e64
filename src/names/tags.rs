//! What Binaryen, the linker and wasm-bindgen add to the name of a function that they derive from another.
//!
//! A prefix would hide the crate or namespace that a name starts with, so it is shown as a tag after the name.

/// Binaryen ends its prefixes in `$`, and the linker in `:`.
const PREFIXES: [&str; 8] = [
    "legalstub$",
    "legalfunc$",
    "legalimport$",
    "orig$",
    "export$",
    "import$",
    "signature_mismatch:",
    "undefined_weak:",
];
/// The starts of Binaryen's other prefixes, which go on to name a pass.
const OF_PASSES: [&str; 2] = ["byn$", "byn-"];
const SUFFIXES: [&str; 2] = [" externref shim", " multivalue shim"];

/// The first prefix of a symbol, with the character that ends it.
fn prefix(symbol: &str) -> Option<&str> {
    match OF_PASSES.iter().find_map(|start| symbol.strip_prefix(start)) {
        Some(rest) => Some(&symbol[..symbol.len() - rest.split_once('$')?.1.len()]),
        None => PREFIXES.into_iter().find(|prefix| symbol.starts_with(prefix)),
    }
}

fn without_suffixes(mut name: &str) -> &str {
    while let Some(before) = SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)) {
        name = before;
    }
    name
}

/// The symbol that the compiler wrote, and the text to put after its name.
pub fn take(symbol: &str) -> (&str, String) {
    let (mut own, mut tags) = (symbol, String::new());
    // Most symbols are mangled and have none.
    if symbol.starts_with('_') && !symbol.ends_with(" shim") {
        return (own, tags);
    }
    while let Some(prefix) = prefix(own).filter(|prefix| prefix.len() < own.len()) {
        tags.insert_str(0, &format!(" [{}]", &prefix[..prefix.len() - 1]));
        own = &own[prefix.len()..];
    }
    let (own, suffixes) = own.split_at(without_suffixes(own).len());
    tags.insert_str(0, suffixes);
    (own, tags)
}

/// A name as it is shown, without that text.
pub fn strip(mut name: &str) -> &str {
    let is_tag = |tag: &str| {
        OF_PASSES.iter().any(|start| tag.starts_with(start))
            || PREFIXES.iter().any(|prefix| prefix[..prefix.len() - 1] == *tag)
    };
    while let Some((before, tag)) = name.strip_suffix(']').and_then(|name| name.rsplit_once(" ["))
        && is_tag(tag)
    {
        name = before;
    }
    without_suffixes(name)
}
