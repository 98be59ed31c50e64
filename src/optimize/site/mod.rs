//! Makes the files that turn a site into an optimized one.
//!
//! The original modules stay, and get a manifest and parts beside them. The loader goes to the
//! head of each script that fetches one, or else into a tag of the page. `docs/site-contract.md` says how these fit together.

mod choose;
mod deploy;
mod digests;
mod html;
mod loader;
mod manifest;
pub mod markup;
mod others;
mod parts;
pub mod policy;
mod ranking;
pub mod reference;
mod safety;
mod script;
mod signs;

pub use choose::Settings;
pub use digests::Sibling;
pub use ranking::Ranking;
pub use script::{describe_blob, with_head};

use super::profile::site::{SiteProfile, digest};
use crate::model::Problem;
use crate::model::optimized::Treated;
use crate::wasm::Binary;
use html::{Document, Tags};
use loader::{Places, early_start};
use parts::Parted;
use reference::{NAME_DIGITS, without_packing};
use std::collections::{BTreeMap, BTreeSet};

/// A smaller module that is no file is not worth a line of its own in the summary.
const TINY_BYTES: u64 = 64_000;

/// All that is read of a site. A file is named by its path from the site's folder, with `/`.
pub struct Original<'a> {
    pub profile: &'a SiteProfile,
    /// Every file, with its size.
    pub sizes: BTreeMap<String, u64>,
    /// Each module of the profile, as a page gets it.
    pub modules: BTreeMap<String, Vec<u8>>,
    /// Each file that [`is_text`], and each script that the profile names.
    pub texts: BTreeMap<String, Vec<u8>>,
    /// The compressed forms of each of those.
    pub siblings: BTreeMap<String, Vec<Sibling>>,
    /// Whether the site has a module that the profile lacks, which some visitors may get in place of a recorded one.
    pub has_other_modules: bool,
    /// For the file of a module, the functions that ran in profiles of other builds.
    pub older: BTreeMap<String, Vec<u32>>,
    /// A module keeps the parts of the first of these that is nearly right for it.
    pub earlier: Vec<Ranking>,
}

/// A file to add or to replace.
pub struct NewFile {
    pub path: String,
    pub bytes: Vec<u8>,
    /// The file of the site that shows which compressed forms the host expects of this one.
    pub like: String,
}

pub struct Optimized {
    pub files: Vec<NewFile>,
    pub modules: Vec<Treated>,
    /// It is `None` if no page needs the loader.
    pub tag: Option<Tags>,
    /// What the parts of each module were made from.
    pub rankings: Vec<Ranking>,
    pub warnings: Vec<String>,
}

fn has_ending(path: &str, endings: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, e)| endings.iter().any(|it| e.eq_ignore_ascii_case(it)))
}

pub fn is_page(path: &str) -> bool {
    has_ending(path, &["html", "htm"])
}

pub fn is_script(path: &str) -> bool {
    has_ending(path, &["js", "mjs", "cjs"])
}

/// Whether a file may need a change: it runs, maps a script, or could hold the digests of other files.
pub fn is_text(path: &str) -> bool {
    let lists = ["json", "map", "webmanifest", "manifest", "appcache", "txt", "xml"];
    is_page(path) || is_script(path) || has_ending(path, &lists)
}

/// Whether this is a module that a page could run. .NET wraps each assembly in one that it never compiles.
pub fn has_code(bytes: &[u8]) -> bool {
    let is_assembly = |module: &crate::wasm::Module| {
        let exports = module.export_names().unwrap_or_default();
        exports.contains(&"webcilVersion") || module.functions.is_empty()
    };
    Binary::parse(bytes).is_ok_and(|binary| !binary.modules.iter().all(is_assembly))
}

impl Original<'_> {
    /// Fails if the profile is of another build, or not of a site.
    pub fn check(&self) -> Result<(), Problem> {
        if self.profile.pages.is_empty() {
            return Err(Problem::error(
                "the profile does not say how a page loads its modules; make one with `hints record SITE --until EXPR`",
            ));
        }
        let stale = |file: &str, flaw: &str| {
            Err(Problem::error(format!(
                "the profile is stale: {file} {flaw}; run `hints record` again, or give --until, and this profile then adds to the new recording"
            )))
        };
        for module in &self.profile.modules {
            let Some(file) = &module.file else { continue };
            match self.modules.get(file) {
                None => return stale(file, "is not in the site"),
                Some(bytes) if digest(bytes) != module.sha256 => return stale(file, "has changed"),
                Some(_) => {}
            }
            let mut scripts = module.uses.iter().filter_map(|seen| seen.thread.script.as_ref());
            if let Some(script) = scripts.find(|script| !self.sizes.contains_key(*script)) {
                return stale(script, "is not in the site");
            }
        }
        Ok(())
    }

    /// The same site, profile and settings always give the same files. [`Self::check`] must have passed.
    pub fn optimize(&self, settings: &Settings) -> Optimized {
        let (mut parted, mut modules) = (Vec::new(), Vec::new());
        for module in &self.profile.modules {
            let outcome = Parted::new(self, module, settings).map(|it| {
                let served = it.summary();
                parted.push(it);
                served
            });
            let is_tiny = outcome.is_err() && module.file.is_none() && module.bytes < TINY_BYTES;
            modules.push(Treated { module: module.name(), is_tiny, outcome });
        }

        let (mut changed, mut added) = (Vec::new(), BTreeMap::new());
        let places = Places { site: self, parted: &parted };
        let tag = self.tag_pages(&places, &mut changed, &mut added);
        for (file, line) in places.of_scripts() {
            let old = &self.texts[file];
            // The loader gets a line of its own, so that only line numbers change, by one.
            changed.push((file.into(), with_head(old, &format!("{line}\n"))));
            let shifted = |map: String| Some((script::shifted(self.texts.get(&map)?)?, map));
            let map = script::source_map_of(file, old).and_then(shifted);
            changed.extend(map.map(|(bytes, path)| (path, bytes)));
        }
        let replaced = digests::follow(self, changed).into_iter();
        let replaced = replaced.map(|(path, bytes)| NewFile { like: path.clone(), path, bytes });
        let rankings = parted.iter().map(|it| it.ranking.clone()).collect();
        let warnings = parted.iter().filter_map(Parted::warning).collect();
        // Modules in one folder share the script of their warm-up.
        let of_modules = parted.into_iter().flat_map(|parted| parted.files);
        added.extend(of_modules.map(|file| (file.path.clone(), file)));
        let files = replaced.chain(added.into_values()).collect();
        Optimized { files, modules, tag, rankings, warnings }
    }

    /// Gives each page the tags that it needs. The recorded pages come first.
    fn tag_pages(
        &self,
        places: &Places,
        changed: &mut Vec<(String, Vec<u8>)>,
        added: &mut BTreeMap<String, NewFile>,
    ) -> Option<Tags> {
        let recorded = Vec::from_iter(self.profile.pages.iter().map(|page| &page.path));
        let pages = recorded.iter().copied().chain(self.texts.keys()).filter(|path| is_page(path));
        let (mut template, mut done) = (None, BTreeSet::new());
        for path in pages.filter(|path| !places.parted.is_empty() && done.insert(*path)) {
            let Some(html) = self.texts.get(path) else { continue };
            let document = Document::read(path, html, &self.sizes);
            if !recorded.contains(&path) && !document.can_run_scripts() {
                continue;
            }
            let is_needed = |parted: &&Parted| {
                let page = self.profile.pages.iter().filter(|page| page.path == *path);
                page.flat_map(|page| &page.requests).any(|request| request.file == parted.original)
            };
            let early = places
                .parted
                .iter()
                .filter(is_needed)
                .find(|it| it.starts_early() || it.runs_in_workers());
            let scripts = [("loader", places.of_page(path)), ("early", early.map(early_start))];
            let file = |(kind, script): (&str, Option<String>)| {
                let bytes = script?.into_bytes();
                let name = format!("hints-{kind}.{:.NAME_DIGITS$}.js", digest(&bytes));
                Some(NewFile { path: name, bytes, like: path.clone() })
            };
            let scripts = Vec::from_iter(scripts.into_iter().filter_map(file));
            let tags = Tags::of(&scripts);
            let is_answered = |parted: &&Parted| parted.allowed.iter().any(|it| it.holds_in(path));
            let answered = places.parted.iter().filter(is_answered).map(|parted| parted.original);
            let new = document.with_tags(&tags, &Vec::from_iter(answered));
            let Some(new) = new.filter(|new| new != html) else { continue };
            changed.push((path.clone(), new));
            template = template.or((!scripts.is_empty()).then_some(tags));
            added.extend(scripts.into_iter().map(|script| (script.path.clone(), script)));
        }
        template
    }

    /// Whether the file of a module is one that a script must unpack, unless the host has the browser do that.
    fn is_packed(&self, file: &str) -> bool {
        without_packing(file) != file && self.sizes[file] != self.modules[file].len() as u64
    }

    fn allows_workers(&self) -> bool {
        let pages = self.profile.pages.iter().filter_map(|it| self.texts.get_key_value(&it.path));
        pages
            .into_iter()
            .all(|(path, html)| Document::read(path, html, &self.sizes).allows_workers())
    }
}
