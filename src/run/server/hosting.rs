//! What a site's real host does besides sending its files.

use super::proxy::Proxy;
use super::site::Site;
use hyper::header::{HeaderMap, HeaderName, HeaderValue};

/// How the site's real host serves it.
#[derive(Clone)]
pub struct Hosting {
    /// The path of the site on its host. It starts and ends with `/`.
    pub base: String,
    /// These replace the server's own. One with no value only removes it.
    pub headers: Vec<(HeaderName, HeaderValue)>,
    /// The file that a browser gets when it opens a page that the site does not have.
    pub fallback: Option<String>,
    /// Under their paths, the backend gets each request that no file of the site answers.
    pub proxies: Vec<Proxy>,
}

impl Hosting {
    /// The file that a browser gets when it opens this path on the host.
    pub fn page_at(&self, site: &Site, path: &str) -> Option<String> {
        let fallback = || self.fallback.clone().filter(|_| !self.is_proxied(path));
        site.page_at(path.strip_prefix(&self.base)?).or_else(fallback)
    }

    pub fn is_proxied(&self, path: &str) -> bool {
        Proxy::covering(&self.proxies, path).is_some()
    }

    /// The backend that gets a request for this path. To read a file or a folder of the site needs none.
    pub(super) fn backend_for(&self, site: &Site, path: &str, is_read: bool) -> Option<&Proxy> {
        let has = |path: &str| site.resolve(path).or_else(|| site.resolve(&format!("{path}/")));
        let is_own = || is_read && path.strip_prefix(&self.base).and_then(has).is_some();
        Proxy::covering(&self.proxies, path).filter(|_| !is_own())
    }

    pub(super) fn set_headers(&self, headers: &mut HeaderMap) {
        self.headers.iter().for_each(|(name, _)| drop(headers.remove(name)));
        headers.extend(self.headers.iter().filter(|(_, value)| !value.is_empty()).cloned());
    }
}
