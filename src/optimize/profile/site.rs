//! The profile of a whole site: what each of its modules did, and how the site loaded it.

use super::Profile;
use super::evidence::Use;
pub use super::evidence::{Thread, ThreadKind};
use crate::model::Problem;
use crate::optimize::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::{HashMap, HashSet};

/// A file in a site is named by its path from the site's folder, with `/`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct SiteProfile {
    /// In the order in which they were opened.
    pub pages: Vec<Page>,
    /// In the order in which they were first compiled.
    pub modules: Vec<SiteModule>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page {
    pub path: String,
    /// Whether it was only ever opened in a frame. Its requests are then those of the outer page.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub frame: bool,
    /// What the page, its frames and its workers asked for before the result, in that order.
    pub requests: Vec<Request>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// The path and the query, as the browser sent them.
    pub url: String,
    pub file: String,
    /// The `Sec-Fetch-Dest` header, such as `script`, `worker`, or `empty` for a `fetch`.
    pub destination: String,
    /// These two are known if a script asked for it, and not a tag or an `import`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Fetcher>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thread: Option<Thread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fetcher {
    Fetch,
    Xhr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Compile {
    /// The member of `WebAssembly` that was called, such as `instantiateStreaming` or `Module`.
    pub api: String,
    pub thread: Thread,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteModule {
    /// The file that is this module. [`Page::requests`] say who downloaded it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The file that holds this module in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base64_in: Option<String>,
    /// The [`digest`] of the whole module. It is empty if the profile is not that of a site.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub sha256: String,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub bytes: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compiles: Vec<Compile>,
    /// The threads that instantiated it from a `WebAssembly.Module` that another had compiled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub posted_to: Vec<Thread>,
    /// What each thread that fetched it did with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<Use>,
    #[serde(flatten, skip_serializing)]
    pub profile: Profile,
}

fn is_zero(bytes: &u64) -> bool {
    *bytes == 0
}

/// SHA-256, in lower-case hex.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl From<Profile> for SiteModule {
    fn from(profile: Profile) -> Self {
        let (file, base64_in, sha256, bytes, compiles, posted_to, uses) = Default::default();
        SiteModule { file, base64_in, sha256, bytes, compiles, posted_to, uses, profile }
    }
}

/// The profile of a program.
impl From<Profile> for SiteProfile {
    fn from(profile: Profile) -> Self {
        SiteProfile { pages: Vec::new(), modules: vec![profile.into()] }
    }
}

impl SiteModule {
    /// For messages.
    pub fn name(&self) -> String {
        match (&self.file, &self.base64_in) {
            (Some(file), _) => file.clone(),
            (None, Some(holder)) => format!("base64 in {holder}"),
            (None, None) => format!("module {:.8}", self.profile.code.sha256),
        }
    }
}

impl SiteProfile {
    /// Sums the counts of each module, and joins the lists in the order of first appearance.
    pub fn merge(profiles: Vec<SiteProfile>) -> Result<SiteProfile> {
        let (mut merged, mut places) = (SiteProfile::default(), HashMap::new());
        let (mut pages, mut counts) = (Vec::new(), Vec::new());
        for profile in profiles {
            pages.extend(profile.pages);
            for mut module in profile.modules {
                let key = (module.sha256.clone(), module.profile.code.sha256.clone());
                let place = *places.entry(key).or_insert(counts.len());
                let called = std::mem::take(&mut module.profile.called);
                let profile = Profile { called, ..module.profile.clone() };
                if let Some(kept) = merged.modules.get_mut(place) {
                    kept.compiles.extend(module.compiles);
                    kept.posted_to.extend(module.posted_to);
                    kept.uses.extend(module.uses);
                } else {
                    merged.modules.push(module);
                    counts.push(Vec::new());
                }
                counts[place].push(profile);
            }
        }
        merged.add_pages(pages);
        let mut files = HashSet::new();
        for (module, counts) in merged.modules.iter_mut().zip(counts) {
            if let Some(file) = module.file.clone().filter(|file| !files.insert(file.clone())) {
                return Err(Problem::error(format!(
                    "the profiles are of different builds of {file}"
                )));
            }
            module.profile = Profile::merge(counts)?;
            drop_repeats(&mut module.compiles, Compile::clone);
            drop_repeats(&mut module.posted_to, Thread::clone);
            drop_repeats(&mut module.uses, Use::clone);
        }
        Ok(merged)
    }

    /// A page that is there already gains the requests that it does not have yet.
    pub fn add_pages(&mut self, pages: Vec<Page>) {
        let mut places = HashMap::new();
        for page in std::mem::take(&mut self.pages).into_iter().chain(pages) {
            let place = *places.entry(page.path.clone()).or_insert(self.pages.len());
            if let Some(kept) = self.pages.get_mut(place) {
                kept.frame &= page.frame;
                kept.requests.extend(page.requests);
            } else {
                self.pages.push(page);
            }
        }
        for page in &mut self.pages {
            drop_repeats(&mut page.requests, |request| request.url.clone());
        }
    }

    /// The URLs under which a file was asked for.
    pub fn urls_of(&self, file: &str) -> impl Iterator<Item = &str> {
        let requests = self.pages.iter().flat_map(|page| &page.requests);
        requests.filter(move |request| request.file == file).map(|request| request.url.as_str())
    }
}

fn drop_repeats<T, K: Eq + std::hash::Hash>(list: &mut Vec<T>, key: fn(&T) -> K) {
    let mut seen = HashSet::new();
    list.retain(|item| seen.insert(key(item)));
}
