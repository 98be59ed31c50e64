//! Goes on from an output that a kill cut short.

use crate::report::lines::Format;
use crate::report::summary::Summary;
use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

const MAX_HEADER_BYTES: u64 = 1 << 16;

/// The inputs that have their line.
#[derive(Default)]
pub struct Done {
    pub paths: Paths,
    pub summary: Summary,
}

/// How often each path is done, by a digest that is shorter than most paths.
#[derive(Default)]
pub struct Paths(HashMap<[u8; 16], u32>);

impl Paths {
    fn key(path: &str) -> [u8; 16] {
        let digest = Sha256::digest(path);
        std::array::from_fn(|index| digest[index])
    }

    /// How many were never taken.
    pub fn left(&self) -> u64 {
        self.0.values().map(|&left| u64::from(left)).sum()
    }

    /// Whether the path is done. A path that is listed twice needs two lines.
    pub fn take(&mut self, path: impl FnOnce() -> String) -> bool {
        if self.0.is_empty() {
            return false;
        }
        self.0
            .get_mut(&Self::key(&path()))
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_some()
    }
}

/// Cuts the file after the last input that is whole, and gives what is done; `None` if the file is then empty.
pub fn rewind(file: &mut File, format: &mut Format) -> Result<Option<Done>> {
    let mut first = Vec::new();
    BufReader::new((&*file).take(MAX_HEADER_BYTES)).read_until(b'\n', &mut first)?;
    format.adopt_columns(&first);
    file.rewind()?;
    let (opening, header) = (format.opening()?, format.header()?.len() as u64);
    let mut start = Vec::new();
    (&*file).take(opening.len() as u64).read_to_end(&mut start)?;
    ensure!(
        opening.starts_with(&start),
        "it is not the output of a batch with this --format, --uses and --sha256, or another program has saved it since"
    );

    let (mut done, mut keep) = (Done::default(), if start == opening { header } else { 0 });
    let mut end = file.seek(SeekFrom::Start(header))?;
    let (mut reader, mut text) = (BufReader::new(&*file), Vec::new());
    let mut follows_entry = false;
    while reader.read_until(b'\n', &mut text)? > 0 && text.ends_with(b"\n") {
        let line = match text.trim_ascii() {
            [] => None,
            text => Some(
                format
                    .parse(text)
                    .with_context(|| format!("the line at offset {end} is damaged"))?,
            ),
        };
        if let Some(line) = &line {
            ensure!(
                format.has_same_flags(&text, line, follows_entry),
                "the line at offset {end} was written with another --uses, --sha256 or --entries; \
                 give the same flags, or start again"
            );
            follows_entry = line.container.is_some();
        }
        end += text.len() as u64;
        text.clear();
        // The lines of an archive's entries come before its own, and go with it.
        if let Some(line) = line.filter(|line| line.container.is_none()) {
            *done.paths.0.entry(Paths::key(&line.path)).or_default() += 1;
            done.summary.add(line.format, line.status);
            keep = end;
        }
    }
    ensure!(format.may_be_cut_line(&text)?, "what follows offset {end} is no line of a batch");
    file.set_len(keep)?;
    file.seek(SeekFrom::End(0))?;
    Ok((keep > 0).then_some(done))
}
