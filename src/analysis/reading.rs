//! The readers that are at hand for one input.

use super::host_formats::HostFormat;
use crate::disk::Links;
use crate::sandbox::Session;
use std::ops::Deref;

/// A session of the sandbox, together with the formats that the host reads itself.
pub struct Reading {
    pub host: &'static [HostFormat],
    pub links: Links,
    guests: Session,
}

impl Reading {
    pub fn new(host: &'static [HostFormat], links: Links, guests: Session) -> Self {
        Reading { host, links, guests }
    }
}

impl Deref for Reading {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.guests
    }
}
