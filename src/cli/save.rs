//! Writes an edited module, and looks after what points into it.

use super::module::{ModuleFile, read_text};
use super::overwrite::keep_apart;
use super::{Usage, message, output};
use crate::wasm::{self, Binary, Edit};
use anyhow::{Context, Result};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Save {
    /// Write to this file, which may be the input, instead of standard output
    #[arg(short, long, value_name = "FILE", alias = "out-wasm-file")]
    output: Option<PathBuf>,

    /// Shift this source map along with the code
    #[arg(long, value_name = "FILE")]
    source_map: Option<PathBuf>,

    /// Where the shifted source map goes [default: the output's name with .map added]
    #[arg(long, value_name = "FILE", requires = "source_map")]
    source_map_output: Option<PathBuf>,
}

impl Save {
    pub fn path(&self) -> Option<&Path> {
        output::file_path(self.output.as_deref())
    }

    /// For messages.
    pub fn name(&self) -> String {
        self.path().map_or("standard output".into(), |path| path.display().to_string())
    }

    pub fn write(&self, input: &ModuleFile, binary: &Binary, edit: &Edit) -> Result<()> {
        self.write_after(None, input, binary, edit)
    }

    /// The same for an input that an `earlier` edit has made from the user's file.
    pub fn write_after(
        &self,
        earlier: Option<&Edit>,
        input: &ModuleFile,
        binary: &Binary,
        edit: &Edit,
    ) -> Result<()> {
        // The map is worked out first, so that a bad one leaves every file as it was.
        let map = self.shifted_map(input, &Vec::from_iter(earlier.into_iter().chain([edit])))?;
        self.write_module(input, edit)?;
        if let Some(compression) = &input.compression {
            let name = self.name();
            message::note(format_args!(
                "the input was compressed with {compression}; {name} is a plain module"
            ));
        }
        let effects = wasm::side_effects(binary, edit);
        if let Some((path, text)) = map {
            output::replace(&path, |file| {
                file.write_all(text.as_bytes())?;
                if replaces(self.source_map.as_deref(), &path) { file.sync_all() } else { Ok(()) }
            })?;
            let is_named = |url: &&str| url.rsplit('/').next().is_some_and(|n| path.ends_with(n));
            if let Some(url) = effects.source_map.filter(|url| !is_named(url)) {
                let path = path.display();
                message::note(format_args!("the module looks for {path} under the name {url}"));
            }
        } else {
            let beside = input.path().map(|path| path.with_added_extension("map"));
            let beside = beside.filter(|map| map.exists()).map(|map| map.display().to_string());
            let source_map = effects.source_map.or(beside.as_deref());
            if let Some(stale) = (wasm::SideEffects { source_map, ..effects }).stale_source_map() {
                message::warning(format_args!("{stale}; shift it with --source-map"));
            }
        }
        effects.stale_signature().inspect(|stale| message::warning(stale));
        self.warn_of_compressed_names(edit);
        Ok(())
    }

    fn shifted_map(
        &self,
        input: &ModuleFile,
        edits: &[&Edit],
    ) -> Result<Option<(PathBuf, String)>> {
        let Some(source) = &self.source_map else { return Ok(None) };
        let beside_output = || self.path().map(|path| path.with_added_extension("map"));
        let Some(path) = self.source_map_output.clone().or_else(beside_output) else {
            return Err(Usage("--source-map needs -o or --source-map-output".into()).into());
        };
        for module in [input.path(), self.path()] {
            keep_apart(&[module, Some(&path)])?;
        }
        let text = wasm::shift_source_map(&read_text(source)?, edits);
        Ok(Some((path, text.with_context(|| source.display().to_string())?)))
    }

    fn write_module(&self, input: &ModuleFile, edit: &Edit) -> Result<()> {
        let Some(path) = self.path() else {
            return Ok(input.write_edited(edit, output::binary_stdout()?)?);
        };
        let is_only_copy = replaces(input.path(), path);
        output::replace(path, |file| {
            if file.is_terminal() {
                return Err(io::Error::other("it is a terminal, and the result is binary"));
            }
            input.write_edited(edit, &*file)?;
            if is_only_copy { file.sync_all() } else { Ok(()) }
        })
    }

    /// A server goes by the name when it says how a file is compressed.
    fn warn_of_compressed_names(&self, edit: &Edit) {
        let Some(path) = self.path() else { return };
        for extension in ["gz", "br", "zst"] {
            if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
                let name = path.display();
                message::warning(format_args!("{name} is not compressed, despite its name"));
            }
            let copy = path.with_added_extension(extension);
            if !edit.is_empty() && copy.exists() {
                let name = copy.display();
                message::warning(format_args!("{name} is now out of date; compress again"));
            }
        }
    }
}

/// Whether writing to `output` may replace `input`. Standard input can be any file.
fn replaces(input: Option<&Path>, output: &Path) -> bool {
    output.is_file() && input.is_none_or(|input| output::same_file(input, output))
}
