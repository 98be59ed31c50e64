//! What a visit needs beside its watch.

use super::Options;
use super::stop::Waiter;
use crate::run::server::{Server, Site};

pub struct Stage<'a> {
    pub options: &'a Options,
    pub site: &'a Site,
    pub server: &'a Server,
    pub waiter: &'a Waiter,
    /// Whether the page is waiting for work of ours, which does not count towards its timeout.
    pub is_held_up: &'a dyn Fn() -> bool,
}
