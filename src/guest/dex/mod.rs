//! Android's dex files, from version 035 to 041 (the "Dalvik executable format" of Android's manual).

mod bytecode;
mod candidates;
mod check;
mod class;
mod code;
mod container;
mod describe;
mod header;
mod item;
mod kind;
mod layout;
mod marker;
mod names;
mod owners;
mod references;
#[cfg(test)]
mod tests;
mod trees;
mod value;
mod visitor;

use crate::format::{About, Claim, Confidence, Format, Options, Role, Want};
use crate::input::Input;
use crate::java::references::KEYWORDS;
use crate::model::{Model, Result};
use crate::words::Words;
use container::Container;
use layout::Layout;
use marker::Marker;
use owners::Sizes;

const MAX_ROOM: u64 = 16 << 20;

pub struct Dex;

impl Format for Dex {
    fn about(&self) -> About {
        About {
            name: "dex",
            description: "Android's dex files",
            role: Role::Decoder,
            patterns: &["*.dex"],
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["java-names", "references"]
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        header::version(&input.read(0, 8)).map_or(Confidence::No, |_| Confidence::Certain).into()
    }

    fn decode(&self, input: &dyn Input, want: Want, options: &Options) -> Result<Model> {
        // The tables that are made of the file take about as much again.
        make_room(input.size().min(MAX_ROOM) * 5 / 2);
        let bytes = input.read_all()?;
        let container = Container::read(&bytes)?;
        let layout = Layout::of(&container)?;
        let classes = class::all(&container)?;
        let mut model = Model::default();
        let marker = Marker::of(&container)?;
        describe::facts(&container, &classes, marker.as_ref(), &mut model);
        let sizes = || Sizes::of(&layout, &classes);
        match want {
            Want::Facts => {}
            Want::Check => check::all(&layout, &classes, &mut model),
            Want::Structure => trees::structure(&layout, options, &mut model),
            Want::Owners => {
                if marker.is_some() && marker::are_obfuscated(&container, &classes)? {
                    model.fact(
                        "hints:obfuscated",
                        "its mapping.txt, given as symbols, restores them",
                    );
                }
                trees::owners(&layout, &classes, &sizes()?, options, &mut model)?;
            }
            Want::Items => describe::items(&container, &classes, &sizes()?, options, &mut model)?,
        }
        if let Some(words) = Words::of(options, &bytes, KEYWORDS) {
            let classes = candidates::classes(&container, &classes, &words);
            references::add(&container, &classes, options, &mut model)?;
        }
        Ok(model)
    }
}

/// Grows the memory in one step, so that the host can back it with huge pages. Growing by little
/// steps costs a page fault for every 4 kB.
fn make_room(bytes: u64) {
    std::hint::black_box(Vec::<u8>::with_capacity(bytes as usize));
}
