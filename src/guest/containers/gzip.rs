//! gzip (RFC 1952).

use super::compression::only_entry;
use crate::format::{About, Claim, Confidence, Entry, Format, Page, Role};
use crate::input::{Input, Output, Stream, copy};
use crate::model::{Error, Result};
use flate2::bufread::GzDecoder;

const MAGIC: &[u8] = b"\x1f\x8b\x08";

pub struct Gzip;

impl Format for Gzip {
    fn about(&self) -> About {
        About {
            name: "gzip",
            description: "gzip compression",
            role: Role::Compression,
            patterns: &["*.gz", "*.tgz", "*.unityweb"],
        }
    }

    fn probe(&self, input: &dyn Input) -> Claim {
        if input.starts_with(MAGIC) { Confidence::Certain } else { Confidence::No }.into()
    }

    /// Three bytes may be chance.
    fn probe_head(&self, head: &dyn Input) -> Confidence {
        if head.starts_with(MAGIC) { Confidence::Likely } else { Confidence::No }
    }

    fn entries(&self, input: &dyn Input, _cursor: u64) -> Result<Page> {
        Ok(only_entry(input, &[(".gz", ""), (".tgz", ".tar"), (".unityweb", "")]))
    }

    fn unpack(&self, input: &dyn Input, _entry: &Entry, output: &mut dyn Output) -> Result<()> {
        let mut stream = Stream::new(input, 0..input.size());
        // A gzip file may hold several members in a row. Like gzip itself, this ignores any other
        // bytes after a member.
        while input.read(stream.offset(), MAGIC.len()) == MAGIC {
            let copied = copy(&mut GzDecoder::new(&mut stream), output);
            copied.map_err(|error| {
                Error::at(stream.offset(), format!("damaged gzip data: {error}"))
            })?;
        }
        Ok(())
    }
}
