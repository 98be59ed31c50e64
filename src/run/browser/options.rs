//! What a visit consists of.

use super::find::{Executable, find};
use super::guess::{self, Guess};
use super::toolchain::Toolchain;
use crate::model::bench::Link;
use crate::optimize::site::reference::{decoded, requested_path};
use crate::run::server::{Compressor, Hosting, Purpose, Server, Setup, Site};
use anyhow::{Result, bail};
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// Where our scripts reach the server. It is random, so that no other page can post there.
pub(super) static PRIVATE_PATH: LazyLock<String> =
    LazyLock::new(|| format!("/.hints-{:016x}/", RandomState::new().hash_one(0)));

#[derive(Clone)]
pub struct Options {
    /// The first page, from the site's folder, with any query. An empty path is `index.html`.
    pub entry: String,
    /// JavaScript that plays the user in each page.
    pub actions: Option<String>,
    /// The JavaScript expression that is truthy once the result is there.
    pub until: Option<String>,
    /// What `until` stands for, if the user gave none.
    pub guess: Option<Arc<Guess>>,
    pub timeout: Duration,
    /// Whether a page error is a warning, and not the end of the visit.
    pub ignore_errors: bool,
    pub hosting: Hosting,
    /// The name or the path of the browser, if the user chose one.
    pub browser: Option<PathBuf>,
    pub browser_flags: Vec<OsString>,
    /// How many visits a recording sums.
    pub recorded_visits: u32,
    /// The link of a timed visit.
    pub link: Link,
    /// Whether a timed visit is followed by one with warm caches.
    pub repeat_visit: bool,
}

impl Options {
    /// Whether they say when a visit ends.
    pub fn has_end(&self) -> bool {
        self.until.is_some() || self.actions.is_some()
    }

    /// If they do not, finds that out from the site, and gives a note that says how.
    pub fn guess_end(&mut self, site: &Site) -> Option<String> {
        if self.has_end() {
            return None;
        }
        let guess = Guess::new(self.first_page(site).and_then(|page| Toolchain::of(site, &page)));
        self.until = Some(guess::UNTIL.into());
        Some(self.guess.insert(guess.into()).note())
    }

    /// Whether a visit ends at a moment that can be timed. A recording may show that it does not.
    pub fn can_be_timed(&self) -> bool {
        self.guess.as_ref().is_none_or(|guess| guess.can_be_timed())
    }

    /// The file of the site that a visit opens first.
    pub fn first_page(&self, site: &Site) -> Option<String> {
        self.hosting.page_at(site, &self.entry_path())
    }

    /// The path on the host that a browser asks for first.
    fn entry_path(&self) -> String {
        requested_path(&format!("{}{}", self.hosting.base, self.entry))
    }

    pub(super) fn executable(&self) -> Result<Executable> {
        find(self.browser.as_deref())
    }

    /// Serves the site: with a compressor as a visitor gets it, and without one as fast as can be.
    pub(super) fn serve(
        &self,
        site: &Site,
        purpose: Arc<dyn Purpose>,
        compressor: Option<Arc<Compressor>>,
    ) -> Result<Server> {
        let path = self.entry_path();
        if self.first_page(site).is_none() && !self.hosting.is_proxied(&path) {
            let path = path.strip_prefix(&self.hosting.base).unwrap_or(&self.entry);
            let (name, page) =
                (&site.name, decoded(if path.is_empty() { "index.html" } else { path }));
            match site.bad_link(path) {
                Some(cause) => bail!("{name}: {page} is not served, since {cause}"),
                None if !path.is_empty() && !path.contains('.') => {
                    bail!(
                        "{name} has no {page}; if that is a route of the app, add --fallback index.html"
                    )
                }
                None => bail!("{name} has no {page}; name the first page with --entry"),
            }
        }
        Server::start(Setup {
            site: site.clone(),
            hosting: self.hosting.clone(),
            link: if compressor.is_some() { self.link } else { Link::UNLIMITED },
            compressor,
            private_path: PRIVATE_PATH.clone(),
            purpose,
        })
    }
}
