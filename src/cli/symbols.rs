//! Loads the side file of `--symbols`, which has the names that a build lacks.

use super::Usage;
use super::open::OpenOpts;
use crate::analysis::{Opened, Request};
use crate::model::{Report, Status, Want};
use crate::names::mapping::Mapping;
use crate::text;
use crate::wasm::{self, Symbols};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How the debug files of Microsoft's compilers start, for native code and for .NET.
const PDB: [&[u8]; 2] = [b"Microsoft C/C++ ", b"BSJB"];

/// Gives a request the names in these files. An app may need one for its dex and one for its native code.
pub fn add(input: &OpenOpts, paths: &[PathBuf], request: Request) -> Result<Request> {
    let kinds =
        |it: &Request| [it.unstripped.is_some(), it.mapping.is_some(), it.wasm.symbols.is_some()];
    paths.iter().try_fold(request, |request, path| {
        let before = kinds(&request);
        let request = add_one(input, path, request)?;
        ensure!(
            kinds(&request) != before,
            Usage(format!(
                "{} is a second file of symbols of its kind; give one of each",
                path.display()
            ))
        );
        Ok(request)
    })
}

/// The names in this file, which must be those of a Wasm module.
pub fn of_wasm(input: &OpenOpts, path: &Path) -> Result<Arc<Symbols>> {
    let request = add_one(input, path, Request::new(Want::Items))?;
    let kind = || format!("{} has the symbols of another kind of file than Wasm", path.display());
    request.wasm.symbols.clone().with_context(kind)
}

/// The file may be compressed, as Unity ships it.
fn add_one(input: &OpenOpts, path: &Path, request: Request) -> Result<Request> {
    // The symbols of native files are read in the sandbox.
    if path.is_dir() || input.is_for_sandbox(path)? {
        return Ok(Request { unstripped: Some(path.into()), ..request });
    }
    read(&input.open(path)?, request)
}

fn read(file: &Opened, mut request: Request) -> Result<Request> {
    let failure = || format!("cannot take symbols from {}", file.name());
    ensure!(
        !PDB.iter().any(|magic| file.bytes().starts_with(magic)),
        "{}: it is a PDB, which is not read; only a copy of the binary with its own symbol table gives names",
        failure()
    );
    let symbols = if wasm::is_wasm(file.bytes()) {
        Symbols::from_unstripped(&file.parse()?)
    } else {
        // One name in another encoding should not cost all the others.
        let (text, _) = text::decode_lossy(file.bytes());
        if Mapping::is_one(&text) {
            request.mapping = Some(Mapping::parse(text.into_owned()).with_context(failure)?.into());
            return Ok(request.option("descriptors", "true"));
        }
        Symbols::from_map(&text)
    };
    Arc::make_mut(&mut request.wasm).symbols = Some(symbols.with_context(failure)?.into());
    Ok(request)
}

/// Refuses a mapping that has nothing to do with the input.
pub fn check_used(report: &Report, request: &Request) -> Result<()> {
    ensure!(
        report.status != Status::Ok
            || request.mapping.is_none()
            || !Mapping::went_unused(&report.facts),
        "{}: it has none of the obfuscated classes that the mapping lists",
        report.path
    );
    Ok(())
}
