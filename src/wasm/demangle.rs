//! Rust and C++ symbols as their source spells them, in bounded time and space.

use super::limits::{MAX_AMBIGUITIES, MAX_SYMBOL_BYTES};
use std::fmt::{self, Write};

/// `None` if the name is best left as it is.
pub fn demangle(symbol: &str) -> Option<String> {
    if symbol.len() > MAX_SYMBOL_BYTES {
        return None;
    }
    if !(symbol.starts_with("_Z") || symbol.starts_with("_R")) {
        return finish_rust(symbol);
    }
    let mut out = Capped(String::new());
    // Rust goes first, because its legacy symbols are also valid C++ ones.
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) => write!(out, "{rust:#}").ok()?,
        Err(_) if backtracks(symbol) => return None,
        Err(_) => {
            let cpp = cpp_demangle::Symbol::new(symbol).ok()?;
            cpp.structured_demangle(&mut out, &Default::default()).ok()?;
        }
    }
    Some(out.0)
}

/// A Rust name that wasm-bindgen or a linker has demangled in part, and left its hashes in.
fn finish_rust(name: &str) -> Option<String> {
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let legacy = name.rsplit_once("::h").filter(|(_, rest)| {
        // Tools that find a name taken add `.1` or `_1`.
        rest.split_at_checked(16).is_some_and(|(hash, suffix)| {
            is_hex(hash) && (suffix.is_empty() || suffix.starts_with(['.', '_']))
        })
    });
    if let Some((path, _)) = legacy {
        if !path.contains('$') {
            return Some(path.into());
        }
        // A linker takes it for C++, which leaves `$LT$` for `<`.
        let parts: String = path.split("::").map(|part| format!("{}{part}", part.len())).collect();
        return Some(rustc_demangle::try_demangle(&format!("_ZN{parts}E")).ok()?.to_string());
    }
    // The newer scheme has `core[5e2f3a1b9c0d7e68]::fmt::write`.
    let mut pieces = name.split('[');
    let mut out = name.contains("]::").then(|| pieces.next())??.to_owned();
    for piece in pieces {
        match piece.split_once(']').filter(|(hash, _)| hash.len() >= 12 && is_hex(hash)) {
            Some((_, rest)) => out.push_str(rest),
            None => out.extend(["[", piece]),
        }
    }
    (out != name).then_some(out)
}

/// Whether cpp_demangle might take exponential time, as it does on 50 crafted bytes.
///
/// It has no budget of steps, so this counts the letters that could start what it is known to parse
/// twice: the operand of `new` or `delete` in an expression, the arguments of a template parameter
/// in a conversion, and a constructor directly in `std`.
fn backtracks(symbol: &str) -> bool {
    let start = symbol.find(['A', 'D', 'X']).into_iter().chain(symbol.find("cv")).min();
    let rest = &symbol[start.unwrap_or(symbol.len())..];
    let operators = ["nw", "na", "dl", "da"].into_iter().flat_map(|code| rest.matches(code));
    let is_parameter = |before: &&str| before.trim_end_matches(char::is_numeric).ends_with('T');
    let parameters = rest.split("_I").filter(is_parameter);
    operators.count() + parameters.count() + symbol.matches("StC").count() > MAX_AMBIGUITIES
}

/// Stops a demangler by failing its writes.
struct Capped(String);

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_SYMBOL_BYTES {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rust_name_reads_the_same_whichever_tool_wrote_it() {
        for name in [
            "_ZN4core3ptr25drop_in_place$LT$a..B$GT$17h35d5089f63d0e091E",
            "core::ptr::drop_in_place$LT$a..B$GT$::h35d5089f63d0e091",
            "core::ptr::drop_in_place<a::B>::h35d5089f63d0e091",
            "core::ptr::drop_in_place<a::B>::h35d5089f63d0e091.llvm.123",
            "core[5e2f3a1b9c0d7e68]::ptr::drop_in_place<a[e2f3a1b9c0d7e68]::B>",
        ] {
            assert_eq!(demangle(name).as_deref(), Some("core::ptr::drop_in_place<a::B>"), "{name}");
        }
        for name in ["main", "a::hash", "<[u8]>::len", "[abc]::f"] {
            assert_eq!(demangle(name), None);
        }
    }
}
