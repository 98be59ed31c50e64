//! The manifest of a module's parts, which the loader reads. `docs/site-contract.md` describes it.

use super::NewFile;
use super::reference::{integrity, split_name, url};
use crate::optimize::split::{NAMES, Names, Role};
use serde::Serialize;
use wasm_encoder::CustomSection;

const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    version: u32,
    pub mark: String,
    pub original: Original,
    /// Glue fits the original of any build for which this digest is the same.
    scripts: String,
    pub parts: Vec<Part>,
    /// Whether other engines would gain nothing, or would give a function two identities.
    pub only_chromium: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warm_up: Option<String>,
    names: Names,
}

#[derive(Serialize)]
pub struct Original {
    pub bytes: u64,
    integrity: String,
}

#[derive(Serialize)]
pub struct Part {
    #[serde(flatten)]
    pub role: Role,
    pub file: String,
    pub bytes: u64,
}

/// A module as the passes have left it.
pub struct Rewritten {
    pub parts: Vec<(Role, NewFile)>,
    /// What the loader knows the first part by. It depends on all the parts.
    pub mark: String,
    /// Whether a later part makes references to functions, which WebKit would not take for those of the first part.
    pub refers_across: bool,
}

impl Manifest {
    pub fn new(
        original: &[u8],
        scripts: String,
        rewritten: &Rewritten,
        warm_up: Option<&NewFile>,
    ) -> Self {
        let Rewritten { parts, mark, refers_across } = rewritten;
        let has_rest = parts.iter().any(|(role, _)| matches!(role, Role::Rest { .. }));
        let beside = |file: &NewFile| url(split_name(&file.path).1);
        let part = |(role, file): &(Role, NewFile)| Part {
            role: *role,
            file: beside(file),
            bytes: file.bytes.len() as u64,
        };
        Manifest {
            version: VERSION,
            mark: mark.clone(),
            only_chromium: !has_rest || *refers_across,
            original: Original { bytes: original.len() as u64, integrity: integrity(original) },
            scripts,
            parts: parts.iter().map(part).collect(),
            warm_up: warm_up.map(beside),
            names: NAMES,
        }
    }

    /// The parts without which nothing can run.
    pub fn needed(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| matches!(part.role, Role::First | Role::Data))
    }

    pub fn rest(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| matches!(part.role, Role::Rest { .. }))
    }

    pub fn whole(&self) -> Option<&Part> {
        self.parts.iter().find(|part| part.role == Role::Whole)
    }

    /// It has the ending of a module, so it is one, with the JSON in a custom section.
    pub fn file(&self, original: &str) -> NewFile {
        let (folder, name) = split_name(original);
        let data = serde_json::json!(self).to_string().into_bytes().into();
        let mut module = wasm_encoder::Module::new();
        module.section(&CustomSection { name: "hints.manifest".into(), data });
        // Its name starts and ends as the module's does, so that a host's rules for the one hold for the other.
        let path = format!("{folder}{}.hints.{name}", name.split('.').next().unwrap_or(name));
        NewFile { path, bytes: module.finish(), like: original.into() }
    }
}
