//! `hints inject --names-from`: function names from whatever a decoder knows of the module.

use super::analyzer::tell_problems;
use super::open::OpenOpts;
use super::save::Rewriting;
use super::{Usage, message};
use crate::analysis::Request;
use crate::model::{Item, Value, Want};
use crate::optimize::names::AddNames;
use crate::report::counted;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct NamesFrom {
    /// First write C# names into a Unity module, from its .data file, its metadata or its Build folder
    #[arg(long, value_name = "DATA", group = "source")]
    names_from: Option<PathBuf>,

    /// Let those names replace the ones that the module has
    #[arg(long, requires = "names_from")]
    replace_names: bool,
}

impl NamesFrom {
    /// This pass comes first, so that selectors see the names.
    pub fn add(&self, open: &OpenOpts, rewriting: &mut Rewriting) -> Result<()> {
        let (Some(data), input) = (&self.names_from, rewriting.input) else { return Ok(()) };
        let path =
            input.path().ok_or_else(|| Usage("--names-from needs the module as a file".into()))?;
        let request = Request { with: vec![path.into()], ..Request::new(Want::Items) }
            .option("names", "true");
        let analysis = open.analyzer(None)?.analyze(data, &request);
        ensure!(tell_problems(&analysis.report), "nothing was written");
        // A Build folder also lists the module's own functions.
        let methods = analysis.items.unpack().filter(|item| item.kind != "function");
        let names: BTreeMap<u32, String> =
            methods.filter_map(|item| Some((function(&item)?, item.name))).collect();
        ensure!(!names.is_empty(), "{} names no function of {}", data.display(), input.name());

        let count = rewriting.run(AddNames { names: &names, replace: self.replace_names })?;
        message::status(format_args!("named {}", counted(count as u64, "function")));
        if count < names.len() && !self.replace_names {
            let kept = counted((names.len() - count) as u64, "function");
            message::note(format_args!(
                "left the old name of {kept}; --replace-names replaces them"
            ));
        }
        Ok(())
    }
}

fn function(item: &Item) -> Option<u32> {
    match *item.attributes.get("function")? {
        Value::Number(index) => index.try_into().ok(),
        _ => None,
    }
}
