//! The readers that are at hand for one input.

use super::host_formats::HostFormat;
use crate::disk::Links;
use crate::sandbox::{Session, Source};
use std::collections::HashMap;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

/// A session of the sandbox, together with the formats that the host reads itself.
pub struct Reading {
    pub host: &'static [HostFormat],
    pub links: Links,
    pub streams: Streams,
    guests: Session,
}

/// What came from standard input and from pipes, which can be read only once and may be analysed several times.
pub type Streams = Arc<Mutex<HashMap<PathBuf, Source>>>;

impl Reading {
    pub fn new(
        host: &'static [HostFormat],
        links: Links,
        streams: Streams,
        guests: Session,
    ) -> Self {
        Reading { host, links, streams, guests }
    }
}

impl Deref for Reading {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.guests
    }
}
