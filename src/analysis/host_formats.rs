//! The few formats that are read on the host. Everything else is read in the sandbox.

use super::request::Request;
use super::webcil;
use crate::model::{Model, Problem, Want};
use crate::sandbox::{Account, Fault, Source, isolate};
use crate::{text, wasm};
use std::io;
use std::sync::Arc;

/// A larger JSON document is not searched for the key that tells its format.
const MAX_JSON_BYTES: u64 = 256 << 20;

pub struct HostFormat {
    pub name: &'static str,
    pub description: &'static str,
    pub patterns: &'static [&'static str],
    /// Whether the file is certainly of this format.
    pub claims: fn(&Source, &Account) -> io::Result<bool>,
    pub describe: fn(&[u8], &Request) -> Result<Model, Problem>,
}

impl HostFormat {
    /// Describes the source within the limits. Up to `threads` entries of the input are read at once.
    pub(super) fn read(
        &self,
        source: &Source,
        request: &Request,
        account: &Arc<Account>,
        threads: usize,
    ) -> Result<Model, Fault> {
        let describe = |bytes: &[u8]| (self.describe)(bytes, request);
        match is_cheap(source.size(), request, account.limits.memory / threads as u64) {
            true => isolate::in_process(source, account, &describe),
            false => isolate::in_child(source, account, threads, &describe),
        }
    }
}

/// Whether a file is certain to be read in a moment and in a small part of `memory`, so that it
/// is not worth a process.
fn is_cheap(size: u64, request: &Request, memory: u64) -> bool {
    match request.want {
        // Facts take linear time. The most that a byte is known to need is 50, in call targets.
        Want::Facts if request.view.is_none() && !request.wasm.features => {
            size <= (4 << 20).min(memory / 256)
        }
        // Validating code and demangling names can take far more than that.
        _ => size <= 1024 && memory >= 64 << 20,
    }
}

pub const WASM: HostFormat = HostFormat {
    name: wasm::FORMAT,
    description: "WebAssembly modules and components",
    patterns: &["*.wasm"],
    claims: |source, _| Ok(wasm::is_wasm(&source.read(0, 8)?) && !webcil::is_wrapper(source)?),
    describe: |bytes, request| match &request.view {
        Some(view) => wasm::render(bytes, view, &request.wasm),
        None => wasm::describe(bytes, request.want, &request.wasm),
    },
};

/// Whether the source is a JSON object that passes `test`. The keys may come in any order, so the
/// whole is tested if the start does not pass.
pub fn is_json(source: &Source, account: &Account, test: fn(&[u8]) -> bool) -> io::Result<bool> {
    let head = source.read(0, wasm::HEAD_BYTES as u64)?;
    if !text::decode_lossy(&head).0.trim_start().starts_with('{') {
        return Ok(false);
    }
    let fits = source.size() <= MAX_JSON_BYTES.min(account.limits.memory);
    Ok(test(&head) || fits && test(&source.read(0, source.size())?))
}
