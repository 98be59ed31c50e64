//! What a running server knows: its site, its purpose, and the requests so far.

use super::compress::Compressor;
use super::hosting::Hosting;
use super::link::{Schedule, Transfer, now};
use super::site::Site;
use crate::model::bench::Link;
use anyhow::Result;
use hyper::body::{Bytes, Incoming};
use hyper::{HeaderMap, Request};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

/// What the site is served for. It adds scripts to the site, and answers them.
pub trait Purpose: Send + Sync {
    /// The elements that go first in each page.
    fn page_scripts(&self, endpoint: &str) -> String;

    /// What a worker runs in place of its script at this URL, if that is not to run as it is.
    fn worker_script(&self, _url: &str, _script: &[u8], _endpoint: &str) -> Option<Vec<u8>> {
        None
    }

    /// Answers a request for `name` under the endpoint. It may block.
    fn answer(&self, name: &str, body: Bytes, endpoint: &str) -> Result<Bytes>;
}

pub struct Setup {
    pub site: Site,
    pub hosting: Hosting,
    pub link: Link,
    /// With this, replies are compressed and cacheable, and policies hold, as for a real visitor.
    pub compressor: Option<Arc<Compressor>>,
    /// The path of the endpoint, which starts and ends with `/`. Other sites cannot guess it.
    pub private_path: String,
    pub purpose: Arc<dyn Purpose>,
}

impl Setup {
    /// A real visitor gets HTTP/2, and so TLS. A recording does without, since a person's browser would not trust the key.
    pub(super) fn is_secure(&self) -> bool {
        self.compressor.is_some()
    }

    pub(super) fn scheme(&self) -> &'static str {
        if self.is_secure() { "https" } else { "http" }
    }
}

pub(super) struct Host {
    pub setup: Setup,
    pub address: SocketAddr,
    pub schedule: Arc<Schedule>,
    transfers: Mutex<Vec<Arc<Mutex<Transfer>>>>,
}

impl Host {
    pub fn new(setup: Setup, address: SocketAddr) -> Self {
        let schedule = Arc::new(Schedule::new(setup.link));
        Host { setup, address, schedule, transfers: Mutex::default() }
    }

    pub fn origin(&self) -> String {
        format!("{}://{}", self.setup.scheme(), self.address)
    }

    pub fn url(&self, entry: &str) -> String {
        self.origin() + &self.setup.hosting.base + entry
    }

    pub fn endpoint(&self) -> String {
        self.origin() + &self.setup.private_path
    }

    pub fn transfers(&self) -> Vec<Transfer> {
        let transfers = self.transfers.lock().unwrap();
        transfers.iter().map(|transfer| transfer.lock().unwrap().clone()).collect()
    }

    pub fn any(&self, test: impl Fn(&Transfer) -> bool) -> bool {
        self.transfers.lock().unwrap().iter().any(|transfer| test(&transfer.lock().unwrap()))
    }

    pub fn log(&self, request: &Request<Incoming>, transfer: Transfer) -> Arc<Mutex<Transfer>> {
        let url = request.uri().to_string();
        let destination = text(request.headers(), "sec-fetch-dest").into();
        let logged = Arc::new(Mutex::new(Transfer { url, destination, asked: now(), ..transfer }));
        if request.method() != hyper::Method::HEAD {
            self.transfers.lock().unwrap().push(logged.clone());
        }
        logged
    }
}

/// The value of a header, or nothing.
pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
