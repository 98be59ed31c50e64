//! What the server answers to each request.

use super::host::{Host, text};
use super::link::{Paced, Transfer};
use super::proxy::Proxy;
use super::service_worker::{self, PAGES};
use anyhow::Result;
use http_body_util::{BodyExt, Either, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Request, Response, StatusCode};
use std::sync::Arc;
use tokio::task::spawn_blocking;

type Reply = Response<Either<Either<Full<Bytes>, Incoming>, Paced>>;

impl Host {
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
        if let Some(proxy) = self.setup.hosting.backend_for(&self.setup.site, uri.path(), is_read) {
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
        let reply = proxy.forward(request, &self.origin()).await;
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
}

fn plain(status: StatusCode, body: Bytes) -> Reply {
    let mut reply = Response::new(Either::Left(Either::Left(Full::new(body))));
    *reply.status_mut() = status;
    reply
}
