//! Brotli (RFC 7932).

use super::compression::only_entry;
use crate::format::{About, Claim, Confidence, Entry, Format, Page, Role};
use crate::input::{Input, Output, Stream, copy};
use crate::model::{Error, Result};
use brotli_decompressor::Decompressor;
use std::io::Read;

/// Unity puts this comment at the start of its streams, in a metadata block that decoders skip.
const UNITY_COMMENT: &[u8] = b"UnityWeb Compressed Content (brotli)";
const TRIAL_BYTES: u64 = 1 << 16;

pub struct Brotli;

impl Format for Brotli {
    fn about(&self) -> About {
        About {
            name: "brotli",
            description: "Brotli compression",
            role: Role::Compression,
            patterns: &["*.br", "*.unityweb"],
        }
    }

    /// Brotli has no magic number, so the only test is to unpack the start of the file.
    fn probe(&self, input: &dyn Input) -> Claim {
        let head = input.read(0, 256);
        if is_unitys(&head) {
            return Confidence::Certain.into();
        }
        let named = input.name().to_ascii_lowercase().ends_with(".br");
        if !named && !looks_compressed(&head) {
            return Confidence::No.into();
        }
        let mut stream = Stream::new(input, 0..input.size());
        let unpacked = std::io::copy(
            &mut Decompressor::new(&mut stream, 512).take(TRIAL_BYTES),
            &mut std::io::sink(),
        );
        match unpacked {
            Ok(_) if named => Confidence::Likely,
            // Random bytes often parse as a stored block or an empty stream, so the output must be
            // clearly larger than the input.
            Ok(length) if length > stream.offset() + stream.offset() / 8 => Confidence::Likely,
            _ if named && looks_compressed(&head) => Confidence::Possible,
            _ => Confidence::No,
        }
        .into()
    }

    /// A trial would cost more than all the rest of probing, for each picture and sound of an app.
    fn probe_head(&self, head: &dyn Input) -> Confidence {
        if is_unitys(&head.read(0, 64)) { Confidence::Certain } else { Confidence::No }
    }

    fn entries(&self, input: &dyn Input, _cursor: u64) -> Result<Page> {
        Ok(only_entry(input, &[(".br", ""), (".unityweb", "")]))
    }

    fn unpack(&self, input: &dyn Input, _entry: &Entry, output: &mut dyn Output) -> Result<()> {
        let mut stream = Stream::new(input, 0..input.size());
        let copied = copy(&mut Decompressor::new(&mut stream, 1 << 16), output);
        copied.map_err(|_| Error::at(stream.offset(), "the brotli data is damaged or cut off"))
    }
}

fn is_unitys(head: &[u8]) -> bool {
    (0..8).any(|at| head.get(at..).is_some_and(|rest| rest.starts_with(UNITY_COMMENT)))
}

/// Whether `head` has as many different byte values as compressed data does. Text and most binary
/// headers have far fewer, and ruling them out here saves allocating the decoder's large window.
fn looks_compressed(head: &[u8]) -> bool {
    let mut seen = [false; 256];
    head.iter().for_each(|&byte| seen[usize::from(byte)] = true);
    !head.is_ascii() && seen.iter().filter(|&&seen| seen).count() * 5 >= head.len() * 2
}
