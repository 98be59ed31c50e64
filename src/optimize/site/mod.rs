//! Makes the files that turn a site into an optimized one.
//!
//! The original modules stay. Each page gets one script tag, and everything else is a new file
//! that is named by its content.

mod choose;
mod html;
mod loader;
mod parts;
mod reference;

pub use choose::Settings;

use super::profile::site::{Page, SiteProfile, ThreadKind, digest};
use crate::model::Problem;
use crate::model::optimized::{Lever, Treated};
use html::{Document, TemplateTag};
use loader::{Config, PageConfig};
use parts::Parted;
use std::collections::BTreeMap;

/// A file of this size would be slowed much by a download beside it.
const LARGE_FILE_BYTES: u64 = 200_000;

/// All that is read of a site. A file is named by its path from the site's folder, with `/`.
pub struct Original<'a> {
    pub profile: &'a SiteProfile,
    /// Every file, with its size.
    pub sizes: BTreeMap<String, u64>,
    /// The content of each HTML file and of each module of the profile, as a page gets it.
    pub contents: BTreeMap<String, Vec<u8>>,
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
    /// It is `None` if no module was changed.
    pub tag: Option<TemplateTag>,
    /// The pages of the profile that are not HTML files, and so have no tag yet.
    pub untagged: Vec<String>,
}

pub fn is_page(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, e)| ["html", "htm"].iter().any(|it| e.eq_ignore_ascii_case(it)))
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
                "the profile is stale: {file} {flaw}; run `hints record` again"
            )))
        };
        for module in &self.profile.modules {
            let Some(file) = &module.file else { continue };
            match self.contents.get(file) {
                None => return stale(file, "is not in the site"),
                Some(bytes) if digest(bytes) != module.sha256 => return stale(file, "has changed"),
                Some(_) => {}
            }
            let mut scripts =
                loader::threads(self.profile, module).filter_map(|t| t.script.as_ref());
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
            modules.push(Treated { module: module.name(), outcome });
        }
        if parted.is_empty() {
            return Optimized { files: Vec::new(), modules, tag: None, untagged: Vec::new() };
        }

        let early = settings.allowed.contains(&Lever::EarlyStart);
        let pages =
            self.profile.pages.iter().filter(|_| early).map(|page| self.needs_of(page, &parted));
        let loader = Config::new(self.profile, &parted, pages.collect(), early).into_loader();
        let mut files = Vec::new();
        for (path, bytes) in self.contents.iter().filter(|(path, _)| is_page(path)) {
            let visited = self.profile.pages.iter().position(|page| page.path == *path);
            let document = Document::read(path, bytes, &self.sizes);
            if visited.is_some() || document.can_run_scripts() {
                let bytes = document.with_loader(&loader, visited.filter(|_| early), &parted);
                files.extend(bytes.map(|bytes| NewFile {
                    path: path.clone(),
                    bytes,
                    like: path.clone(),
                }));
            }
        }
        let visited = self.profile.pages.iter().map(|page| page.path.clone());
        let untagged = visited.filter(|path| files.iter().all(|file| file.path != *path)).collect();
        let tag = Some(TemplateTag { loader: loader.name.clone(), early });
        files.extend(loader.files);
        files.extend(
            parted.into_iter().flat_map(|parted| parted.files.into_iter().chain(parted.whole)),
        );
        Optimized { files, modules, tag, untagged }
    }

    fn needs_of(&self, page: &Page, parted: &[Parted]) -> PageConfig {
        let mut needs = PageConfig::default();
        for request in &page.requests {
            let is_own =
                request.thread.as_ref().is_some_and(|thread| thread.kind == ThreadKind::Page);
            let is_large =
                self.sizes.get(&request.file).is_some_and(|size| *size >= LARGE_FILE_BYTES);
            match parted.iter().position(|parted| parted.original == request.file) {
                Some(index) if !needs.modules.contains(&index) => needs.modules.push(index),
                None if is_own && is_large => needs.others.push(reference::url(&request.file)),
                _ => {}
            }
        }
        needs
    }
}
