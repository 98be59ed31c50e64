//! Rust and C++ symbols as their source spells them, in bounded time and space.

use super::tags;
use crate::names::rust_name;
use cpp_demangle::{ParseOptions, Symbol};
use std::fmt::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// For a symbol and for its demangled form, which back-references can blow up exponentially.
const MAX_SYMBOL_BYTES: usize = 4096;

/// How often the time to parse a C++ symbol may double. Few real ones come near it.
const MAX_DOUBLINGS: u32 = 8;

/// For all the symbols of a file, after which the rest stay mangled. A million real ones take less.
const MAX_DEMANGLING: Duration = Duration::from_secs(20);

/// How deep cpp_demangle recurses by default.
const FULL_DEPTH: u32 = 96;

/// The modules of one file share it, and with it [`MAX_DEMANGLING`].
#[derive(Clone, Default)]
pub struct Demangler {
    nanoseconds: Arc<AtomicU64>,
}

impl Demangler {
    /// `None` if the name is best left as it is.
    pub fn demangle(&self, symbol: &str) -> Option<String> {
        if symbol.len() > MAX_SYMBOL_BYTES {
            return None;
        }
        match tags::take(symbol) {
            (own, tags) if tags.is_empty() => self.untagged(own),
            (own, tags) => {
                let name = self.untagged(own).unwrap_or_else(|| own.into()) + &tags;
                (name != symbol).then_some(name)
            }
        }
    }

    fn untagged(&self, symbol: &str) -> Option<String> {
        // Older Emscripten, and so Unity up to 2021.1, puts an underscore before every symbol.
        let symbol = if symbol.starts_with("__Z") { &symbol[1..] } else { symbol };
        if !(symbol.starts_with("_Z") || symbol.starts_with("_R")) {
            return match without_hashes(symbol) {
                Some(name) => Some(respelled(&name)),
                None => {
                    rust_name::is_of_v0(symbol).then(|| respelled(symbol)).filter(|it| it != symbol)
                }
            };
        }
        if Duration::from_nanos(self.nanoseconds.load(Relaxed)) > MAX_DEMANGLING {
            return None;
        }
        let (started, name) = (Instant::now(), decode(symbol));
        self.nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
        name
    }
}

fn decode(symbol: &str) -> Option<String> {
    let mut out = Capped(String::with_capacity(2 * symbol.len()));
    // Rust goes first, because its legacy symbols are also valid C++ ones.
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        write!(out, "{rust:#}").ok()?;
        return Some(respelled(&out.0));
    }
    let options = ParseOptions::default().recursion_limit(safe_depth(symbol)?);
    let cpp = Symbol::new_with_options(symbol, &options).ok()?;
    cpp.structured_demangle(&mut out, &Default::default()).ok()?;
    Some(out.0)
}

fn respelled(name: &str) -> String {
    let name = rust_name::without_serial(name);
    rust_name::respell(name).unwrap_or_else(|| name.into())
}

/// A Rust name that wasm-bindgen or a linker has demangled in part, and left its hashes in.
fn without_hashes(name: &str) -> Option<String> {
    let is_hex = |text: &str| text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let legacy = name.rsplit_once("::h").filter(|(_, rest)| {
        // Tools that find a name taken add `.1`, `_1`, `[1]` or ` (.1)`.
        rest.split_at_checked(16).is_some_and(|(hash, suffix)| {
            is_hex(hash) && (suffix.is_empty() || suffix.starts_with(['.', '_', '[', ' ']))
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

/// Whether no limit keeps a symbol of C++ from being demangled in full.
pub fn is_shallow(symbol: &str) -> bool {
    symbol.len() <= MAX_SYMBOL_BYTES && safe_depth(symbol) == Some(FULL_DEPTH)
}

/// How deep cpp_demangle may recurse into a symbol, or `None` if no depth is safe.
///
/// It has no budget of steps, and where one reading fails it tries the next, so each such place inside
/// another doubles the work. This counts the letters that could start one, wherever they stand. If there
/// are too many, the depth keeps them from nesting: reaching it ends the parse with no second try.
fn safe_depth(symbol: &str) -> Option<u32> {
    const OUTER_LEVELS: u32 = 16;
    const LEVELS_PER_DOUBLING: u32 = 4;
    let (mut shallow, mut deep, mut expression, mut conversion) = (0, 0, false, false);
    for at in 0..symbol.len() {
        match symbol.as_bytes()[at..] {
            [b'X' | b'A', ..] | [b'D', b't' | b'T' | b'v' | b'O', ..] => expression = true,
            [b'D', b'B' | b'U', ..] => (expression, deep) = (true, deep + 1),
            [b'c', b'v', ..] => (conversion, deep) = (true, deep + 1),
            // `new`, `delete` and the template arguments of a conversion nest at little depth.
            [b'n', b'w' | b'a', ..] | [b'd', b'l' | b'a', ..] if expression => shallow += 1,
            [b'_', b'I', ..] if conversion => (shallow, deep) = (shallow + 1, deep + 1),
            // A substitution before template arguments, `std`, a name that holds a type, a literal.
            [b'_', b'I', ..] | [b'S', b'a'..=b's', b'I', ..] | [b'S', b't', ..] => deep += 1,
            [b'C', b'I', ..] | [b'U', b'l', ..] | [b'L', ..] => deep += 1,
            _ => {}
        }
    }
    let left = MAX_DOUBLINGS.checked_sub(shallow)?;
    Some(if deep <= left { FULL_DEPTH } else { OUTER_LEVELS + LEVELS_PER_DOUBLING * left })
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
    use cpp_demangle::error::Error::TooMuchRecursion;

    fn demangle(symbol: &str) -> Option<String> {
        Demangler::default().demangle(symbol)
    }

    #[test]
    fn a_parse_that_would_double_at_each_level_is_cut_short() {
        for (level, times) in [("SaI", 17), ("St1aI", 17), ("L1aI", 13), ("LSaI", 13)] {
            let symbol = format!("_Z1fI{}", level.repeat(times));
            let options = ParseOptions::default().recursion_limit(safe_depth(&symbol).unwrap());
            assert_eq!(Symbol::new_with_options(&symbol, &options).err(), Some(TooMuchRecursion));
        }
        let many = format!("_Z1f{}", "St6vectorIiSaIiEE".repeat(10));
        assert!(demangle(&many).unwrap().starts_with("f(std::vector<int, std::allocator<int>"));
    }

    #[test]
    fn names_stay_mangled_once_the_time_is_spent() {
        let demangler = Demangler::default();
        assert_eq!(demangler.demangle("_Z1fv").as_deref(), Some("f()"));
        demangler.clone().nanoseconds.fetch_add(MAX_DEMANGLING.as_nanos() as u64, Relaxed);
        assert_eq!(demangler.demangle("_Z1fv"), None);
    }

    #[test]
    fn a_symbol_may_have_another_underscore() {
        // As `c++filt --strip-underscore` reads it.
        let name = demangle("__ZN5physx2Sc5Scene8simulateEf");
        assert_eq!(name.as_deref(), Some("physx::Sc::Scene::simulate(float)"));
    }

    #[test]
    fn what_a_tool_put_before_a_symbol_follows_its_name() {
        for (symbol, expected) in [
            ("byn$mgfn-shared$std::f::h35d5089f63d0e091", "std::f [byn$mgfn-shared]"),
            ("byn$fpcast-emu$_ZN1a1fEi", "a::f(int) [byn$fpcast-emu]"),
            ("byn-split-outlined-A$<a::B>::f", "a::B::f [byn-split-outlined-A]"),
            ("legalstub$orig$lseek", "lseek [orig] [legalstub]"),
            ("signature_mismatch:a::f(int)", "a::f(int) [signature_mismatch]"),
            ("a::f::h35d5089f63d0e091 externref shim", "a::f externref shim"),
        ] {
            assert_eq!(demangle(symbol).as_deref(), Some(expected));
        }
        for name in ["main$lambda", "$s4Shop5totalSiyF", "orig$", "add multivalue shim"] {
            assert_eq!(demangle(name), None);
        }
    }

    #[test]
    fn a_rust_name_reads_the_same_whichever_tool_wrote_it() {
        for name in [
            "_ZN4core3ptr25drop_in_place$LT$a..B$GT$17h35d5089f63d0e091E",
            "core::ptr::drop_in_place$LT$a..B$GT$::h35d5089f63d0e091",
            "core::ptr::drop_in_place<a::B>::h35d5089f63d0e091",
            "core::ptr::drop_in_place<a::B>::h35d5089f63d0e091.llvm.123",
            "core[5e2f3a1b9c0d7e68]::ptr::drop_in_place::<a[e2f3a1b9c0d7e68]::B>",
            "core[5e2f3a1b9c0d7e68]::ptr::drop_in_place::<a[e2f3a1b9c0d7e68]::B>.17[1]",
            "core::ptr::drop_in_place::<a::B>",
            "core::ptr::drop_in_place::<a::B> (.llvm.123)",
            "_RINvNtCs1234_4core3ptr13drop_in_placeNtCs5678_1a1BE",
        ] {
            assert_eq!(demangle(name).as_deref(), Some("core::ptr::drop_in_place<a::B>"), "{name}");
        }
        for name in ["main", "a::hash", "<[u8]>::len", "[abc]::f"] {
            assert_eq!(demangle(name), None);
        }
    }
}
