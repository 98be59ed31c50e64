//! The ways to spell the name of a package, a type or a function. `report/html/script/glob.mjs` has the same rules.

use crate::model::Alias;
use crate::model::outline::{MAX_LEVELS, PACKAGES, is_nestable, is_remark, starts};

/// What Go puts before the type of a method that takes a pointer.
pub const POINTER: &str = ".(*";

/// Whether `test` holds for some spelling of a qualified name. `outer` is that of the type or package around it.
pub fn any_spelling(
    kind: &str,
    name: &str,
    outer: &str,
    test: &mut impl FnMut(&str) -> bool,
) -> bool {
    if is_nestable(kind) {
        return starts(kind, name).any(test);
    }
    if kind == "assembly" {
        let stem = name.strip_suffix(".dll").unwrap_or(name);
        return test(stem) || test(&format!("{stem}.dll"));
    }
    // A module of Rust and an inner namespace of C++ are the start of a type's name.
    if kind == "type" && name.match_indices("::").take(MAX_LEVELS).any(|(at, _)| test(&name[..at]))
    {
        return true;
    }
    // .NET ends the name of a generic type in the number of its parameters.
    if name.contains('`') && any_spelling(kind, &without_arity(name), &without_arity(outer), test) {
        return true;
    }
    // `(*Cart).Add` is also `Cart.Add`.
    if let Some((package, rest)) = name.split_once(POINTER).filter(|_| kind == "function")
        && let Some((class, own)) = rest.split_once(").")
        && !rest.contains(POINTER)
        && any_spelling(kind, &[package, class, own].join("."), outer, test)
    {
        return true;
    }
    let inside = name.strip_prefix(outer).filter(|_| !outer.is_empty()).unwrap_or_default();
    let own = ["::", ".", " "].iter().find_map(|joint| inside.strip_prefix(joint));
    let is_code = matches!(kind, "method" | "function" | Alias::EXPORT);
    let mut answers = |spelling: &str| {
        let call = spelling.strip_suffix(" const").unwrap_or(spelling);
        let bare = before_brackets(call, '(', ')').filter(|_| is_code);
        let generic = before_brackets(bare.unwrap_or(spelling), '<', '>').filter(|_| is_code);
        test(spelling) || bare.is_some_and(&mut *test) || generic.is_some_and(&mut *test)
    };
    answers(name)
        || own.is_some_and(&mut answers)
        || match (kind, own) {
            // A slash in a package of Go stands before no nested type.
            ("type", _) if !outer.contains('/') => any_of_class(name, &mut answers),
            // .NET writes `Type::Member`.
            ("method" | "field", Some(own)) => any_of_class(outer, &mut |class| {
                [".", "::"].iter().any(|joint| answers(&[class, joint, own].concat()))
            }),
            ("function", Some(_)) if inside.starts_with('.') => {
                let class = outer.rfind('.').map(|at| &name[at + 1..]);
                class.is_some_and(|it| starts_with_capital(it) && answers(it))
            }
            _ => false,
        }
}

fn starts_with_capital(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
}

/// A class may go without its package or the classes around it, and source code has `.` or `+` before a nested one.
/// Compilers put packages after a `$` too, which `org.*` does not mean. So only a part with a capital counts as a class,
/// though a dot may also stand before a last part without one, as in Android's `R.string`.
fn any_of_class(class: &str, test: &mut impl FnMut(&str) -> bool) -> bool {
    let is_capital = |at: &usize| starts_with_capital(&class[*at..]);
    let is_last =
        |at: &usize| class[*at..].bytes().all(|it| it.is_ascii_lowercase()) && *at < class.len();
    let outermost = class.split(['<', '[', '(', '/', '$']).next().unwrap_or_default();
    let own = outermost.rfind('.').map(|at| at + 1);
    let nested = class.match_indices(['$', '/']).map(|(at, _)| at + 1);
    let nested = nested.filter(|at| is_capital(at) || is_last(at)).take(MAX_LEVELS);
    let starts = [0].into_iter().chain(own.into_iter().chain(nested.clone()).filter(is_capital));
    // The class of an object in Scala ends in a `$`.
    let mut any_end = |whole: &str| {
        let mut wholes = [whole].into_iter().chain(whole.strip_suffix('$'));
        wholes.any(|whole| starts.clone().any(|at| test(&whole[at..])))
    };
    any_end(class)
        || nested.clone().next().is_some()
            && [".", "+"].iter().any(|joint| {
                let mut joined = class.to_owned();
                nested.clone().for_each(|at| joined.replace_range(at - 1..at, joint));
                any_end(&joined)
            })
}

/// Whether a spelling may have a run of letters that the name lacks: an ending more, or an arity less.
pub fn has_other_letters(kind: &str, name: &str) -> bool {
    kind == "assembly" || name.contains('`')
}

fn without_arity(name: &str) -> String {
    let (first, rest) = name.split_once('`').unwrap_or((name, ""));
    let rest = rest.split('`').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    [first].into_iter().chain(rest).collect()
}

/// A name without the parameters or the type arguments at its end, if it has any.
fn before_brackets(name: &str, opening: char, closing: char) -> Option<&str> {
    let (name, mut depth) = (name.strip_suffix(closing)?, 1_usize);
    let (at, _) = name.rmatch_indices([opening, closing]).find(|(_, bracket)| {
        depth = if bracket.starts_with(closing) { depth + 1 } else { depth - 1 };
        depth == 0
    })?;
    // `<init>` is a whole name, and Rust writes `f::<T>`.
    Some(name[..at].trim_end_matches("::")).filter(|bare| !bare.is_empty() && !bare.ends_with('.'))
}

/// Whether the name stands in for one that the input lacks, as `func[12]` and `(no namespace)` do.
pub fn is_made_up(kind: &str, name: &str) -> bool {
    kind == "function" && name.starts_with("func[") || PACKAGES.contains(&kind) && is_remark(name)
}

/// The name of the innermost type or package among these.
pub fn outer_of(aliases: &[Alias]) -> Option<&str> {
    let is_outer = |alias: &&Alias| alias.kind == "type" || PACKAGES.contains(&&*alias.kind);
    aliases.iter().rfind(is_outer).map(|alias| &*alias.name)
}
