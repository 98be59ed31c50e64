//! Groups the instances of each generic function.

use super::owners::native;
use crate::model::Node;
use crate::names::brackets::split;
use std::collections::BTreeMap;

/// Puts the functions that are instances under a node for their generic. The others stay as they are.
pub fn regroup(functions: Vec<Node>) -> Vec<Node> {
    let mut groups = BTreeMap::<_, Vec<Node>>::new();
    for function in functions {
        groups.entry(erase(&function.name)).or_default().push(function);
    }
    let mut nodes = Vec::new();
    for ((name, has_arguments), instances) in groups {
        // Rust's older symbols leave out the type arguments, so its instances only share a name.
        let repeats =
            instances.len() > 1 && name.contains("::") && !native::is_cpp(&instances[0].name);
        match has_arguments || repeats {
            true => nodes.push(Node {
                count: instances.len() as u64,
                ..Node::branch("generic", name, instances)
            }),
            false => nodes.extend(instances),
        }
    }
    nodes
}

/// The name without its type arguments, and whether it had any.
pub fn erase(name: &str) -> (String, bool) {
    // The return type and the parameters of a C++ function differ between its instances.
    let name = match native::is_cpp(name) {
        true => {
            let mut parts = native::parts(name);
            let last = parts.pop().unwrap_or_default();
            parts.push(split(last, '(')[0]);
            parts.join("::")
        }
        false => name.into(),
    };
    // Zig numbers its instances, and Go's name section has lost the brackets.
    if let Some((generic, _)) = name.split_once("__anon_") {
        return (generic.into(), true);
    }
    if let Some((generic, rest)) = name.split_once("_go.shape.") {
        let method = rest
            .rsplit_once("_.")
            .map(|(_, method)| method)
            .filter(|method| !method.ends_with('_'));
        return (method.map_or(generic.into(), |method| format!("{generic}_.{method}")), true);
    }
    let (mut erased, mut depth) = (String::new(), 0_usize);
    for (at, c) in name.char_indices() {
        let before = &name[..at];
        let follows_name = || {
            let is_turbofish = before.ends_with("::") && !name[at..].starts_with("<impl ");
            is_turbofish
                || before.ends_with(|c: char| c.is_alphanumeric() || c == '_')
                    && !before.ends_with("operator")
        };
        match c {
            '<' | '[' | '(' if depth > 0 => depth += 1,
            '>' | ']' | ')' if depth > 0 && !before.ends_with('-') => depth -= 1,
            _ if depth > 0 => {}
            // `func[12]` is a function without a name, and `f[abi:v1]` has a tag.
            '[' if before == "func" || name[at..].starts_with("[abi:") => erased.push(c),
            '<' | '[' | '(' if follows_name() => {
                erased.truncate(erased.trim_end_matches("::").len());
                depth = 1;
            }
            _ => erased.push(c),
        }
    }
    let has_arguments = erased.len() < name.len();
    (erased, has_arguments)
}

#[cfg(test)]
mod tests {
    use super::erase;

    #[test]
    fn instances_of_one_generic_get_one_name() {
        for (name, generic) in [
            ("core::ptr::drop_in_place::<alloc::vec::Vec<u8>>", "core::ptr::drop_in_place"),
            (
                "<app::Tree<fn() -> u8> as core::fmt::Debug>::fmt",
                "<app::Tree as core::fmt::Debug>::fmt",
            ),
            ("void std::vector<int>::push<int&>(int&)", "std::vector::push"),
            ("shop.(*Box[go.shape.int]).Get", "shop.(*Box).Get"),
            ("shop.__Box_go.shape.int__.Get", "shop.__Box_.Get"),
            ("shop.twice__anon_966", "shop.twice"),
            ("array_list.Aligned(u32,null).append", "array_list.Aligned.append"),
            ("~lib/array/Array<~lib/string/String>#push", "~lib/array/Array#push"),
        ] {
            assert_eq!(erase(name), (generic.into(), true), "{name}");
        }
        for name in [
            "func[3]",
            "Cart.<init>",
            "f(std::vector<int>)",
            "a::operator<(a&)",
            "<a::B as c::D>::e",
        ] {
            assert!(!erase(name).1, "{name}");
        }
    }
}
