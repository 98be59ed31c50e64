//! Unity IL2CPP builds.
//!
//! IL2CPP turns C# into C++. [`metadata`] has the names and who owns what; the [`binary`] has the code, and the
//! tables that give types their meaning. A [`Program`] is the two together, and a [`CodeMap`] leads from its
//! methods to their functions. The other modules describe those.

mod attribute;
mod binary;
mod check;
mod code_map;
mod constant;
mod declaration;
mod facts;
mod items;
mod limits;
mod metadata;
mod modifiers;
mod pair;
mod pointers;
mod program;
mod signature;
mod size;
mod slots;
mod spell;
mod splits;
#[cfg(test)]
mod tests;
mod types;
mod web_data;

use crate::format::{About, Claim, Confidence, Format, Options, Rendering, Role, Want};
use crate::input::Input;
use crate::listing::Selection;
use crate::model::{Model, Result};
use code_map::CodeMap;
use metadata::Metadata;
use program::Program;

pub const FORMATS: &[&dyn Format] = &[&Il2Cpp, &web_data::WebData];

const FILE_NAME: &str = "global-metadata.dat";

struct Il2Cpp;

impl Format for Il2Cpp {
    fn about(&self) -> About {
        About {
            name: "il2cpp",
            description: "Unity IL2CPP metadata, with its Wasm, ELF, Mach-O or PE binary",
            role: Role::Decoder,
            patterns: &[FILE_NAME],
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        match input.starts_with(&metadata::MAGIC) {
            true => Confidence::Certain,
            // An encrypted file has no magic number. Claiming it by its name lets the error tell
            // the user of that possibility.
            false if input.name().eq_ignore_ascii_case(FILE_NAME) => Confidence::Possible,
            false => Confidence::No,
        }
        .into()
    }

    /// With the option `names`, the items are one for each function of a method.
    fn decode(&self, input: &dyn Input, want: Want, options: &Options) -> Result<Model> {
        let metadata = Metadata::read(input.read_all()?)?;
        let mut model = Model::default();
        let program = Program::new(&metadata, pair::find(input, options, &metadata, &mut model));
        let map = CodeMap::new(&program);
        if let Some(unity) =
            options.get("entry").and_then(|path| web_data::unity_version(input, path))
        {
            model.fact("unity", unity);
        }
        facts::describe(&program, &map, &mut model);
        match want {
            Want::Facts => {}
            Want::Check => check::program(&program, &mut model),
            Want::Structure => size::structure(&program, &map, &mut model),
            Want::Owners => {
                size::owners(&program, &map, options.get("generics").is_some(), &mut model)
            }
            Want::Items if options.get("names").is_some() => {
                items::function_names(&program, &map, &mut model)
            }
            Want::Items => items::all(&program, &map, options, &mut model),
        }
        Ok(model)
    }

    fn render(
        &self,
        input: &dyn Input,
        view: &str,
        options: &Options,
    ) -> Result<Option<Rendering>> {
        if view != "disasm" {
            return Ok(None);
        }
        let metadata = Metadata::read(input.read_all()?)?;
        let mut model = Model::default();
        let program = Program::new(&metadata, pair::find(input, options, &metadata, &mut model));
        let text = declaration::render(&program, &CodeMap::new(&program), &Selection::new(options));
        Ok(Some(Rendering { text, problems: model.problems }))
    }
}
