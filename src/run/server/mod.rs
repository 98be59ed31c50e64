//! Serves a site on the loopback address, as a static host would, over a link of a given speed.

mod amend;
mod compress;
mod files;
mod host;
mod hosting;
mod link;
mod page;
mod proxy;
mod reply;
mod service_worker;
mod site;
mod threads;
mod tls;

pub use compress::{BROTLI_QUALITY, Compressor, brotli};
pub use host::{Purpose, Setup};
pub use hosting::Hosting;
pub use link::{Transfer, now};
pub use page::script_element;
pub use proxy::Proxy;
pub use site::{Encoding, Site};
pub use tls::key_digest;

use anyhow::{Context, Result};
use host::Host;
use http_body_util::{Either, Empty};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper::{Method, Request};
use hyper_util::rt::{TokioExecutor, TokioIo};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

/// It stops when it is dropped.
pub struct Server {
    host: Arc<Host>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(setup: Setup) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let listener = listener.context("cannot listen on the loopback address")?;
        let tls = setup.is_secure().then(tls::acceptor).transpose()?;
        let host = Arc::new(Host::new(setup, listener.local_addr()?));
        let (stop, stopped) = oneshot::channel();
        runtime.spawn(accept(listener, tls, host.clone()));
        let thread = thread::spawn(move || {
            // Nothing is ever sent: the wait ends when the sender is dropped.
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        });
        Ok(Server { host, running: Some((stop, thread)) })
    }

    /// The address of a page, from its path in the site.
    pub fn url(&self, entry: &str) -> String {
        self.host.url(entry)
    }

    /// The address under which [`Purpose::answer`] is asked.
    pub fn endpoint(&self) -> String {
        self.host.endpoint()
    }

    /// Tells whether a `GET` of a path would go on to a backend.
    pub fn reaches_backend(&self) -> impl Fn(&str) -> bool + use<> {
        let Setup { site, hosting, .. } = &self.host.setup;
        let (site, hosting) = (site.clone(), hosting.clone());
        move |path| hosting.backend_for(&site, path, true).is_some()
    }

    /// Whether a missing file was asked for with one of these `Sec-Fetch-Dest` headers.
    pub fn has_missed(&self, destinations: &[&str]) -> bool {
        self.host.any(|it| it.is_missing() && destinations.contains(&it.destination.as_str()))
    }

    /// The requests that came at this time or later, in order.
    pub fn transfers_since(&self, time: f64) -> Vec<Transfer> {
        self.host.transfers().into_iter().filter(|transfer| transfer.asked >= time).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic of that thread has been printed already.
            let _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, host: Arc<Host>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // The process may be out of file descriptors for a moment.
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        // Without this, the system would hold back the small pieces of a slow link.
        let _ = stream.set_nodelay(true);
        // An error here is the browser's hanging up, which is its right.
        tokio::spawn(serve(stream, tls.clone(), host.clone()));
    }
}

async fn serve(stream: TcpStream, tls: Option<TlsAcceptor>, host: Arc<Host>) -> Result<()> {
    let Some(tls) = tls else { return serve_http1(stream, host).await };
    let stream = tls.accept(stream).await?;
    if stream.get_ref().1.alpn_protocol() != Some(tls::HTTP2) {
        return serve_http1(stream, host).await;
    }
    let service = service_fn(move |request: Request<Incoming>| {
        let is_head = request.method() == Method::HEAD;
        let reply = host.clone().reply(tls::as_http1(request));
        async move {
            anyhow::Ok(match reply.await? {
                reply if is_head => tls::without_body::<_, Empty<Bytes>>(reply).map(Either::Left),
                reply => reply.map(Either::Right),
            })
        }
    });
    let mut builder = http2::Builder::new(TokioExecutor::new());
    // The defaults guard a public server. Here they would cut off a page with many cookies, or one that cancels many requests.
    builder.max_header_list_size(1 << 20).max_pending_accept_reset_streams(1 << 16);
    Ok(builder.serve_connection(TokioIo::new(stream), service).await?)
}

async fn serve_http1(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    host: Arc<Host>,
) -> Result<()> {
    let service = service_fn(move |request| host.clone().reply(request));
    Ok(http1::Builder::new()
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades()
        .await?)
}
