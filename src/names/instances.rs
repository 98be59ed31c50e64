//! Pairs the generic functions of two builds that Rust has mangled in different ways.
//!
//! The legacy mangling names a function as it is declared, `Vec<T,A>::push`, and v0 names each
//! instance, `Vec<u8>::push`. No spelling makes one of those, so a diff asks which instances fit
//! which declaration.

use super::generics::erase;
use super::owners::native;
use crate::model::{Node, stem};
use crate::names::brackets::{cut, group, outside_brackets, split};
use crate::names::rust_name::{is_of_word, is_path};
use std::collections::{BTreeSet, HashMap};

/// The declarations that one instance is tried against. Few have more than a dozen with their key.
const MAX_TRIED: usize = 256;
const MAX_NESTING: usize = 32;
const DROP: &str = "core::ptr::drop_in_place<";

/// Gives each instance that only one tree has the name and the owner of its declaration, if only the
/// other tree has that. Says how many functions of each tree it renamed.
pub fn pair_instances([old, new]: [&mut Node; 2]) -> [u64; 2] {
    let in_new = rename(new, &declarations(old, new));
    [rename(old, &declarations(new, old)), in_new]
}

fn functions<'a>(node: &'a Node, names: &mut BTreeSet<&'a str>) {
    if node.kind == "function" && node.name.contains("::") && !native::is_cpp(&node.name) {
        names.insert(&node.name);
    }
    node.children.iter().for_each(|child| functions(child, names));
}

/// For the instances in one tree, their declarations in the other.
fn declarations(declaring: &Node, instantiating: &Node) -> HashMap<String, String> {
    let [mut declared, mut instances] = [BTreeSet::new(), BTreeSet::new()];
    functions(declaring, &mut declared);
    functions(instantiating, &mut instances);
    // In a legacy build, `<a::B as c::D>::f` is written for that type, and no instance of the trait's own.
    let is_v0 = !instances.iter().any(|name| has_parameter(name));
    let mut by_key = HashMap::<String, Vec<(String, &str)>>::new();
    for &name in declared.difference(&instances) {
        let plain = comparable(name);
        let key = match of_trait(&plain) {
            Some((own, member)) if !is_path(own) => key(&member),
            _ => key(&plain),
        };
        by_key.entry(key).or_default().push((plain, name));
    }
    let candidates = |name: &str| by_key.get(&key(name)).into_iter().flatten().take(MAX_TRIED);
    let find = |instance: &str| {
        let member = of_trait(instance).filter(|_| is_v0).map(|(_, member)| member);
        let written = candidates(instance).chain(member.iter().flat_map(|name| candidates(name)));
        let written = written.filter(|(name, _)| fits(name, instance, MAX_NESTING));
        let found = written.max_by_key(|(name, _)| name.len()).or_else(|| {
            let member = member.as_ref()?;
            candidates(member).find(|(provided, _)| fits(provided, member, MAX_NESTING))
        });
        found.map(|(_, name)| *name)
    };
    let pairs =
        instances.difference(&declared).filter_map(|name| Some((name, find(&comparable(name))?)));
    pairs.map(|(instance, declaration)| ((*instance).into(), declaration.into())).collect()
}

/// A name without what else differs between builds. Newer compilers have another name for their own destructors.
fn comparable(name: &str) -> String {
    stem("function", name).replace("core::ptr::drop_glue<", DROP)
}

/// What a declaration and its instances have in common.
fn key(name: &str) -> String {
    match (name.strip_prefix(DROP), group(name)) {
        (Some(dropped), _) => erase(dropped).0,
        // A method of a primitive, such as `<[T]>::len`.
        (_, Some((own, rest))) if name.starts_with('<') && cut(own, " as ").1.is_none() => {
            erase(rest).0
        }
        _ => erase(name).0,
    }
}

/// `a::B` and `c::D::f` for `<a::B as c::D>::f`.
fn of_trait(name: &str) -> Option<(&str, String)> {
    let (inside, rest) = group(name).filter(|_| name.starts_with('<'))?;
    let (own, of_trait) = cut(inside, " as ");
    Some((own, [of_trait?, rest].concat()))
}

/// The length of the parameter that a type starts with. Any other capitalized type has a path.
fn parameter(text: &str) -> Option<usize> {
    let end = text.find(|c| !is_of_word(c)).unwrap_or(text.len());
    let is_name = text.starts_with(char::is_uppercase) || &text[..end] == "_";
    (is_name && !text[end..].starts_with("::") && !text[end..].starts_with(" = ")).then_some(end)
}

fn has_parameter(name: &str) -> bool {
    let mut types = name.match_indices(['<', '&']).map(|(at, _)| &name[at + 1..]);
    types.any(|text| parameter(text).is_some() && !text.starts_with('_'))
}

/// Whether `instance` is `declared` with types for its parameters, and with the arguments that it leaves out.
fn fits(mut declared: &str, mut instance: &str, nesting: usize) -> bool {
    let Some(nesting) = nesting.checked_sub(1) else { return false };
    // Whether the text so far ends in a path, which arguments may follow and a parameter may not.
    let mut is_in_path = false;
    loop {
        if let Some(end) = parameter(declared).filter(|_| !is_in_path) {
            let is_end = |&at: &usize| {
                instance[at..].starts_with([',', ';', '>', ')', ']'])
                    && !instance[..at].ends_with('-')
                    || instance[at..].starts_with(" as ")
            };
            let given = outside_brackets(instance).find(is_end).unwrap_or(instance.len());
            (declared, instance) = (&declared[end..], &instance[given..]);
        } else if is_in_path && (declared.starts_with('<') || instance.starts_with('<')) {
            let Some(((wanted, after), (given, rest))) =
                arguments(declared).zip(arguments(instance))
            else {
                return false;
            };
            let each = |(index, wanted): (usize, &&str)| match given.get(index) {
                Some(given) => fits(wanted, given, nesting),
                // An argument that has its default is left out.
                None => parameter(wanted).is_some() || has_parameter(wanted),
            };
            if !wanted.iter().enumerate().all(each) {
                return false;
            }
            (declared, instance) = (after, rest);
        } else {
            let Some(c) = declared.chars().next() else { return instance.is_empty() };
            let Some(rest) = instance.strip_prefix(c) else { return false };
            (declared, instance) = (&declared[c.len_utf8()..], rest);
            is_in_path = is_of_word(c) || matches!(c, ':' | '}');
        }
    }
}

/// The arguments that `text` starts with, if any, and what follows them.
fn arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    match text.starts_with('<') {
        true => group(text).map(|(inside, rest)| (split(inside, ','), rest)),
        false => Some((Vec::new(), text)),
    }
}

/// Renames the functions below a node, and says how many they are.
fn rename(node: &mut Node, names: &HashMap<String, String>) -> u64 {
    if names.is_empty() {
        return 0;
    }
    let (mut count, mut moved) = (0, Vec::new());
    let mut take = |function: &mut Node| {
        let name = names.get(&function.name).filter(|_| function.kind == "function")?;
        count += function.count;
        function.name.clone_from(name);
        native::owner(name)
    };
    let mut below = 0;
    node.children.retain_mut(|child| {
        if child.kind == "crate" {
            return child.retain_leaves(&mut |leaf| match take(leaf) {
                Some(owner) => {
                    moved.push(owner.node(vec![std::mem::take(leaf)]));
                    false
                }
                None => true,
            });
        }
        take(child);
        below += rename(child, names);
        true
    });
    if count > 0 {
        node.children.extend(moved);
        node.children = Node::merge(std::mem::take(&mut node.children));
    }
    count + below
}
