//! The options that say how an input is opened. Every command that reads a file has them.

use super::exit::Usage;
use super::host_formats::HOST_FORMATS;
use crate::analysis::{Analyzer, Opened};
use crate::disk::{self, Links};
use crate::optimize::SiteProfile;
use crate::sandbox::Limits;
use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// Flatten this last, since its headings hold for all the options that follow.
#[derive(clap::Args)]
#[command(next_help_heading = "Decoding")]
pub struct OpenOpts {
    /// Load a component that decodes more formats
    #[arg(long, value_name = "FILE")]
    plugin: Vec<PathBuf>,
    /// Also read through links that lead out of a folder that you name
    #[arg(long)]
    follow_links: bool,
    #[command(flatten)]
    limits: LimitOpts,
    #[arg(skip)]
    loaded: OnceLock<Analyzer>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits for each input")]
struct LimitOpts {
    /// Memory for reading it, with its unpacked entries
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Limits::default().memory))]
    max_memory: ByteSize,
    /// Time on the clock, such as 500ms or 2m; a plain number is seconds
    #[arg(long, value_name = "TIME", value_parser = duration)]
    #[arg(default_value = humantime::format_duration(Limits::default().time).to_string())]
    max_time: Duration,
    /// Size of what its decoders return
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Limits::default().output))]
    max_output: ByteSize,
    /// Bytes unpacked, at all depths together
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(Limits::default().unpacked))]
    max_unpacked: ByteSize,
    /// Entries, at all depths together
    #[arg(long, value_name = "N", default_value_t = Limits::default().entries)]
    max_entries: u64,
    /// Containers inside each other; a .tar.gz is two
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=64))]
    max_depth: u32,
}

fn duration(text: &str) -> Result<Duration> {
    match text.parse() {
        Ok(seconds) => Ok(Duration::try_from_secs_f64(seconds)?),
        Err(_) => Ok(humantime::parse_duration(text)?),
    }
}

impl OpenOpts {
    /// An analyzer with this many threads, or one for each core. Plugins are loaded only once.
    pub fn analyzer(&self, threads: Option<NonZeroUsize>) -> Result<Analyzer> {
        Ok(self.loaded()?.with_threads(threads))
    }

    pub fn links(&self) -> Links {
        if self.follow_links { Links::Anywhere } else { Links::Inside }
    }

    /// A whole file, entry of an archive or `-`, without its compression.
    pub fn open(&self, path: &Path) -> Result<Opened> {
        refuse_terminal(path)?;
        self.loaded()?.open(path)
    }

    /// The same for bytes that have no format, and could pass for compressed by chance.
    pub fn open_raw(&self, path: &Path) -> Result<Opened> {
        refuse_terminal(path)?;
        self.loaded()?.open_raw(path)
    }

    /// The bytes of a profile, which is known to be sound.
    pub fn profile(&self, path: &Path) -> Result<Arc<Vec<u8>>> {
        let file = self.open(path)?;
        SiteProfile::parse(file.bytes()).with_context(|| file.name())?;
        Ok(file.bytes().to_vec().into())
    }

    /// Whether it is a file that a decoder or an archive's reader in the sandbox takes as it is.
    pub fn is_for_sandbox(&self, path: &Path) -> Result<bool> {
        Ok(self.loaded()?.is_for_sandbox(path))
    }

    fn loaded(&self) -> Result<&Analyzer> {
        if let Some(analyzer) = self.loaded.get() {
            return Ok(analyzer);
        }
        let limits = Limits {
            memory: self.limits.max_memory.0,
            time: self.limits.max_time,
            output: self.limits.max_output.0,
            unpacked: self.limits.max_unpacked.0,
            entries: self.limits.max_entries,
            depth: self.limits.max_depth,
        };
        let analyzer = Analyzer::new(HOST_FORMATS, &self.plugin, limits, self.links())?;
        Ok(self.loaded.get_or_init(|| analyzer))
    }
}

fn refuse_terminal(path: &Path) -> Result<()> {
    if disk::file_path(Some(path)).is_none() && io::stdin().is_terminal() {
        bail!(Usage("name a file, or pipe one in".into()));
    }
    Ok(())
}
