//! Finds the source map of a module, and writes one for the new module.

use super::Rewriting;
use super::url::Url;
use crate::analysis::Opened;
use crate::cli::Usage;
use crate::cli::open::OpenOpts;
use crate::disk::{self, Destination, Writer};
use crate::optimize::attachments::{Detach, LinkSourceMap};
use crate::text;
use crate::wasm::{self, Attachment};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[group(skip)]
pub struct SourceMap {
    /// The source map to shift along with the code [default: the one that the module names, or MODULE.map]
    #[arg(long, value_name = "FILE")]
    source_map: Option<PathBuf>,

    /// Where the shifted source map goes [default: the output's name with .map added]
    #[arg(long, value_name = "FILE", requires = "source_map")]
    source_map_output: Option<PathBuf>,
}

/// What becomes of the source map.
pub enum Plan {
    /// There is none, or it still holds.
    Nothing,
    /// The module names one that cannot be shifted, for this reason.
    Lost(&'static str),
    /// The module holds this one.
    Inside(Vec<u8>),
    File {
        old: Box<Opened>,
        new: PathBuf,
    },
}

impl SourceMap {
    pub fn plan(&self, open: &OpenOpts, module: &Rewriting, output: &Destination) -> Result<Plan> {
        if let Some(old) = &self.source_map {
            let beside = || output.path().map(default_name);
            let Some(new) = self.source_map_output.clone().or_else(beside) else {
                bail!(Usage("--source-map needs -o or --source-map-output".into()));
            };
            return Ok(Plan::File { old: open.open(old)?.into(), new });
        }
        let (moves, url) = (module.breaks(Attachment::SourceMap), module.source_map_url());
        let beside = output.file().map(default_name);
        let has_earlier = beside.as_deref().is_some_and(|path| {
            text::decode_head(&disk::head(path)).is_some_and(|head| is_json(&head))
        });
        if !moves && (!has_earlier || output.is_edit()) {
            return Ok(Plan::Nothing);
        }
        let inside = url.and_then(Url::content).filter(|_| !module.binary.is_component());
        let found = inside.is_none().then(|| find(open, module)).flatten();
        match (found, beside) {
            (Some(old), Some(_)) if output.is_edit() && !is_of_another(&old, module.input) => {
                Ok(Plan::File { new: old.origin().into(), old: old.into() })
            }
            (Some(old), Some(new)) if disk::same_file(old.origin(), &new) => {
                let (new, input) = (new.display(), module.input.name());
                bail!(Usage(format!(
                    "{new} is the source map of {input}, and would not fit the output; \
                     name another output, or replace it by giving it with --source-map"
                )))
            }
            (Some(_), Some(new)) if new.is_symlink() || new.exists() && !has_earlier => {
                bail!(Usage(format!(
                    "{} would be lost to the source map; give --source-map and --source-map-output",
                    new.display()
                )))
            }
            (Some(old), Some(new)) => Ok(Plan::File { old: old.into(), new }),
            (None, Some(earlier)) if has_earlier => bail!(Usage(format!(
                "{} would not fit the output; remove it, or give the input's map with --source-map",
                earlier.display()
            ))),
            (_, _) if url.is_none() => Ok(Plan::Nothing),
            (Some(_), None) => Ok(Plan::Lost("has no place beside the output")),
            (None, _) => Ok(inside.map_or(Plan::Lost("was not found"), Plan::Inside)),
        }
    }
}

impl Plan {
    /// Has the module name its new map, and adds that to the outputs. No pass may follow.
    pub fn carry_out(
        self,
        module: &mut Rewriting,
        output: &Destination,
        writer: &mut Writer,
    ) -> Result<()> {
        match self {
            Plan::Nothing | Plan::Lost(_) => Ok(()),
            Plan::Inside(map) => {
                // At the end of the module, its length moves no code.
                module.run(Detach(Attachment::SourceMap))?;
                let map = shifted(&map, module)
                    .with_context(|| format!("{}: its source map", module.input.name()))?;
                module.run(LinkSourceMap(&Url::holding(&map)))
            }
            Plan::File { old, new } => {
                let destination = Destination::at(&new).editing(old.origin());
                let destination = destination.compressed_like(old.compression.as_deref());
                let url = module.source_map_url().filter(|_| !module.binary.is_component());
                let file = destination.file().map(|new| as_seen_from(output, new));
                if let Some(url) = url.zip(file).and_then(|(url, file)| url.moved_to(&file)) {
                    module.run(LinkSourceMap(&url))?;
                }
                let map = shifted(old.bytes(), module).with_context(|| old.name())?;
                writer.note(format!("shifted the source map into {}", destination.name()));
                writer.add_served(destination, move |out| out.write_all(map.as_bytes()))
            }
        }
    }
}

/// A module chooses its map, so the work on that counts against the module's limits.
fn shifted(map: &[u8], module: &Rewriting) -> Result<String> {
    Ok(module.input.bounded(|| wasm::shift_source_map(&text::decode(map)?, module.edit()))??)
}

fn default_name(module: &Path) -> PathBuf {
    module.with_added_extension("map")
}

/// The path of a map from the module's folder if it is in there, and otherwise its name.
fn as_seen_from(module: &Destination, map: &Path) -> PathBuf {
    let inside = module.file().and_then(|module| map.strip_prefix(module.parent()?).ok());
    let inside = inside.filter(|path| path.is_relative() && !path.starts_with(".."));
    disk::without_compression(inside.unwrap_or(map.file_name().unwrap_or_default().as_ref()))
}

/// The map that the module names, or else the one that is named after it.
fn find(open: &OpenOpts, module: &Rewriting) -> Option<Opened> {
    // The maps of a component's modules count from the start of each.
    let path = module.input.path().filter(|_| !module.binary.is_component())?;
    let folder = path.parent()?;
    let named = module.source_map_url().map(Url::files).unwrap_or_default();
    let own = [path, &disk::without_compression(path)].map(default_name);
    // An entry of an archive has no folder on the disk.
    let root = Path::new(".").join(folder).canonicalize().ok();
    let is_allowed = |file: &PathBuf| root.iter().all(|it| open.links().follow(it, file).is_ok());
    let files = named.iter().map(|file| folder.join(file)).chain(own);
    files.filter(is_allowed).find_map(|file| open_map(open, &file))
}

fn open_map(open: &OpenOpts, path: &Path) -> Option<Opened> {
    let is_map = |file: &Opened| file.text().is_ok_and(|text| is_json(&text));
    // To open a FIFO would wait for a writer.
    (path.is_file() || !path.exists()).then(|| open.open(path).ok().filter(is_map))?
}

/// A linker's map has the same ending as a source map, but is no JSON.
fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

/// Whether the map is named after another module that is there, of which this one may be a copy.
fn is_of_another(map: &Opened, module: &Opened) -> bool {
    let owner = map.origin().with_extension("");
    let is_same_name = owner.canonicalize().ok() == module.origin().canonicalize().ok();
    owner.is_file() && !is_same_name
}
