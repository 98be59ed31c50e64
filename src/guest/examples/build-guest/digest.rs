//! A digest of all that goes into the component. Builds are not reproducible, so their bytes cannot be compared.

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The custom section of the component that holds the digest.
pub const SECTION: &str = "hints-sources";
pub const COMPONENT: &str = "src/sandbox/builtin.wasm";

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new(".")).into()
}

pub fn of_sources() -> Result<String> {
    let mut files = BTreeSet::from(["src/wasm/webcil.rs".into()]);
    sources("wit", &mut files)?;
    sources("src/guest", &mut files)?;
    let mut digest = Sha256::new();
    for file in files {
        let text = fs::read_to_string(root().join(&file))?;
        digest.update(format!("{file} {}\n{text}", text.len()));
    }
    // The keys are sorted, because the order of a TOML table depends on a feature that other crates
    // in the build may turn on.
    let profile: BTreeMap<String, toml::Value> =
        read_toml("Cargo.toml")?["profile"]["guest"].clone().try_into()?;
    profile.iter().for_each(|(key, value)| digest.update(format!("{key} = {value}\n")));
    for dependency in dependencies()? {
        digest.update(dependency + "\n");
    }
    Ok(format!("{:x}", digest.finalize()))
}

/// Whether the committed component was built from these sources.
pub fn is_fresh() -> Result<bool> {
    let ending = format!("{SECTION}{}", of_sources()?);
    Ok(fs::read(root().join(COMPONENT)).is_ok_and(|bytes| bytes.ends_with(ending.as_bytes())))
}

fn sources(folder: &str, files: &mut BTreeSet<String>) -> Result<()> {
    for entry in fs::read_dir(root().join(folder))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("test") || name == "target" {
            continue;
        } else if entry.file_type()?.is_dir() {
            sources(&format!("{folder}/{name}"), files)?;
        } else if [".rs", ".wit", ".toml"].iter().any(|suffix| name.ends_with(suffix)) {
            files.insert(format!("{folder}/{name}"));
        }
    }
    Ok(())
}

fn read_toml(path: &str) -> Result<toml::Table> {
    Ok(fs::read_to_string(root().join(path))?.parse()?)
}

/// The name and locked version of each crate that the guest depends on, directly or not.
fn dependencies() -> Result<BTreeSet<String>> {
    let lock = read_toml("Cargo.lock")?;
    let packages = lock["package"].as_array().context("Cargo.lock lists no packages")?;
    let id = |package: &toml::Value| {
        format!(
            "{} {}",
            package["name"].as_str().unwrap_or(""),
            package["version"].as_str().unwrap_or("")
        )
    };
    let (mut found, mut queue) = (BTreeSet::new(), vec![env!("CARGO_PKG_NAME")]);
    while let Some(wanted) = queue.pop() {
        // The lock file gives a version only where the name has several.
        let is_wanted = |package: &&toml::Value| {
            package["name"].as_str() == Some(wanted) || id(package) == wanted
        };
        let package =
            packages.iter().find(is_wanted).with_context(|| format!("{wanted} is not locked"))?;
        if found.insert(id(package)) {
            let next = package.get("dependencies").and_then(toml::Value::as_array);
            queue.extend(next.into_iter().flatten().filter_map(toml::Value::as_str));
        }
    }
    Ok(found)
}
