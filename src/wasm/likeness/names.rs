//! The names by which a function can be known in another build.

use crate::wasm::Module;
use std::borrow::Cow;
use std::collections::HashSet;

/// Minifiers count through the alphabet, and get this far only with thousands of exports.
const MAX_MINIFIED: usize = 2;
/// Fewer short names than this were written by a person.
const MIN_MINIFIED_COUNT: usize = 5;

/// The name of each declared function, which is one of the `wanted` if it has such a one. There are none where a tool has
/// only counted through the functions. The exports of a stripped module may differ from the names that it had, so they count
/// only if they are wanted.
pub fn telling<'a>(module: &Module<'a>, wanted: &HashSet<&str>) -> Vec<Option<Cow<'a, str>>> {
    let (names, first) = (module.names(), module.functions.start);
    let count = |test: &dyn Fn(u32, &str) -> bool| {
        names.all().iter().filter(|(function, name)| test(*function, name)).count()
    };
    let is_most = |count: usize| count * 2 > names.all().len();
    let is_short = |_, name: &str| name.len() <= MAX_MINIFIED;
    let is_index = |function: u32, name: &str| {
        let number = name.trim_matches(|c: char| !c.is_ascii_digit()).parse();
        number == Ok(function) || number == Ok(function - first)
    };
    let exports = module.export_names().map_or(0, |exports| exports.len());
    let is_stripped = module.custom("name").is_none() && names.all().len() <= exports;
    let short = count(&is_short);
    let is_minified = is_stripped && short >= MIN_MINIFIED_COUNT && is_most(short);
    let is_numbered = is_most(count(&is_index));
    let tells = |function: u32, name: &str| {
        !(is_minified && is_short(function, name) || is_numbered && is_index(function, name))
    };
    let name = |function: u32| {
        let own = names.get(function).filter(|name| tells(function, name))?;
        match wanted.contains(&*own) {
            true => Some(own),
            false => names
                .others(function)
                .find(|it| wanted.contains(&**it) && !is_short(function, it))
                .or(Some(own).filter(|_| !is_stripped)),
        }
    };
    module.functions.clone().map(name).collect()
}

/// Tells the number by which a tool sets a function apart from its namesakes, which is another in each build.
pub struct Stems<'a>(HashSet<&'a str>);

impl<'a> Stems<'a> {
    pub fn among(names: impl Iterator<Item = &'a str>) -> Self {
        Stems(names.collect())
    }

    /// The name without such a number. A person may write `step_2` too, but then seldom beside a `step`.
    pub fn of<'n>(&self, name: &'n str) -> &'n str {
        let text = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_of_tool =
            |stem: &&str| text.ends_with('.') || name.starts_with("__w") || self.0.contains(stem);
        let stem = text.strip_suffix(['.', '_']).filter(|_| text.len() < name.len());
        stem.filter(is_of_tool).unwrap_or(name)
    }
}
