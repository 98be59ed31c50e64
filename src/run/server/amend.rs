//! Puts our scripts into pages and workers, wherever those come from.

use super::host::{Host, Setup};
use super::page;
use super::service_worker::{self, PAGES, WORKERS};
use crate::optimize::site::policy::Policy;
use hyper::header::{self, HeaderMap};

impl Host {
    /// A page or a worker's script with our scripts in it, unless it needs none or has them.
    pub fn amended(
        &self,
        destination: &str,
        url: &str,
        body: &[u8],
        headers: Option<&HeaderMap>,
    ) -> Option<Vec<u8>> {
        let Setup { compressor, private_path, purpose, .. } = &self.setup;
        match destination {
            _ if memchr::memmem::find(body, private_path.as_bytes()).is_some() => None,
            _ if PAGES.contains(&destination) => Some(self.page(body, headers)),
            _ if WORKERS.contains(&destination) => {
                purpose.worker_script(url, body, &self.endpoint())
            }
            "serviceworker" => {
                // Only a recording changes workers.
                let workers = if compressor.is_none() { &WORKERS[..] } else { &[] };
                Some(service_worker::prepare(body, private_path, &[&PAGES, workers].concat()))
            }
            _ => None,
        }
    }

    /// It has the policies of these headers, or else those of the host.
    pub fn page(&self, html: &[u8], headers: Option<&HeaderMap>) -> Vec<u8> {
        let Setup { hosting, compressor, private_path, purpose, .. } = &self.setup;
        let of_host = HeaderMap::from_iter(hosting.headers.clone());
        let policies = headers.unwrap_or(&of_host).get_all(header::CONTENT_SECURITY_POLICY);
        let policies: Vec<_> = policies.iter().filter_map(|value| value.to_str().ok()).collect();
        let source = format!("{}://{}:*{private_path}", self.setup.scheme(), self.address.ip());
        let amend = |policy: Policy| compressor.as_ref().map(|_| policy.with_connection(&source));
        page::prepare(html, &purpose.page_scripts(&self.endpoint()), &policies, &amend)
    }

    /// A page has its policy in a tag instead, and a recording has none.
    pub fn drop_policy(&self, headers: &mut HeaderMap, is_page: bool) {
        if is_page || self.setup.compressor.is_none() {
            headers.remove(header::CONTENT_SECURITY_POLICY);
        }
    }
}
