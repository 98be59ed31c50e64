//! The passes that keep a module from carrying debug data or a signature that no longer holds.

use super::pipeline::{Change, Pass, Refusal};
use crate::wasm::encode::{custom_section, encoded};
use crate::wasm::{Attachment, Binary, Module, SOURCE_MAP_URL, Splice};

/// What takes the sections of these kinds out of a module.
pub fn removals(module: &Module, kinds: &[Attachment]) -> impl Iterator<Item = Splice> {
    let sections = module.sections.iter();
    let doomed = sections.filter(|it| Attachment::of(it).is_some_and(|it| kinds.contains(&it)));
    doomed.map(|section| Splice::removal(section.range.clone()))
}

/// Removes every section of this kind.
pub struct Detach(pub Attachment);

impl Pass for Detach {
    type Summary = ();

    fn run(self, binary: &Binary) -> Result<(Change, ()), Refusal> {
        let kinds = [self.0];
        let splices = binary.modules.iter().flat_map(|module| removals(module, &kinds));
        Ok((Change::of_sections(splices.collect()), ()))
    }
}

/// Gives the first module this URL for its source map: in place of the old one, or else last.
pub struct LinkSourceMap<'a>(pub &'a str);

impl Pass for LinkSourceMap<'_> {
    type Summary = ();

    fn run(self, binary: &Binary) -> Result<(Change, ()), Refusal> {
        let link = |module: &Module| {
            let (old, end) = (module.custom(SOURCE_MAP_URL), module.range.end);
            let range = old.map_or(end..end, |old| old.range.clone());
            custom_section(range, SOURCE_MAP_URL, &encoded(self.0))
        };
        Ok((Change::of_sections(Vec::from_iter(binary.modules.first().map(link))), ()))
    }
}
