//! `hints inject --warmup`.

use super::message;
use crate::disk::{self, Destination, Refused, Writer};
use crate::optimize::warmup::{self, Guarded};
use crate::report::{counted, size};
use crate::text;
use anyhow::{Result, ensure};
use std::path::PathBuf;

/// The mark on the first line of the loader and of its types. They are committed with a project, and so need a mark of their own.
const MARK: &str = "Written by `hints inject --warmup`";

/// Where the loader goes, and where TypeScript looks for its types.
#[derive(Clone)]
pub struct Loader {
    script: PathBuf,
    types: PathBuf,
}

impl Loader {
    pub fn parse(path: &str) -> Result<Self, &'static str> {
        let script = PathBuf::from(path);
        let types = match script.extension().and_then(|extension| extension.to_str()) {
            Some("mjs") => script.with_extension("d.mts"),
            Some("js") => script.with_extension("d.ts"),
            _ => return Err("the loader is an ES module, so its name must end in .mjs or .js"),
        };
        Ok(Loader { script, types })
    }

    pub fn add_to(&self, writer: &mut Writer) -> Result<()> {
        for (path, text) in [(&self.script, warmup::LOADER), (&self.types, warmup::LOADER_TYPES)] {
            let old = disk::head(path);
            let flaw = "is not a script that hints wrote, and would be lost; name a new file";
            ensure!(
                old.is_empty() || text::decode_lossy(&old).0.contains(MARK),
                Refused(format!("{} {flaw}", path.display()))
            );
            writer.add_served(Destination::at(path), |out| out.write_all(text.as_bytes()))?;
        }
        Ok(())
    }

    pub fn report(&self, guarded: &Guarded, growth: i64) {
        message::note(format_args!(
            "--warmup changed the code: it put a guard in {} and added an export ({})",
            counted(guarded.warmed, "function"),
            size(growth.unsigned_abs())
        ));
        let script = self.script.display();
        message::note(format_args!(
            "call warmUp(module) from {script} once the module is compiled; that needs no flag"
        ));
        if guarded.optimized > 0 {
            let count = counted(guarded.optimized, "function");
            message::note(format_args!("it also has {count} optimized, once all are compiled"));
        }
        if guarded.left_out > 0 {
            let count = counted(guarded.left_out, "function");
            message::note(format_args!(
                "cannot warm {count}: too large, or no argument can be made up"
            ));
        }
        guarded.warnings().iter().for_each(message::warning);
    }
}
