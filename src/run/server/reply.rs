//! What the server answers to each request.

use super::compress::{Compressor, Encoded};
use super::link::{Paced, Schedule, Transfer, now};
use super::page;
use super::proxy::Proxy;
use super::service_worker::{self, PAGES, WORKERS};
use super::site::{Encoding, Site};
use crate::model::bench::Link;
use anyhow::{Context, Result};
use http_body_util::{BodyExt, Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Request, Response, StatusCode};
use std::fs;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use tokio::task::spawn_blocking;

type Reply = Response<Either<Either<Full<Bytes>, Incoming>, Paced>>;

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

    fn set_headers(&self, headers: &mut HeaderMap) {
        self.headers.iter().for_each(|(name, _)| drop(headers.remove(name)));
        headers.extend(self.headers.iter().filter(|(_, value)| !value.is_empty()).cloned());
    }
}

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

    fn scheme(&self) -> &'static str {
        if self.is_secure() { "https" } else { "http" }
    }
}

pub(super) struct Host {
    setup: Setup,
    address: SocketAddr,
    schedule: Arc<Schedule>,
    transfers: Mutex<Vec<Arc<Mutex<Transfer>>>>,
}

impl Host {
    pub fn new(setup: Setup, address: SocketAddr) -> Self {
        let schedule = Arc::new(Schedule::new(setup.link));
        Host { setup, address, schedule, transfers: Mutex::default() }
    }

    pub fn url(&self, entry: &str) -> String {
        format!("{}://{}{}{entry}", self.setup.scheme(), self.address, self.setup.hosting.base)
    }

    pub fn endpoint(&self) -> String {
        format!("{}://{}{}", self.setup.scheme(), self.address, self.setup.private_path)
    }

    pub fn transfers(&self) -> Vec<Transfer> {
        let transfers = self.transfers.lock().unwrap();
        transfers.iter().map(|transfer| transfer.lock().unwrap().clone()).collect()
    }

    pub fn any(&self, test: impl Fn(&Transfer) -> bool) -> bool {
        self.transfers.lock().unwrap().iter().any(|transfer| test(&transfer.lock().unwrap()))
    }

    pub async fn reply(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply> {
        let path = request.uri().path().to_string();
        // Another name for this address would let a page from elsewhere read the folder.
        let result = if text(request.headers(), "host") != self.address.to_string() {
            Ok(plain(StatusCode::MISDIRECTED_REQUEST, Bytes::new()))
        } else if let Some(name) = path.strip_prefix(&self.setup.private_path) {
            self.private(name.into(), request.into_body()).await
        } else if path == "/favicon.ico" {
            // The browser asks for this by itself, and no result waits for it.
            Ok(plain(StatusCode::NO_CONTENT, Bytes::new()))
        } else {
            self.public(request).await
        };
        Ok(result.unwrap_or_else(|error| {
            plain(StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}").into())
        }))
    }

    /// Answers our own scripts, at once and not over the link.
    async fn private(self: Arc<Self>, name: String, body: Incoming) -> Result<Reply> {
        let body = body.collect().await?.to_bytes();
        if let Some((destination, url)) = service_worker::handed_over(&name) {
            return Ok(match self.amended(destination, &url, &body, None) {
                Some(amended) => plain(StatusCode::OK, amended.into()),
                None => plain(StatusCode::NO_CONTENT, Bytes::new()),
            });
        }
        let answer = move || self.setup.purpose.answer(&name, body, &self.endpoint());
        let mut reply = plain(StatusCode::OK, spawn_blocking(answer).await??);
        let mut set =
            |name, value| reply.headers_mut().insert(name, HeaderValue::from_static(value));
        set("content-type", "text/javascript");
        set("cache-control", "no-store");
        // A sandboxed frame has an origin of its own.
        set("access-control-allow-origin", "*");
        Ok(reply)
    }

    async fn public(self: Arc<Self>, request: Request<Incoming>) -> Result<Reply> {
        let (uri, asked) = (request.uri(), request.headers().clone());
        let in_site = uri.path().strip_prefix(&self.setup.hosting.base);
        let file = in_site.and_then(|path| self.setup.site.resolve(path));
        let is_folder = |path| self.setup.site.resolve(&format!("{path}/")).is_some();
        let is_read =
            request.method() == hyper::Method::GET || request.method() == hyper::Method::HEAD;
        let is_own = is_read && (file.is_some() || in_site.is_some_and(is_folder));
        if !is_own && let Some(proxy) = Proxy::covering(&self.setup.hosting.proxies, uri.path()) {
            return self.proxied(proxy, request).await;
        }
        if file.is_none() && in_site.is_some_and(is_folder) {
            let query = uri.query().map_or(String::new(), |query| format!("?{query}"));
            let mut reply = plain(StatusCode::FOUND, Bytes::new());
            reply.headers_mut().insert("location", format!("{}/{query}", uri.path()).try_into()?);
            return Ok(reply);
        }
        // A service worker that passes a navigation on keeps this header, but not the destination.
        let is_for_page = text(&asked, "accept").starts_with("text/html");
        let fallback = || self.setup.hosting.page_at(&self.setup.site, uri.path());
        let file = file.or_else(|| is_for_page.then(fallback)?);
        let logged = self.log(&request, Transfer { file, ..Transfer::default() });
        let transfer = logged.lock().unwrap().clone();
        let body = Paced::new(self.schedule.clone(), logged);
        let (head, bytes) =
            spawn_blocking(move || self.file(&transfer, &asked)).await??.into_parts();
        Ok(Response::from_parts(head, Either::Right(body.carrying(bytes).await)))
    }

    fn log(&self, request: &Request<Incoming>, transfer: Transfer) -> Arc<Mutex<Transfer>> {
        let url = request.uri().to_string();
        let destination = text(request.headers(), "sec-fetch-dest").into();
        let logged = Arc::new(Mutex::new(Transfer { url, destination, asked: now(), ..transfer }));
        if request.method() != hyper::Method::HEAD {
            self.transfers.lock().unwrap().push(logged.clone());
        }
        logged
    }

    /// The backend's reply, after the link's latency. Its pages and workers get our scripts too.
    async fn proxied(&self, proxy: &Proxy, mut request: Request<Incoming>) -> Result<Reply> {
        let logged = self.log(&request, Transfer { is_proxied: true, ..Transfer::default() });
        let Transfer { url, destination, .. } = logged.lock().unwrap().clone();
        let _until_the_reply =
            Paced::new(self.schedule.clone(), logged.clone()).carrying(Bytes::new()).await;
        let is_page = PAGES.contains(&&*destination);
        let may_change = is_page || destination.ends_with("worker");
        if may_change {
            request.headers_mut().remove(header::ACCEPT_ENCODING);
        }
        let endpoint = self.endpoint();
        let reply =
            proxy.forward(request, endpoint.trim_end_matches(&self.setup.private_path)).await;
        logged.lock().unwrap().failure = match reply.as_ref().map(Response::status) {
            Ok(status) if status != StatusCode::NOT_FOUND && !status.is_server_error() => None,
            Ok(status) => Some(format!("the backend answered {status}")),
            Err(error) => Some(format!("{error:#}")),
        };
        let Ok(reply) = reply else { return Ok(plain(StatusCode::BAD_GATEWAY, Bytes::new())) };
        let (mut head, body) = reply.into_parts();
        self.setup.hosting.set_headers(&mut head.headers);
        let is_other_file =
            is_page && !text(&head.headers, "content-type").starts_with("text/html");
        let is_encoded = head.headers.contains_key(header::CONTENT_ENCODING);
        if !may_change || is_other_file || is_encoded || head.status == StatusCode::NOT_MODIFIED {
            return Ok(Response::from_parts(head, Either::Left(Either::Right(body))));
        }
        let body = body.collect().await?.to_bytes();
        let body =
            self.amended(&destination, &url, &body, Some(&head.headers)).map_or(body, Bytes::from);
        head.headers.remove(header::CONTENT_LENGTH);
        head.headers.remove(header::TRANSFER_ENCODING);
        self.drop_policy(&mut head.headers, is_page);
        if self.setup.compressor.is_none() {
            // A worker asks for its script once more, and must then get it as it is.
            head.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        }
        Ok(Response::from_parts(head, plain(StatusCode::OK, body).into_body()))
    }

    /// A page has its policy in a tag instead, and a recording has none.
    fn drop_policy(&self, headers: &mut HeaderMap, is_page: bool) {
        if is_page || self.setup.compressor.is_none() {
            headers.remove(header::CONTENT_SECURITY_POLICY);
        }
    }

    fn file(&self, transfer: &Transfer, asked: &HeaderMap) -> Result<Response<Bytes>> {
        let Some(file) = &transfer.file else {
            return Ok(Response::builder().status(StatusCode::NOT_FOUND).body(Bytes::new())?);
        };
        let media_type = self.setup.site.media_type(file);
        let is_page = media_type == "text/html" && transfer.destination != "empty";
        let Encoded { bytes, encoding } = match is_page {
            true => {
                let stored = self.setup.site.stored(file, &[]).context("the file has gone")?;
                self.encoded(self.page(&stored.decoded()?, None))
            }
            false => self.asset(file, transfer, text(asked, "accept-encoding"))?,
        };
        let cache = match (&self.setup.compressor, is_page) {
            (None, _) => "no-store",
            (Some(_), true) => "no-cache",
            (Some(_), false) => "public, max-age=3600",
        };
        // No file changes while it is served, so any tag will do.
        let tag = format!("\"{}\"", bytes.len());
        let is_unchanged = text(asked, "if-none-match") == tag;
        let mut reply = Response::builder()
            .status(if is_unchanged { StatusCode::NOT_MODIFIED } else { StatusCode::OK })
            .header("content-type", if is_page { "text/html; charset=utf-8" } else { &media_type })
            .header("cache-control", cache)
            .header("etag", tag)
            .body(if is_unchanged { Bytes::new() } else { bytes })?;
        let headers = reply.headers_mut();
        if let Some(encoding) = encoding {
            headers.insert("content-encoding", HeaderValue::from_static(encoding.token()));
        }
        self.setup.hosting.set_headers(headers);
        self.drop_policy(headers, is_page);
        Ok(reply)
    }

    /// A page or a worker's script with our scripts in it, unless it needs none or has them.
    fn amended(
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
    fn page(&self, html: &[u8], headers: Option<&HeaderMap>) -> Vec<u8> {
        let Setup { hosting, compressor, private_path, purpose, .. } = &self.setup;
        let of_host = HeaderMap::from_iter(hosting.headers.clone());
        let policies = headers.unwrap_or(&of_host).get_all(header::CONTENT_SECURITY_POLICY);
        let policies: Vec<_> = policies.iter().filter_map(|value| value.to_str().ok()).collect();
        let source = format!("{}://{}:*{private_path}", self.setup.scheme(), self.address.ip());
        let amend =
            |policy: &str| compressor.as_ref().map(|_| page::allow_connection(policy, &source));
        page::prepare(html, &purpose.page_scripts(&self.endpoint()), &policies, &amend)
    }

    fn encoded(&self, bytes: Vec<u8>) -> Encoded {
        match &self.setup.compressor {
            Some(compressor) => compressor.content(bytes.into()),
            None => Encoded { bytes: bytes.into(), encoding: None },
        }
    }

    fn asset(&self, file: &str, transfer: &Transfer, accepted: &str) -> Result<Encoded> {
        let (Setup { site, compressor, .. }, Transfer { destination, url, .. }) =
            (&self.setup, transfer);
        let stored =
            if compressor.is_none() { site.recorded(file) } else { site.stored(file, &[]) };
        let stored = stored.context("the file has gone")?;
        if destination.ends_with("worker")
            && let Some(amended) = self.amended(destination, url, &stored.decoded()?, None)
        {
            return Ok(self.encoded(amended));
        }
        let compressor =
            compressor.as_ref().filter(|_| accepted.contains(Encoding::Brotli.token()));
        if let Some(compressor) = compressor {
            return Ok(compressor.file(&site.stored(file, &Encoding::ALL).context("it has gone")?)?);
        }
        Ok(Encoded { bytes: fs::read(&stored.path)?.into(), encoding: stored.encoding })
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn plain(status: StatusCode, body: Bytes) -> Reply {
    let mut reply = Response::new(Either::Left(Either::Left(Full::new(body))));
    *reply.status_mut() = status;
    reply
}
