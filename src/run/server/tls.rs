//! HTTP/2, which browsers speak only over TLS. The key is made for one command, and is never stored.

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::body::Body;
use hyper::header::{self, HeaderValue};
use hyper::{Request, Response, Version};
use rcgen::{CertifiedKey, KeyPair, PublicKeyData};
use sha2::{Digest, Sha256};
use std::net::Ipv4Addr;
use std::sync::{Arc, LazyLock};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;

pub const HTTP2: &[u8] = b"h2";

static KEY: LazyLock<CertifiedKey<KeyPair>> = LazyLock::new(|| {
    let key = rcgen::generate_simple_self_signed([Ipv4Addr::LOCALHOST.to_string()]);
    key.expect("the system gives random numbers")
});

/// The SHA-256 of the public key in base64, by which Chromium is told to trust this key alone.
pub fn key_digest() -> String {
    BASE64_STANDARD.encode(Sha256::digest(KEY.signing_key.subject_public_key_info()))
}

pub fn acceptor() -> anyhow::Result<TlsAcceptor> {
    let key = PrivateKeyDer::Pkcs8(KEY.signing_key.serialize_der().into());
    // Ring has no post-quantum key exchange, which the loopback address does not need. The other provider is a large C build.
    #[allow(deprecated)]
    let config = ServerConfig::builder_with_provider(ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions()?.with_no_client_auth();
    let mut config = config.with_single_cert(vec![KEY.cert.der().clone()], key)?;
    // A browser opens a WebSocket over HTTP/1.1.
    config.alpn_protocols = vec![HTTP2.into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

/// The same request as HTTP/1.1 has it, so that the rest of the server knows only one form.
pub fn as_http1<B>(mut request: Request<B>) -> Request<B> {
    let uri = std::mem::take(request.uri_mut());
    *request.uri_mut() = uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
    *request.version_mut() = Version::HTTP_11;
    let headers = request.headers_mut();
    if let Some(Ok(host)) = uri.authority().map(|host| host.as_str().parse()) {
        headers.insert(header::HOST, host);
    }
    let cookies = Vec::from_iter(headers.get_all(header::COOKIE).iter().map(|it| it.as_bytes()));
    if let (2.., Ok(all)) = (cookies.len(), HeaderValue::from_bytes(&cookies.join(&b"; "[..]))) {
        headers.insert(header::COOKIE, all);
    }
    request
}

/// The reply to a `HEAD` request, whose body hyper leaves out only in HTTP/1.1.
pub fn without_body<B: Body, Empty: Default>(reply: Response<B>) -> Response<Empty> {
    let (mut head, body) = reply.into_parts();
    if let Some(length) = body.size_hint().exact() {
        head.headers.entry(header::CONTENT_LENGTH).or_insert(length.into());
    }
    Response::from_parts(head, Empty::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_and_the_cookies_each_become_one_header() {
        let request = Request::get("https://127.0.0.1:1/a?b").header("cookie", "c=1");
        let request = as_http1(request.header("cookie", "d=2").body(()).unwrap());
        assert_eq!(request.uri(), "/a?b");
        assert_eq!(request.headers()["host"], "127.0.0.1:1");
        assert_eq!(Vec::from_iter(request.headers().get_all("cookie")), ["c=1; d=2"]);
    }
}
