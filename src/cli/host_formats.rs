//! The formats that are read outside the sandbox.

use crate::analysis::{self, HostFormat, Question};
use crate::model::{Model, Problem};
use crate::optimize::{self, SiteProfile};
use crate::sandbox::Source;
use crate::wasm::{self, webcil};
use std::io;
use std::sync::Arc;

pub static HOST_FORMATS: &[HostFormat] = &[WASM, PROFILE];

const WASM: HostFormat = HostFormat {
    name: wasm::FORMAT,
    description: "WebAssembly modules and components",
    patterns: &["*.wasm"],
    claims: |source, _| is_plain_wasm(source),
    describe: describe_wasm,
    has_code: true,
};

pub const PROFILE: HostFormat = HostFormat {
    name: "wasm-profile",
    description: "Profiles that `hints record` wrote",
    // Other tools call their files `*.profile` too, so the name says nothing.
    patterns: &[],
    claims: |source, account| analysis::is_json(source, account, optimize::is_profile),
    describe: |bytes, question| optimize::describe(bytes, question.want),
    has_code: false,
};

/// A module that only wraps an assembly is for the sandbox. A read that fails here fails again later.
fn is_plain_wasm(source: &Source) -> io::Result<bool> {
    let read = |offset, length| source.read(offset, length as u64).unwrap_or_default().into_owned();
    Ok(wasm::is_wasm(&source.read(0, 8)?) && webcil::find(read).is_none())
}

fn describe_wasm(bytes: &[u8], question: Question) -> Result<Model, Problem> {
    let mut extras = Arc::unwrap_or_clone(question.wasm);
    if let Some(profile) = &question.profile {
        let profile = Arc::new(SiteProfile::parse(profile)?);
        extras.heat = Some(profile.clone());
        extras.choice.profile = Some(profile);
    }
    match &question.view {
        Some(view) => wasm::render(bytes, view, &extras),
        None => wasm::describe(bytes, question.want, &extras),
    }
}
