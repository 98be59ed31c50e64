//! The names of Kotlin, Zig, Dart and AssemblyScript.

use super::owner::{Owner, bare, is_capitalized};
use crate::names::brackets::split;

/// LLVM and GCC add these to tell the copies and the pieces of one function apart.
const SUFFIXES: [&str; 9] = [
    "llvm",
    "cold",
    "part",
    "specialized",
    "__uniq",
    "isra",
    "constprop",
    "lto_priv",
    "localalias",
];

/// `kotlin.collections.ArrayList.add` or `heap.WasmAllocator.alloc`. The package reaches up to the
/// first part that is written as a type.
pub fn owner(name: &str) -> Option<Owner> {
    let is_suffix =
        |part: &&str| SUFFIXES.contains(part) || part.bytes().all(|c| c.is_ascii_digit());
    let mut parts = split(name, '.');
    while parts.pop_if(|part| is_suffix(part)).is_some() {}
    parts.pop();
    // A closure is named after its function, as in `main$lambda`.
    let is_package = |part: &str| !is_capitalized(part) && !part.contains(['$', '<', '(']);
    let count = 1 + parts.iter().skip(1).take_while(|part| is_package(part)).count();
    let package: Vec<_> = parts.iter().take(count).map(|part| bare(part)).collect();
    let inner = parts.get(count).filter(|part| is_capitalized(part));
    Owner::package(&package.join("."), inner.and_then(|part| bare(part).split('$').next()))
}

/// `Cart.add`, `new Cart.empty` or `Cart.total implicit getter`. Dart leaves out the library.
pub fn dart(name: &str) -> Option<Owner> {
    let name = name.strip_prefix("new ").unwrap_or(name);
    let first = name.split([' ', '.']).next().filter(|first| is_capitalized(first));
    Owner::package("(no package)", first)
}

/// `~lib/array/Array<i32>#push`, where the package is the path of a file.
pub fn assembly_script(name: &str) -> Option<Owner> {
    let name = name.strip_prefix("start:").map_or(name.into(), |file| format!("{file}/"));
    let member = *split(&name, '/').last()?;
    let file = name[..name.len() - member.len()].strip_suffix('/')?;
    let first = member.split(['#', '.', '~', '<']).next()?;
    let is_member =
        split(member, '#').len() > 1 || is_capitalized(first) && member.contains(['.', '~']);
    Owner::package(file, is_member.then_some(first))
}
