//! A loaded component and the formats that it declares.

use super::bindings::catalog::{self, Role};
use super::cache::{self, Code};
use super::engine;
use super::fault::Fault;
use super::instance::Linked;
use super::limits::{Account, Limits, MAX_CATALOG_ITEMS, MAX_LABEL_BYTES, MAX_PLUGIN_BYTES};
use anyhow::{Context, Result, anyhow, ensure};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub struct Plugin {
    /// Its path, or `built-in`.
    pub origin: String,
    pub formats: Vec<Arc<Format>>,
}

pub struct Format {
    pub name: String,
    pub description: String,
    pub role: Role,
    /// In lower case.
    pub patterns: Vec<String>,
    traits: Vec<Trait>,
    pub(super) linked: Arc<Linked>,
}

/// What the host does for a format besides calling it. `wit/traits` explains all but the last two.
#[derive(Clone, Copy, PartialEq)]
pub enum Trait {
    LinkerSymbols,
    Slices,
    JavaNames,
    StrictPatterns,
    References,
    Package,
    /// The built-in format that tells what a file may be from its start.
    Signatures,
    /// The built-in format that reads what a Wasm module says of its source.
    DebugInfo,
}

impl Trait {
    fn named(word: &str) -> Option<Self> {
        Some(match word {
            "linker-symbols" => Trait::LinkerSymbols,
            "slices" => Trait::Slices,
            "java-names" => Trait::JavaNames,
            "strict-patterns" => Trait::StrictPatterns,
            "references" => Trait::References,
            "package" => Trait::Package,
            "signatures" => Trait::Signatures,
            "debug-info" => Trait::DebugInfo,
            _ => return None,
        })
    }
}

impl Format {
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn renders(&self) -> bool {
        self.linked.serves(Role::Decoder)
    }

    pub fn edits(&self) -> bool {
        self.linked.edits()
    }
}

impl Plugin {
    pub(super) fn from_file(path: &Path, limits: Limits) -> Result<Arc<Self>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_PLUGIN_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MAX_PLUGIN_BYTES,
            "it is larger than {} MiB",
            MAX_PLUGIN_BYTES >> 20
        );
        ensure!(
            !wasmparser::Parser::is_core_wasm(&bytes),
            "it is a core module, not a component: run `wasm-tools component new` on it"
        );
        ensure!(wasmparser::Parser::is_component(&bytes), "it is not a WebAssembly component");
        Plugin::new(path.display().to_string(), Code::untrusted(&bytes), limits)
    }

    pub(super) fn new(origin: String, code: Code, limits: Limits) -> Result<Arc<Self>> {
        let engine = engine::get()?;
        let component = cache::compile(engine, code)?;
        for (import, _) in component.component_type().imports(engine) {
            ensure!(
                ["hints:plugin/", "hints:extras/", "hints:references/"]
                    .iter()
                    .any(|own| import.starts_with(own)),
                "it imports {import}, and a plugin gets nothing but the interfaces of hints: build it for wasm32-unknown-unknown"
            );
        }
        let linked = Linked::new(&component).map_err(anyhow::Error::from);
        let linked =
            Arc::new(linked.context("it does not implement the world hints:plugin@1.0.0")?);
        let (declared, traits) =
            declared_formats(&linked, limits).map_err(|fault| match fault {
                Fault::Invalid(problem) => anyhow!(problem),
                Fault::Crashed(cause) => anyhow!("it crashed while listing its formats: {cause}"),
                Fault::Limit(exceeded) => anyhow!("while it listed its formats, {exceeded}"),
            })?;
        ensure!(
            declared.len() <= MAX_CATALOG_ITEMS,
            "it has more than {MAX_CATALOG_ITEMS} formats"
        );
        let formats = declared
            .into_iter()
            .map(|format| accept(format, &traits, &linked))
            .collect::<Result<_>>()?;
        Ok(Arc::new(Plugin { origin, formats }))
    }
}

type Traits = Vec<(String, String)>;

fn declared_formats(
    linked: &Arc<Linked>,
    limits: Limits,
) -> Result<(Vec<catalog::Format>, Traits), Fault> {
    let mut instance = linked.instantiate(&Account::new(limits))?;
    let (catalog, store) = instance.catalog();
    let declared = catalog.call_formats(store).and_then(|it| Ok((it, instance.traits()?)));
    declared.map_err(|error| instance.into_fault(error))
}

fn accept(format: catalog::Format, traits: &Traits, linked: &Arc<Linked>) -> Result<Arc<Format>> {
    let catalog::Format { name, description, role, patterns } = format;
    let short = [&name, &description]
        .into_iter()
        .chain(&patterns)
        .all(|text| text.len() <= MAX_LABEL_BYTES);
    ensure!(
        short && patterns.len() <= MAX_CATALOG_ITEMS,
        "the declaration of a format is too large"
    );
    ensure!(!name.is_empty(), "a format has no name");
    ensure!(
        linked.serves(role),
        "it does not export the interface that its format {name} is read through"
    );
    let patterns = patterns.iter().map(|pattern| pattern.to_lowercase()).collect();
    let own = traits.iter().filter(|(format, _)| *format == name);
    let traits = own.filter_map(|(_, word)| Trait::named(word)).take(MAX_CATALOG_ITEMS).collect();
    Ok(Arc::new(Format { name, description, role, patterns, traits, linked: linked.clone() }))
}
