//! The reply for a file of the site, with the headers and the encoding that a static host would give it.

use super::compress::Encoded;
use super::host::{Host, Setup, text};
use super::link::Transfer;
use super::site::Encoding;
use anyhow::{Context, Result};
use hyper::body::Bytes;
use hyper::header::{HeaderMap, HeaderValue};
use hyper::{Response, StatusCode};
use std::fs;

impl Host {
    pub fn file(&self, transfer: &Transfer, asked: &HeaderMap) -> Result<Response<Bytes>> {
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
