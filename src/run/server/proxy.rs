//! Passes the requests for some paths on to the site's backend.
//!
//! It connects only to the address that the user has named, and follows no redirect. It makes no
//! request of its own, and never repeats one.

use crate::optimize::site::reference::requested_path;
use anyhow::{Context, Error, Result, ensure};
use hyper::body::Incoming;
use hyper::client::conn::http1;
use hyper::header::{HOST, LOCATION, ORIGIN};
use hyper::{Request, Response, StatusCode, upgrade};
use hyper_util::rt::TokioIo;
use std::str::FromStr;
use tokio::net::TcpStream;
use url::{Position, Url};

#[derive(Clone)]
pub struct Proxy {
    /// With no `/` at its end, so that of the whole host is empty.
    path: String,
    backend: Url,
}

impl FromStr for Proxy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "write it as `/api=http://localhost:8080`";
        let (path, url) = text.split_once('=').filter(|it| it.0.starts_with('/')).context(FORM)?;
        let url = Url::parse(url).ok().context(FORM)?;
        ensure!(url.scheme() != "https", "only a backend with plain HTTP can be reached");
        ensure!(&url[..Position::BeforeHost] == "http://", FORM);
        ensure!(
            url.path() == "/" && url.query().is_none(),
            "a request keeps its path, so give the backend's address without one"
        );
        Ok(Proxy { path: requested_path(path).trim_end_matches('/').into(), backend: url })
    }
}

impl Proxy {
    /// The one with the longest path that this path lies under.
    pub fn covering<'a>(proxies: &'a [Proxy], path: &str) -> Option<&'a Proxy> {
        let covers = |proxy: &&Proxy| {
            path.strip_prefix(&proxy.path).is_some_and(|it| it.is_empty() || it.starts_with('/'))
        };
        proxies.iter().filter(covers).max_by_key(|proxy| proxy.path.len())
    }

    /// Gives the backend's reply. To the backend, the request seems to come from a page of its own.
    pub(super) async fn forward(
        &self,
        request: Request<Incoming>,
        own_origin: &str,
    ) -> Result<Response<Incoming>> {
        let reply = self.exchange(request, own_origin).await;
        let mut reply = reply.with_context(|| format!("{} did not answer", self.origin()))?;
        let location = reply.headers().get(LOCATION).and_then(|it| it.to_str().ok());
        if let Some(location) = location.and_then(|it| self.moved(it, own_origin)) {
            reply.headers_mut().insert(LOCATION, location.parse()?);
        }
        Ok(reply)
    }

    fn origin(&self) -> &str {
        &self.backend[..Position::BeforePath]
    }

    /// The same address on our own server, if it names the backend.
    fn moved(&self, address: &str, own_origin: &str) -> Option<String> {
        let url = Url::parse(own_origin).ok()?.join(address).ok()?;
        // An address with no scheme gets that of our server, which may differ from the backend's.
        let is_backend = url.authority() == self.backend.authority()
            && (url.scheme() == "http" || Url::parse(address).is_err());
        is_backend.then(|| format!("{own_origin}{}", &url[Position::BeforePath..]))
    }

    async fn exchange(
        &self,
        mut request: Request<Incoming>,
        own_origin: &str,
    ) -> Result<Response<Incoming>> {
        *request.uri_mut() = request.uri().path_and_query().context("no path")?.clone().into();
        request.headers_mut().insert(HOST, self.backend.authority().parse()?);
        if request.headers().get(ORIGIN).is_some_and(|origin| origin == own_origin) {
            request.headers_mut().insert(ORIGIN, self.origin().parse()?);
        }
        let browser = upgrade::on(&mut request);
        let host = self.backend[Position::BeforeHost..Position::AfterHost].trim_matches(['[', ']']);
        let stream = TcpStream::connect((host, self.backend.port().unwrap_or(80))).await?;
        stream.set_nodelay(true)?;
        let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection.with_upgrades());
        let mut reply = sender.send_request(request).await?;
        if reply.status() == StatusCode::SWITCHING_PROTOCOLS {
            let backend = upgrade::on(&mut reply);
            // An error here is one side's hanging up, which the other then sees.
            tokio::spawn(async move {
                let [mut a, mut b] = [browser.await?, backend.await?].map(TokioIo::new);
                anyhow::Ok(tokio::io::copy_bidirectional(&mut a, &mut b).await?)
            });
        }
        Ok(reply)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_goes_to_the_backend_of_the_longest_that_it_lies_under() {
        let proxies = ["/api/v2/=http://[::1]:2", "/api=http://localhost:1/"];
        let proxies = proxies.map(|text| text.parse::<Proxy>().unwrap());
        let port = |path| Proxy::covering(&proxies, path)?.backend.port();
        let paths = ["/api", "/api/v21", "/api/v2", "/api/v2/a", "/apis", "/"];
        assert_eq!(paths.map(port), [Some(1), Some(1), Some(2), Some(2), None, None]);
        assert!(Proxy::covering(&["/=http://localhost".parse().unwrap()], "/a").is_some());
        assert!(
            Proxy::covering(&["/é b=http://localhost".parse().unwrap()], "/%C3%A9%20b").is_some()
        );
    }

    #[test]
    fn an_address_that_could_be_taken_in_two_ways_is_refused() {
        for url in ["", "localhost:1", "https://localhost", "http://localhost/a", "http://:1"] {
            assert!(format!("/a={url}").parse::<Proxy>().is_err(), "{url}");
        }
        for text in ["/a", "a=http://localhost", "/=http://a@localhost", "/=http://localhost:99999"]
        {
            assert!(text.parse::<Proxy>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_the_very_origin_is_replaced() {
        let proxy: Proxy = "/=HTTP://LocalHost:80".parse().unwrap();
        for (address, path) in [
            ("http://localhost/b?c#d", Some("/b?c#d")),
            ("HTTP://LOCALHOST:80\\b", Some("/b")),
            ("//localhost/b", Some("/b")),
            ("http://localhost:801", None),
            ("https://localhost/b", None),
            ("/b", None),
            ("b", None),
        ] {
            for own in ["http://127.0.0.1:1", "https://127.0.0.1:1"] {
                let expected = path.map(|path| format!("{own}{path}"));
                assert_eq!(proxy.moved(address, own), expected, "{address}");
            }
        }
    }
}
