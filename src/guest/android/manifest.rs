//! What a manifest says of its app: the facts, and the classes that Android starts.

use super::Element;
use crate::java::references::References;
use crate::model::{Error, Model, Result, Value};
use std::collections::BTreeSet;

// The ids of attributes in `android.R.attr`.
const NAME: u32 = 0x0101_0003;
const VALUE: u32 = 0x0101_0024;
const TARGET_ACTIVITY: u32 = 0x0101_0202;
const MIN_SDK: u32 = 0x0101_020c;
const VERSION_CODE: u32 = 0x0101_021b;
const VERSION_NAME: u32 = 0x0101_021c;
const TARGET_SDK: u32 = 0x0101_0270;
const BACKUP_AGENT: u32 = 0x0101_027f;
const COMPONENT_FACTORY: u32 = 0x0101_057a;

const PERMISSIONS: [&str; 3] =
    ["uses-permission", "uses-permission-sdk-23", "uses-permission-sdk-m"];
/// The host refuses a longer fact.
const MAX_FACT_BYTES: usize = 1 << 16;

#[derive(Default)]
pub struct Manifest {
    /// Whether it is a further part of an app, whose base has the facts.
    is_split: bool,
    facts: Vec<(&'static str, String)>,
    permissions: BTreeSet<String>,
    /// The name of a class, and of the element that names it.
    classes: Vec<(String, String)>,
}

impl Element {
    fn get(&self, id: u32) -> Option<&str> {
        self.attributes.iter().find(|it| it.id == id).map(|it| &*it.value)
    }

    fn plain(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|it| it.id == 0 && it.name == name).map(|it| &*it.value)
    }
}

impl Manifest {
    pub(super) fn of(elements: &[Element]) -> Result<Self> {
        let root = elements.first().filter(|root| root.name == "manifest");
        let root = root.ok_or_else(|| Error::at(0, "its root is not <manifest>"))?;
        let package = root.plain("package").ok_or_else(|| Error::at(0, "it names no package"))?;
        let is_split = root.plain("split").is_some_and(|name| !name.is_empty());
        let mut manifest = Manifest { is_split, ..Manifest::default() };
        manifest.fact("id", Some(package));
        manifest.fact("version_code", root.get(VERSION_CODE));
        manifest.fact("version_name", root.get(VERSION_NAME));
        for element in elements {
            let classes: &[u32] = match (element.depth, &*element.name) {
                (1, "uses-sdk") => {
                    manifest.fact("min_sdk", element.get(MIN_SDK));
                    manifest.fact("target_sdk", element.get(TARGET_SDK));
                    continue;
                }
                (1, name) if PERMISSIONS.contains(&name) => {
                    manifest.permissions.extend(element.get(NAME).map(String::from));
                    continue;
                }
                (1, "application") => &[NAME, BACKUP_AGENT, COMPONENT_FACTORY],
                (1, "instrumentation") | (2, "activity" | "service" | "receiver" | "provider") => {
                    &[NAME]
                }
                (2, "activity-alias") => &[TARGET_ACTIVITY],
                // Libraries name their initializers and their plugins in these.
                (2 | 3, "meta-data") => &[NAME, VALUE],
                _ => continue,
            };
            for name in classes.iter().filter_map(|&id| element.get(id)) {
                let class = match name.find('.') {
                    Some(1..) => name.rsplit(':').next().unwrap_or(name).into(),
                    _ => [package, ".", name.trim_start_matches('.')].concat(),
                };
                manifest.classes.push((class, element.name.clone()));
            }
        }
        Ok(manifest)
    }

    /// A later element overrules an earlier one.
    fn fact(&mut self, key: &'static str, value: Option<&str>) {
        if let Some(value) = value {
            self.facts.retain(|(own, _)| *own != key);
            self.facts.push((key, value[..value.floor_char_boundary(MAX_FACT_BYTES)].into()));
        }
    }

    pub fn get(&self, fact: &str) -> Option<&str> {
        self.facts.iter().find(|(key, _)| *key == fact).map(|(_, value)| &**value)
    }

    pub fn add_facts(&self, model: &mut Model) {
        if self.is_split {
            return;
        }
        for (key, value) in &self.facts {
            let key = format!("android.{key}");
            match value.parse().ok().filter(|_| key != "android.version_name") {
                Some(number) => model.fact(&key, Value::Number(number)),
                None => model.fact(&key, &**value),
            }
        }
        match Vec::from_iter(self.permissions.iter().map(String::as_str)).join(",") {
            list if list.is_empty() => model.fact("android.permissions", "none"),
            list if list.len() <= MAX_FACT_BYTES => model.fact("android.permissions", list),
            _ => model.problem(Error::new("it asks for too many permissions to list them")),
        }
    }

    pub fn add_entry_points(&self, found: &mut References) {
        for (class, element) in &self.classes {
            found.enter_instance(
                class,
                &format!("<{element}> of the manifest"),
                element != "meta-data",
            );
        }
    }
}
