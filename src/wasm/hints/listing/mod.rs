//! The hints of a file with names and sizes: what `read` prints, and `inject --from` takes back.

mod carry;
mod restore;

use crate::model::SCHEMA;
use crate::wasm::binary::Binary;
use crate::wasm::hints::legacy::{BASELINE_TIER, STRATEGY, TOP_TIER};
use crate::wasm::hints::module_hints::{Hints, Target, inside};
use crate::wasm::hints::sections::{Kind, Layout};
use crate::wasm::likeness::Likeness;
use crate::wasm::module::Module;
use crate::wasm::{Result, Rewritten};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Serialize, Deserialize)]
pub struct Listing {
    schema: u32,
    #[serde(skip_deserializing)]
    pub path: String,
    pub modules: Vec<ModuleListing>,
}

#[derive(Serialize, Deserialize)]
pub struct ModuleListing {
    imported_functions: Option<u32>,
    functions: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code_sha256: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    imports_sha256: Option<String>,
    #[serde(skip_deserializing)]
    hinted_functions: usize,
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<Rewritten>,
    #[serde(default)]
    pub sections: Vec<SectionListing>,
    pub hints: Vec<Entry>,
    /// Of each function that has a hint or is the target of one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    likenesses: BTreeMap<u32, Likeness>,
}

#[derive(Serialize, Deserialize)]
pub struct SectionListing {
    pub name: String,
    #[serde(skip_deserializing)]
    offset: u64,
    #[serde(skip_deserializing)]
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
}

/// One hinted function.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// An entry that was written by hand may have only a name.
    pub function: Option<u32>,
    pub name: Option<String>,
    pub bytes: Option<u64>,
    /// The effect, in the word that rules use.
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub byte: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_tier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_tier: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compilation_priority: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub optimization_priority: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<Branch>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frequencies: Vec<Frequency>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub call_targets: Vec<CallTargets>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Branch {
    pub offset: u32,
    pub likely: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frequency {
    pub offset: u32,
    pub value: u8,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallTargets {
    pub offset: u32,
    pub targets: Vec<Target>,
}

impl Listing {
    /// Lists the `hints` of each module.
    pub fn new(path: String, binary: &Binary, hints: &[Hints]) -> Result<Self> {
        let modules = binary.modules.iter().zip(hints).map(|(m, h)| ModuleListing::new(m, h));
        Ok(Listing { schema: SCHEMA, path, modules: modules.collect::<Result<_>>()? })
    }

    /// Adds what tells this build from any other, and what its functions are found by there. That takes a pass over all the code.
    pub fn tied_to(mut self, binary: &Binary) -> Result<Self> {
        for (listing, module) in self.modules.iter_mut().zip(&binary.modules) {
            let calls = listing.hints.iter().flat_map(|entry| &entry.call_targets);
            let targets = calls.flat_map(|call| &call.targets).map(|target| target.function);
            let all = listing.hints.iter().filter_map(|entry| entry.function).chain(targets);
            let declared = BTreeSet::from_iter(all.filter(|it| module.functions.contains(it)));
            let likenesses = Likeness::of(module, declared.iter().copied())?;
            listing.likenesses = declared.into_iter().zip(likenesses).collect();
            listing.code_sha256 = Some(module.code_digest());
            listing.imports_sha256 = module.imports_digest();
        }
        Ok(self)
    }
}

impl ModuleListing {
    fn new(module: &Module, hints: &Hints) -> Result<Self> {
        let bodies = module.bodies()?;
        let entry = |function: u32| Entry {
            name: module.names().get(function).map(String::from),
            bytes: Some(
                bodies[(function - module.functions.start) as usize].as_bytes().len() as u64
            ),
            ..Entry::new(function, hints)
        };
        let entries: Vec<Entry> = hints.hinted().map(entry).collect();
        let sections = module.sections.iter().filter_map(|section| {
            let kind = Kind::of(section)?;
            Some(SectionListing {
                name: kind.name().into(),
                offset: section.offset(),
                bytes: section.range.len() as u64,
                layout: hints.priority.filter(|_| kind == Kind::Priority),
            })
        });
        Ok(ModuleListing {
            imported_functions: Some(module.functions.start),
            functions: Some(module.functions.len()),
            code_sha256: None,
            imports_sha256: None,
            hinted_functions: entries.len(),
            rewritten: Rewritten::of(module),
            sections: sections.collect(),
            hints: entries,
            likenesses: BTreeMap::new(),
        })
    }
}

impl Entry {
    fn new(function: u32, hints: &Hints) -> Self {
        let hint = hints.get(function);
        let field = |field| hints.legacy.then(|| hint.legacy.name(field).to_owned());
        let is_default = hint == Default::default();
        Entry {
            function: Some(function),
            hint: Some(if is_default { "default".into() } else { hint.effect().to_string() }),
            byte: hints.legacy.then_some(hint.legacy.0),
            strategy: field(STRATEGY),
            baseline_tier: field(BASELINE_TIER),
            top_tier: field(TOP_TIER),
            compilation_priority: hint.priority.map(|priority| priority.compilation),
            optimization_priority: hint.priority.and_then(|priority| priority.optimization),
            branches: inside(&hints.branches, function)
                .map(|(offset, &likely)| Branch { offset, likely })
                .collect(),
            frequencies: inside(&hints.frequencies, function)
                .map(|(offset, &value)| Frequency { offset, value })
                .collect(),
            call_targets: inside(&hints.targets, function)
                .map(|(offset, targets)| CallTargets { offset, targets: targets.clone() })
                .collect(),
            ..Entry::default()
        }
    }
}
