//! The manifest of a module's parts, which the loader reads. `docs/site-contract.md` describes it.

use super::reference::{integrity, split_name, url, without_packing};
use super::{NewFile, choose};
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
    /// The list of the files that a cache may have of another build.
    pub files: String,
    pub parts: Vec<Part>,
    /// Whether other engines would gain nothing, would download it twice, or would give a function two identities.
    pub only_chromium: bool,
    /// Whether the original is packed, so that the parts gain only if the host compresses them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_packed: bool,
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

impl Part {
    /// Whether nothing can run without it.
    pub fn is_needed(&self) -> bool {
        matches!(self.role, Role::First | Role::Data)
    }
}

/// A module as the passes have left it.
pub struct Rewritten {
    pub parts: Vec<(Role, NewFile)>,
    /// What the loader knows the first part by. It depends on all the parts.
    pub mark: String,
    /// Whether a later part makes references to functions, which WebKit would not take for those of the first part.
    pub refers_across: bool,
}

impl Rewritten {
    /// Why these parts are no gain over the original, if they are none.
    pub fn loss(&self, original: &[u8]) -> Option<String> {
        let bytes = |is_wanted: fn(&Role) -> bool| {
            let parts = self.parts.iter().filter(|(role, _)| is_wanted(role));
            Vec::from_iter(parts.map(|(_, file)| &file.bytes[..]))
        };
        let needed = bytes(|role| matches!(role, Role::First | Role::Data));
        choose::loss(original, &needed, &bytes(|role| matches!(role, Role::Rest { .. })))
    }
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
            files: String::new(),
            is_packed: false,
            parts: parts.iter().map(part).collect(),
            warm_up: warm_up.map(beside),
            names: NAMES,
        }
    }

    /// The parts without which nothing can run.
    pub fn needed(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| part.is_needed())
    }

    pub fn rest(&self) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(|part| matches!(part.role, Role::Rest { .. }))
    }

    pub fn whole(&self) -> Option<&Part> {
        self.parts.iter().find(|part| part.role == Role::Whole)
    }

    /// It has the ending of a module, so it is one, with the JSON in a custom section.
    pub fn file(&self, original: &str) -> NewFile {
        let data = serde_json::json!(self).to_string().into_bytes().into();
        let mut module = wasm_encoder::Module::new();
        module.section(&CustomSection { name: "hints.manifest".into(), data });
        NewFile { path: path_of_manifest(original), bytes: module.finish(), like: original.into() }
    }
}

/// Its name starts and ends as the module's does, so that a host's rules for the one hold for the other.
pub fn path_of_manifest(original: &str) -> String {
    let (folder, name) = split_name(without_packing(original));
    format!("{folder}{}.hints.{name}", name.split('.').next().unwrap_or(name))
}
