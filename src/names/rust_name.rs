//! One spelling for the names that Rust's two manglings give.
//!
//! It is that of the legacy mangling, but for the module of an impl block, which the text of a v0
//! name does not have. The arguments of a generic instance stay, though only v0 has most of them.
//!
//! | Legacy | v0 | The name |
//! |---|---|---|
//! | `a::B::f`, `a::m::<impl a::B>::f` | `<a::B>::f` | `a::B::f` |
//! | `a::m::<impl c::D for a::B>::f` | `<a::B as c::D>::f` | `<a::B as c::D>::f` |
//! | `core::str::<impl str>::trim` | `<str>::trim` | `<str>::trim` |
//! | `a::f::{{closure}}` | `a::f::{closure#0}` | `a::f::{{closure}}` |
//! | `a::f{{reify.shim}}` | `a::f::{shim:reify#0}` | `a::f{{reify.shim}}` |
//! | `drop_in_place<(u8,a::B)>` | `drop_in_place::<(u8, a::B)>` | `drop_in_place<(u8,a::B)>` |

use super::brackets::{cut, group, outside_brackets, split};

/// Real names nest a few dozen brackets.
const MAX_NESTING: usize = 64;

/// The common spelling of a demangled name. `None` if it has that already, or is not of Rust.
pub fn respell(name: &str) -> Option<String> {
    // C++ and .NET have brackets too, and end in their parameters.
    if !name.contains(['<', '{']) || !name.contains("::") || has_parameters(name) {
        return None;
    }
    let mut out = String::with_capacity(name.len());
    // The legacy mangling has no way to write a dash.
    write(&name.replace(" .> ", " -> "), &mut out, MAX_NESTING)?;
    (out != name).then_some(out)
}

/// Whether a name has what only the v0 mangling writes. A linker leaves no other sign of it.
pub fn is_of_v0(name: &str) -> bool {
    let has_mark = name.starts_with('<') && name.contains(">::")
        || ["::<", "::{closure#", "::{shim:", " (."].iter().any(|it| name.contains(it));
    has_mark && name.contains("::") && !has_parameters(without_serial(name))
}

/// A name without what tools add when it is taken: `.1`, `.llvm.1`, `[1]`, ` (.1)`, and `_1` after a bracket.
pub fn without_serial(name: &str) -> &str {
    let is_serial = |&at: &usize| match name.as_bytes()[at..] {
        [b'.' | b'[', ..] | [b' ', b'(', b'.', ..] => at > 0,
        [b'_', b'0'..=b'9', ..] => name[..at].ends_with(['>', '}']),
        _ => false,
    };
    outside_brackets(name).find(is_serial).map_or(name, |at| &name[..at])
}

fn has_parameters(name: &str) -> bool {
    outside_brackets(name).any(|at| at > 0 && name[at..].starts_with('('))
}

fn write(mut rest: &str, out: &mut String, nesting: usize) -> Option<()> {
    let nesting = nesting.checked_sub(1)?;
    // Where the path that is being written starts.
    let mut path = out.len();
    while let Some(c) = rest.chars().next() {
        if let '<' | '{' = c {
            let (inside, after) = group(rest)?;
            rest = after;
            match (c, &out[path..], inside.strip_prefix("impl ")) {
                ('{', ..) => write_special(inside, out),
                (_, "", _) => write_impl(cut(inside, " as "), out, nesting)?,
                (_, before, Some(block)) if before.ends_with("::") => {
                    out.truncate(path);
                    match cut(block, " for ") {
                        (of_trait, Some(own)) => write_impl((own, Some(of_trait)), out, nesting)?,
                        inherent => write_impl(inherent, out, nesting)?,
                    }
                }
                // Only v0 has lifetimes.
                (_, "for", _) => {
                    out.truncate(path);
                    rest = rest.trim_start();
                }
                _ => write_arguments(inside, out, nesting)?,
            }
        } else if let Some(after) = rest.strip_prefix("&'") {
            out.push('&');
            (rest, path) = (after.split_once(' ')?.1, out.len());
        } else if c.is_ascii_digit() && path == out.len() {
            // A constant, which may have its type: `32usize`, `32_usize`.
            let (constant, after) =
                rest.split_at(rest.find(|c| !is_of_word(c)).unwrap_or(rest.len()));
            out.push_str(constant.split(['u', 'i', '_']).next()?);
            rest = after;
        } else if let Some(after) = rest.strip_prefix(", ").or(rest.strip_prefix(" + ")) {
            out.push(if c == ',' { ',' } else { '+' });
            (rest, path) = (after, out.len());
        } else {
            out.push(c);
            rest = &rest[c.len_utf8()..];
            if !is_of_word(c) && c != ':' {
                path = out.len();
            }
        }
    }
    Some(())
}

/// `a::B` for a type's own methods, `<str>` for those of a primitive, and `<a::B as c::D>` for a trait's.
fn write_impl(
    (own, of_trait): (&str, Option<&str>),
    out: &mut String,
    nesting: usize,
) -> Option<()> {
    let start = out.len();
    write(own, out, nesting)?;
    if let Some(of_trait) = of_trait {
        out.push_str(" as ");
        write(of_trait, out, nesting)?;
    } else if is_path(&out[start..]) {
        return Some(());
    }
    out.insert(start, '<');
    out.push('>');
    Some(())
}

fn write_arguments(inside: &str, out: &mut String, nesting: usize) -> Option<()> {
    drop_separator(out);
    let arguments = split(inside, ',').into_iter().map(str::trim_start);
    let is_lifetime = |text: &str| text.starts_with('\'') && !text.ends_with('\'');
    // What a trait object says of its associated types, as in `dyn Iterator<Item = u8>`.
    let (bindings, types): (Vec<_>, Vec<_>) = arguments
        .filter(|text| !is_lifetime(text))
        .partition(|text| text.trim_start_matches(is_of_word).starts_with(" = "));
    for (index, argument) in types.iter().enumerate() {
        out.push(if index == 0 { '<' } else { ',' });
        write(argument, out, nesting)?;
    }
    out.extend((!types.is_empty()).then_some('>'));
    bindings.into_iter().try_for_each(|binding| {
        out.push('+');
        write(binding, out, nesting)
    })
}

/// A closure or a shim, without the number that only v0 gives it.
fn write_special(inside: &str, out: &mut String) {
    match inside.rsplit_once('#').map(|(kind, _)| (kind, kind.strip_prefix("shim:"))) {
        Some(("closure", _)) => out.push_str("{{closure}}"),
        Some((_, Some(shim))) => {
            drop_separator(out);
            let (kind, reason) = shim.split_at(shim.find('_').unwrap_or(shim.len()));
            out.extend(["{{", kind, ".shim", &reason.replace('_', "."), "}}"]);
        }
        _ => out.extend(["{", inside, "}"]),
    }
}

fn drop_separator(out: &mut String) {
    out.truncate(out.strip_suffix("::").map_or(out.len(), str::len));
}

pub fn is_of_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a type is one that a crate declares, and not a primitive, a reference or a parameter.
pub fn is_path(of_type: &str) -> bool {
    let outside = || outside_brackets(of_type).map(|at| &of_type[at..]);
    of_type.starts_with(|c| is_of_word(c) || c == '<')
        && outside().any(|rest| rest.starts_with("::"))
        && !outside().any(|rest| rest.starts_with(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manglings_give_one_name() {
        for (legacy, v0, expected) in [
            ("a::B::f", "<a::B>::f", "a::B::f"),
            ("a::m::<impl a::B>::f", "<a::B>::f", "a::B::f"),
            ("a::B::f::{{closure}}", "<a::B>::f::{closure#2}", "a::B::f::{{closure}}"),
            ("core::str::<impl str>::find", "<str>::find", "<str>::find"),
            ("a::m::<impl dyn a::T>::f", "<dyn a::T>::f", "<dyn a::T>::f"),
            ("a::_::<impl b::T for a::B>::f", "<a::B as b::T>::f", "<a::B as b::T>::f"),
            ("a::B::f::C::g", "<<a::B>::f::C>::g", "a::B::f::C::g"),
            (
                "<a::_::<impl b::T for a::B>::f::C as b::V>::g",
                "<<a::B as b::T>::f::C as b::V>::g",
                "<<a::B as b::T>::f::C as b::V>::g",
            ),
            ("a::drop<[u8; 32]>", "a::drop::<[u8; 32usize]>", "a::drop<[u8; 32]>"),
            ("a::f{{reify.shim}}", "a::f::{shim:reify#0}", "a::f{{reify.shim}}"),
            (
                "a::drop<(u8,&a::m::<impl a::B>::f::{{closure}})>",
                "a::drop::<(u8, &<a::B>::f::{closure#0})>",
                "a::drop<(u8,&a::B::f::{{closure}})>",
            ),
            (
                "a::drop<dyn a::Fn<(&u8,)>+Output = u8+a::Send>",
                "a::drop::<dyn for<'a> a::Fn<(&'a u8,), Output = u8> + a::Send>",
                "a::drop<dyn a::Fn<(&u8,)>+Output = u8+a::Send>",
            ),
            (
                "a::drop<fn(a::B) .> u8>",
                "a::drop::<for<'a> fn(a::B<'a>) -> u8>",
                "a::drop<fn(a::B) -> u8>",
            ),
        ] {
            for name in [legacy, v0] {
                assert_eq!(respell(name).as_deref().unwrap_or(name), expected, "{name}");
            }
            assert_eq!(respell(expected), None);
        }
    }

    #[test]
    fn the_names_of_other_languages_stay() {
        for name in [
            "std::map<int, int>::at(int const&) const",
            "<Module>::.cctor()",
            "Cart::<Total>b__0(Line, int)",
            "shop.Cart.<init>",
            "<a::B::f",
        ] {
            assert_eq!(respell(name), None, "{name}");
        }
    }
}
