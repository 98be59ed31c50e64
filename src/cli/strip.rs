//! `hints strip`.

use super::message;
use super::open::OpenOpts;
use super::save::{Rewriting, Save};
use crate::disk::Writer;
use crate::optimize::hints::Strip;
use crate::report::{counted, size};
use crate::wasm::Kind;
use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;
use std::process::ExitCode;

/// Remove the hint sections from a Wasm module
///
/// The code and other custom sections stay as they are. A source map and compressed copies follow.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints strip hinted.wasm -o plain.wasm
  hints strip app.wasm --only compilationHints,compilation_priority -o app.wasm")]
pub struct Opts {
    /// The module or component, or - for standard input
    module: PathBuf,

    /// Remove only these sections, as when the compiler's own branch hints should stay
    #[arg(long, value_name = "SECTION", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = kind_parser())]
    only: Vec<Kind>,

    #[command(flatten)]
    save: Save,

    #[command(flatten)]
    open: OpenOpts,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    let value = |kind: Kind| PossibleValue::new(kind.short_name()).alias(kind.name());
    PossibleValuesParser::new(Kind::ALL.map(value))
        .try_map(|name| Kind::named(&name).ok_or("no such section"))
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.open.open(&self.module)?;
        let kinds = if self.only.is_empty() { &Kind::ALL[..] } else { &self.only };
        let mut rewriting = Rewriting::new(&input)?;
        let removed = rewriting.run(Strip(kinds))?;
        let bytes = rewriting.last_growth.unsigned_abs();
        self.save.write(Writer::new(), &self.open, &mut rewriting)?;
        message::status(format_args!(
            "{}: removed {} ({})",
            self.save.name(),
            counted(removed as u64, "hint section"),
            size(bytes)
        ));
        Ok(ExitCode::SUCCESS)
    }
}
