//! Runs passes over a module, writes the result, and looks after what points into it.

mod source_map;
mod url;

use super::open::OpenOpts;
use super::{Usage, message, no_effect};
use crate::analysis::Opened;
use crate::disk::{self, Destination, Writer};
use crate::optimize::attachments::Detach;
use crate::optimize::{Pass, Pipeline};
use crate::wasm::{self, Attachment, Binary, Edit};
use anyhow::{Result, bail};
use source_map::{Plan, SourceMap};
use std::path::{Path, PathBuf};
use url::Url;

/// A pipeline over a file, whose errors name the file.
pub struct Rewriting<'a> {
    pub input: &'a Opened,
    pub binary: Binary<'a>,
    pipeline: Pipeline<'a>,
    /// By how many bytes the last pass made the module grow.
    pub last_growth: i64,
}

impl<'a> Rewriting<'a> {
    pub fn new(input: &'a Opened) -> Result<Self> {
        let (binary, pipeline) = (input.parse()?, Pipeline::new(input.bytes()));
        Ok(Rewriting { input, binary, pipeline, last_growth: 0 })
    }

    pub fn run<P: Pass>(&mut self, pass: P) -> Result<P::Summary> {
        let before = self.pipeline.edit().growth();
        let summary = self.input.bounded(|| self.pipeline.run(pass))?.map_err(|refusal| {
            anyhow::Error::from(refusal.problem)
                .context(refusal.file.unwrap_or_else(|| self.input.name()))
        })?;
        self.last_growth = self.pipeline.edit().growth() - before;
        Ok(summary)
    }

    fn edit(&self) -> &Edit {
        self.pipeline.edit()
    }

    fn breaks(&self, attachment: Attachment) -> bool {
        attachment.is_broken_by(&self.binary, self.edit())
    }

    fn source_map_url(&self) -> Option<Url<'a>> {
        wasm::source_map_url(&self.binary).map(Url)
    }
}

#[derive(clap::Args)]
pub struct Save {
    /// Write to this file, which may be the input, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    source_map: SourceMap,

    /// Leave out a signature or debug data that no longer holds, even if the output replaces the input
    #[arg(long)]
    drop_stale: bool,
}

impl Save {
    pub fn path(&self) -> Option<&Path> {
        disk::file_path(self.output.as_deref())
    }

    /// For messages.
    pub fn name(&self) -> String {
        self.path().map_or("standard output".into(), |path| path.display().to_string())
    }

    /// Commits the module, its source map and their compressed copies, with the other outputs of `writer`.
    pub fn write<'a>(
        &self,
        mut writer: Writer<'a>,
        open: &OpenOpts,
        rewriting: &'a mut Rewriting,
    ) -> Result<()> {
        let input = rewriting.input;
        let output = Destination::new(self.path()).binary().editing(input.origin());
        let output = output.compressed_like(input.compression.as_deref());
        if !output.is_edit() {
            no_effect::warn(&["drop-stale"], "the output does not replace the input");
        }
        let mut warnings = Vec::new();
        for (attachment, flaw) in [
            (Attachment::Signature, "its signature no longer holds"),
            (Attachment::Dwarf, "its DWARF or build id no longer matches the code"),
        ] {
            if attachment.is_in(&rewriting.binary) && rewriting.breaks(attachment) {
                warnings.push(self.detach(rewriting, &output, attachment, flaw)?);
            }
        }
        let plan = self.source_map.plan(open, rewriting, &output)?;
        if let Plan::Lost(reason) = plan {
            let flaw = format!(
                "its link to a source map no longer holds, since the code has moved and the map \
                 {reason} (--source-map gives it)"
            );
            warnings.push(self.detach(rewriting, &output, Attachment::SourceMap, &flaw)?);
        }
        plan.carry_out(rewriting, &output, &mut writer)?;
        if let Some(compression) =
            input.compression.as_ref().filter(|_| output.encoding().is_none())
        {
            let name = self.name();
            writer.note(format!(
                "the input was compressed with {compression}; {name} is a plain module"
            ));
        }
        let edit = rewriting.edit();
        let size = (input.bytes().len() as u64).saturating_add_signed(edit.growth());
        writer.add_served(output.sized(size), |out| input.write_pieces(edit.pieces(), out))?;
        writer.commit_with_notes()?.iter().for_each(message::note);
        warnings.iter().for_each(message::warning);
        Ok(())
    }

    /// Leaves out what cannot follow the edit, unless the only copy of it would be lost. Gives the warning.
    fn detach(
        &self,
        rewriting: &mut Rewriting,
        output: &Destination,
        attachment: Attachment,
        flaw: &str,
    ) -> Result<String> {
        let name = self.name();
        if output.is_edit() && !self.drop_stale {
            bail!(Usage(format!(
                "{name}: after this edit {flaw}; name another output, or lose it with --drop-stale"
            )));
        }
        rewriting.run(Detach(attachment))?;
        Ok(format!("{name}: {flaw}, so that is left out"))
    }
}
