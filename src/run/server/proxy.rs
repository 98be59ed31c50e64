//! Passes the requests for some paths on to the site's backend.
//!
//! It connects only to the address that the user has named, and follows no redirect. It makes no
//! request of its own, and never repeats one.

use anyhow::{Context, Error, Result, ensure};
use hyper::body::Incoming;
use hyper::client::conn::http1;
use hyper::header::{HOST, HeaderMap, HeaderName, LOCATION, ORIGIN};
use hyper::http::uri::{Authority, Uri};
use hyper::{Request, Response, StatusCode, upgrade};
use hyper_util::rt::TokioIo;
use std::str::FromStr;
use tokio::net::TcpStream;

#[derive(Clone)]
pub struct Proxy {
    /// With no `/` at its end, so that of the whole host is empty.
    path: String,
    backend: Authority,
}

impl FromStr for Proxy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str = "write it as `/api=http://localhost:8080`";
        let (path, url) = text.split_once('=').filter(|it| it.0.starts_with('/')).context(FORM)?;
        let url: Uri = url.parse().ok().context(FORM)?;
        ensure!(url.scheme_str() != Some("https"), "only a backend with plain HTTP can be reached");
        let backend = url.authority().filter(|_| url.scheme_str() == Some("http")).context(FORM)?;
        let port = backend.port_u16().map_or(String::new(), |port| format!(":{port}"));
        ensure!(
            !backend.host().is_empty() && *backend == *format!("{}{port}", backend.host()),
            FORM
        );
        ensure!(
            url.path() == "/" && url.query().is_none(),
            "a request keeps its path, so give the backend's address without one"
        );
        Ok(Proxy { path: path.trim_end_matches('/').into(), backend: backend.clone() })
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
        let origin = format!("http://{}", self.backend);
        let reply = self.exchange(request, own_origin, &origin).await;
        let mut reply = reply.with_context(|| format!("{origin} did not answer"))?;
        replace_origin(reply.headers_mut(), LOCATION, &origin, own_origin);
        Ok(reply)
    }

    async fn exchange(
        &self,
        mut request: Request<Incoming>,
        own_origin: &str,
        origin: &str,
    ) -> Result<Response<Incoming>> {
        *request.uri_mut() = request.uri().path_and_query().context("no path")?.clone().into();
        request.headers_mut().insert(HOST, self.backend.as_str().parse()?);
        replace_origin(request.headers_mut(), ORIGIN, own_origin, origin);
        let browser = upgrade::on(&mut request);
        let host = self.backend.host().trim_matches(['[', ']']);
        let stream = TcpStream::connect((host, self.backend.port_u16().unwrap_or(80))).await?;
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

/// Changes a header's address if it has the origin `from`.
fn replace_origin(headers: &mut HeaderMap, name: HeaderName, from: &str, to: &str) {
    let rest = headers.get(&name).and_then(|value| value.to_str().ok()?.strip_prefix(from));
    let rest = rest.filter(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']));
    if let Some(Ok(value)) = rest.map(|rest| format!("{to}{rest}").parse()) {
        headers.insert(name, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_goes_to_the_backend_of_the_longest_that_it_lies_under() {
        let proxies = ["/api/v2/=http://[::1]:2", "/api=http://localhost:1/"];
        let proxies = proxies.map(|text| text.parse::<Proxy>().unwrap());
        let port = |path| Proxy::covering(&proxies, path)?.backend.port_u16();
        let paths = ["/api", "/api/v21", "/api/v2", "/api/v2/a", "/apis", "/"];
        assert_eq!(paths.map(port), [Some(1), Some(1), Some(2), Some(2), None, None]);
        assert!(Proxy::covering(&["/=http://localhost".parse().unwrap()], "/a").is_some());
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
        for (value, expected) in [("http://a:1/b", "ours/b"), ("http://a:12", "http://a:12")] {
            let mut headers = HeaderMap::from_iter([(LOCATION, value.parse().unwrap())]);
            replace_origin(&mut headers, LOCATION, "http://a:1", "ours");
            assert_eq!(headers[LOCATION], expected);
        }
    }
}
