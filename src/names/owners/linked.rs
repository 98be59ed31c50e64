//! The symbols that only native files have: data, the tables of C++ classes, and Objective-C.

use super::native;
use super::owner::{Owner, is_capitalized};
use crate::names::brackets::split;

/// What a demangler writes before a type, for the data that describes it.
const OF_TYPE: [&str; 5] =
    ["typeinfo for ", "typeinfo name for ", "construction vtable for ", "{vtable(", "{vtt("];
/// What the compiler writes before a class of Objective-C, for the same.
const OF_CLASS: [&str; 3] = ["OBJC_CLASS_$_", "OBJC_METACLASS_$_", "OBJC_IVAR_$_"];

/// Rust's older symbols are valid ones of C++, which end in a hash.
pub fn is_of_cpp(symbol: &str) -> bool {
    let is_hash = |rest: &str| {
        let hash = rest.as_bytes().split_at_checked(16);
        hash.is_some_and(|(hash, end)| {
            hash.iter().all(u8::is_ascii_hexdigit) && end.starts_with(b"E")
        })
    };
    symbol.starts_with("_Z")
        && !symbol.match_indices("17h").any(|(at, _)| is_hash(&symbol[at + 3..]))
}

/// The owner of a demangled name that is known to be of C++, though data has no parameters to show it.
pub fn cpp(name: &str) -> Option<Owner> {
    let name = name.split(" [clone ").next().unwrap_or(name);
    let of_type = OF_TYPE.iter().find_map(|start| name.strip_prefix(start));
    if let Some(rest) = of_type {
        // The data of a type belongs where a member would.
        let rest = rest.split("-in-").next().unwrap_or(rest).trim_end_matches(")}");
        let rest = rest.trim_end_matches(['*', ' ']).trim_end_matches(" const");
        let is_class = rest.contains("::") || is_capitalized(rest);
        native::cpp_owner(&format!("{rest}::_")).filter(|_| is_class)
    } else if let Some((_, rest)) = name.strip_prefix('{').and_then(|n| n.split_once(" thunk(")) {
        // A thunk has its offsets, and then the function that it leads to.
        native::cpp_owner(split(rest.strip_suffix(")}")?, ',').last()?.trim_start())
    } else {
        native::cpp_owner(name)
    }
}

/// `-[Cart add:]`, `+[Cart(Tax) rate]`, a block inside one of them, or the data of a class.
pub fn objective_c(name: &str) -> Option<Owner> {
    let method = || {
        let rest = name.trim_start_matches(|c: char| c == '_' || c.is_ascii_digit());
        rest.strip_prefix(['-', '+'])?.strip_prefix('[')
    };
    let rest = OF_CLASS.iter().find_map(|start| name.strip_prefix(start)).or_else(method)?;
    Owner::package("(Objective-C)", rest.split([' ', '(', '.']).next())
}
