//! The two headers that isolate a page, which threads need.
//!
//! A site may take another way with them, such as loading another module. Few hosts send them, so a
//! visit gets them only if the user asks or the site fails without them.

use super::options::Options;
use super::time::Timer;
use crate::run::server::Site;
use anyhow::Result;
use hyper::header::{HeaderName, HeaderValue};
use std::sync::OnceLock;

const HEADERS: [(&str, &str); 2] = [
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-embedder-policy", "credentialless"),
];

/// Decides whether the visits of one command get the headers.
pub struct Isolation {
    plain: Timer,
    /// `None` if the user has decided.
    isolated: Option<Timer>,
    /// The name of the site that failed without the headers and worked with them.
    needed_by: OnceLock<String>,
}

impl Isolation {
    pub fn new(plain: Timer) -> Self {
        let isolated = isolated(&plain.options).map(|options| Timer { options, ..plain.clone() });
        Isolation { plain, isolated, needed_by: OnceLock::new() }
    }

    /// What makes the visits from now on.
    pub fn timer(&self) -> &Timer {
        self.needed_by.get().and(self.isolated.as_ref()).unwrap_or(&self.plain)
    }

    /// What makes a second try, if this site would get one.
    fn second_try(&self, site: &Site) -> Option<&Timer> {
        self.isolated.as_ref().filter(|_| self.needed_by.get().is_none() && site.may_use_threads())
    }

    /// Visits a site of the user's. If that fails and a second try with the headers works, they stay.
    pub fn visit<T>(&self, site: &Site, visit: impl Fn(&Timer) -> Result<T>) -> Result<T> {
        visit(self.timer()).or_else(|failure| {
            let result =
                self.second_try(site).and_then(|timer| visit(timer).ok()).ok_or(failure)?;
            self.needed_by.get_or_init(|| site.name.clone());
            Ok(result)
        })
    }

    /// Makes such a visit only to decide, unless it could change nothing.
    pub fn decide(&self, site: &Site, visit: impl Fn(&Timer) -> Result<()>) -> Result<()> {
        self.second_try(site).map_or(Ok(()), |_| self.visit(site, visit))
    }

    /// The name of the site that has needed the headers, and the warning for it.
    pub fn warning(&self) -> Option<(&str, String)> {
        let warning = format!(
            "the site failed without the isolation headers that threads need, so the later visits \
             got them. Your host must send them too. To save the first try, add {}",
            flags()
        );
        Some((self.needed_by.get()?, warning))
    }
}

/// The options for a person's own visits, which get no second try, and a warning if they have the headers.
pub fn by_hand(options: &Options, site: &Site) -> (Options, Option<String>) {
    let Some(isolated) = isolated(options).filter(|_| site.shares_memory()) else {
        return (options.clone(), None);
    };
    let warning = format!(
        "the site has a module with shared memory, so it gets the isolation headers that threads \
         need, as with {}. If your host does not send them, add --header '{}:'",
        flags(),
        HEADERS[0].0
    );
    (isolated, Some(warning))
}

/// The same options with the headers, unless the user has named one of them.
fn isolated(options: &Options) -> Option<Options> {
    let headers = HEADERS
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    let is_ours = |name: &HeaderName| headers.iter().any(|(ours, _)| ours == name);
    if options.hosting.headers.iter().any(|(name, _)| is_ours(name)) {
        return None;
    }
    let mut options = options.clone();
    options.hosting.headers.extend(headers);
    Some(options)
}

fn flags() -> String {
    HEADERS.map(|(name, value)| format!("--header '{name}: {value}'")).join(" ")
}
