//! JVM class files, from Java 1.1 to 27 (The Java Virtual Machine Specification, chapters 4 and 6).

mod attribute;
mod check;
mod class;
mod code;
mod debug_info;
mod describe;
mod disasm;
mod layout;
mod names;
mod opcode;
mod operands;
mod pool;
mod references;
mod segments;
mod stack;
mod stack_map;
mod tally;
#[cfg(test)]
mod tests;
mod version;

use crate::format::{About, Claim, Confidence, Format, Options, Rendering, Role, Want};
use crate::input::Input;
use crate::java::references::KEYWORDS;
use crate::model::{Model, Result};
use crate::words::Words;
use class::Class;
use tally::Tally;
use version::Newer;

pub struct ClassFile;

impl Format for ClassFile {
    fn about(&self) -> About {
        About {
            name: "jvm",
            description: "JVM class files",
            role: Role::Decoder,
            patterns: &["*.class"],
        }
    }

    fn traits(&self) -> &'static [&'static str] {
        &["java-names", "strict-patterns", "references"]
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        match input.read(0, 8).strip_prefix(&class::MAGIC) {
            // A fat Mach-O file has the same magic, and then a small count where a class has its version.
            None | Some([0, 0, 0, 0..version::OLDEST]) => Confidence::No.into(),
            Some(_) => Confidence::Certain.called("class"),
        }
    }

    /// With the option `segments`, the facts also hold the size and count of each row of R8's `cf_segments`.
    fn decode(&self, input: &dyn Input, want: Want, options: &Options) -> Result<Model> {
        let bytes = input.read_all()?;
        let newer = Newer::of(&bytes);
        let class = Class::read(&bytes).map_err(|error| newer.explain(error))?;
        let tally = Tally::of(&class).map_err(|error| newer.explain(error))?;
        let mut model = Model::default();
        model.problems.extend(newer.problem(want == Want::Check));
        describe::facts(&class, &tally, options, &mut model);
        if options.get("segments").is_some() {
            segments::facts(&class, &tally, &mut model);
        }
        match want {
            Want::Facts => {}
            Want::Check if class.major > version::NEWEST => {}
            // The compiler keeps the API of earlier releases as classes without code, which no JVM loads.
            Want::Check if input.name().ends_with(".sig") => {}
            Want::Check => check::class(&class, &mut model),
            Want::Structure => describe::structure(&class, &tally, &mut model),
            Want::Owners => describe::owners(&class, options, &mut model),
            Want::Items => describe::items(&class, options, &mut model),
        }
        if Words::of(options, &bytes[..class.header_offset as usize], KEYWORDS).is_some() {
            references::add(&class, options, &mut model).map_err(|error| newer.explain(error))?;
        }
        Ok(model)
    }

    fn render(
        &self,
        input: &dyn Input,
        view: &str,
        options: &Options,
    ) -> Result<Option<Rendering>> {
        let view = match view {
            "disasm" => disasm::View::Listing,
            "graph" => disasm::View::Graph,
            _ => return Ok(None),
        };
        let bytes = input.read_all()?;
        let newer = Newer::of(&bytes);
        let rendering = Class::read(&bytes).and_then(|class| disasm::render(&class, view, options));
        let mut rendering = rendering.map_err(|error| newer.explain(error))?;
        rendering.problems.extend(newer.problem(false).filter(|_| !rendering.text.is_empty()));
        Ok(Some(rendering))
    }
}
