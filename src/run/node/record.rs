//! Runs a Node program with an instrumented module in place of its own.

use super::stop::{self, POLL};
use super::{Module, Program};
use crate::disk::Temporary;
use crate::optimize::Profile;
use crate::optimize::counters::Instrumented;
use crate::report::grouped;
use crate::run::{Recorded, partly_counted, script};
use crate::wasm::Binary;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// How long to wait for processes that outlive the program, such as a helper that it left running.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn record(program: Program, module: &Module) -> Result<Recorded<Profile>> {
    let (name, path) = (program.name(), module.path.display());
    let instrumented = module
        .bound
        .run(|| Binary::parse(module.bytes).and_then(|binary| Instrumented::new(&binary)));
    let instrumented = instrumented.with_context(|| path.to_string())?;
    let scratch = Temporary::folder().context("cannot make a temporary folder")?;
    let folder = scratch.path();
    fs::write(folder.join("module.wasm"), module.bytes)?;
    fs::write(folder.join("instrumented.wasm"), &instrumented.bytes)?;
    let config = serde_json::json!({"layout": instrumented.config});
    let scripts = [script::COUNTERS, include_str!("record.js")];
    let status = stop::run(program.command(module.path, config, &scripts, folder)?)
        .with_context(|| format!("cannot run {name}"))?;
    let failure = status.filter(|status| !status.success());
    let failure = failure.map(|status| format!("{name} failed ({status})"));

    let deadline = Instant::now() + PATIENCE;
    while !files(folder, "running")?.is_empty() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
    let read = |path: &PathBuf| Ok(Profile::parse(&fs::read(path)?)?);
    let profiles = files(folder, "profile")?.iter().map(read).collect::<Result<Vec<_>>>()?;
    let lost = files(folder, "running")?.len() as u64;
    let lost = (lost > 0).then(|| {
        format!("killed or still running, so not counted: {} of its processes", grouped(lost))
    });
    if profiles.is_empty() {
        if let Ok(version) = fs::read_to_string(folder.join("too-old")) {
            bail!("recording needs Node 22 or later, and {name} ran Node {version}");
        }
        match failure.or(lost) {
            Some(cause) => bail!("{cause}, and nothing was recorded"),
            None if !folder.join("started").exists() => bail!(
                "{name} started no Node process that has WebAssembly, or replaced both its PATH \
                 and its NODE_OPTIONS"
            ),
            None => bail!(
                "no Node process of {name} instantiated {path}; name the very file that the \
                 program loads, or the folder of a site for a browser"
            ),
        }
    }
    let warnings = partly_counted(&instrumented).into_iter().chain(lost).collect();
    Ok(Recorded { profile: Profile::merge(profiles)?, warnings, failure })
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    Ok(paths)
}
