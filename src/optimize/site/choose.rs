//! Chooses the levers for a module from its profile.
//!
//! Sizes stand for times here, and are taken before compression, which would be slow to work out.
//! Code compresses to about a quarter.

use crate::model::optimized::{Lever, Levers};
use crate::optimize::{Result, split};
use crate::report::size;
use crate::wasm::{Module, Spaces};
use flate2::{Compression, read::DeflateEncoder};
use std::collections::BTreeSet;
use std::io;

/// At 20 Mbit/s this takes about as long to download as the loader's own request does.
const MIN_LATER_BYTES: usize = 512_000;
/// Less code is compiled in about the time that a worker takes to start.
const MIN_WARMED_BYTES: usize = 256_000;
/// Less data is there before the warm-up has got far.
const MIN_DATA_BYTES: usize = 128_000;
/// All parts together may be so much larger than the module.
const MAX_GROWTH: f64 = 1.15;

#[derive(Clone)]
pub struct Settings {
    pub allowed: Levers,
    /// Whether to use them even where they are unlikely to gain.
    pub always: bool,
    /// How much code a later part may hold.
    pub part_bytes: usize,
    /// Whether the whole code may take over from the parts in an instance that stays busy.
    pub handover: bool,
}

/// Why the parts that came out of a split are no gain, if they are none. Only they can tell, since a module with
/// very many globals, as Dart's has, needs an export and several imports for each.
pub fn loss(original: &[u8], needed: &[&[u8]], rest: &[&[u8]]) -> Option<String> {
    let grows = |measure: fn(&[u8]) -> usize| {
        let all: usize = needed.iter().chain(rest).map(|part| measure(part)).sum();
        all as f64 > MAX_GROWTH * measure(original) as f64
    };
    let [first, later] = [needed, rest].map(|parts| parts.iter().map(|it| it.len()).sum::<usize>());
    // What a split adds may compress better than code does.
    let loses = first >= original.len() || grows(<[u8]>::len) && grows(compressed_len);
    loses.then(|| {
        let [original, first, later] = [original.len(), first, later].map(|it| size(it as u64));
        format!("its {original} would grow to {first} first and {later} later")
    })
}

fn compressed_len(bytes: &[u8]) -> usize {
    let copied = io::copy(&mut DeflateEncoder::new(bytes, Compression::new(3)), &mut io::sink());
    copied.expect("reading from memory cannot fail") as usize
}

/// `first` are the functions of the first part. The inner error is the reason to leave the module alone.
pub fn levers(
    module: &Module,
    first: &[u32],
    settings: &Settings,
) -> Result<std::result::Result<Levers, String>> {
    let called: BTreeSet<u32> = first.iter().copied().collect();
    let (mut ran, mut later) = (0, 0);
    for (function, body) in module.functions.clone().zip(module.bodies()?) {
        *(if called.contains(&function) { &mut ran } else { &mut later }) += body.as_bytes().len();
    }
    let for_debugging = module.sections.iter().filter(|section| split::is_for_debugging(section));
    later += for_debugging.map(|section| section.range.len()).sum::<usize>();
    let spaces = Spaces::read(module)?;
    let data = split::active_data_bytes(&spaces)?;
    // The glue compiles such a module with options, so the loader's copy shares no code with it.
    let has_builtins = spaces.imports.iter().any(|import| import.module.starts_with("wasm:"));

    let enough = |bytes: usize, minimum: usize| bytes >= if settings.always { 1 } else { minimum };
    let (split, warm_up) =
        (enough(later, MIN_LATER_BYTES), enough(ran, MIN_WARMED_BYTES) && !has_builtins);
    if !split && !warm_up && !settings.always {
        let (ran, later) = (size(ran as u64), size(later as u64));
        return Ok(Err(format!(
            "it is too small to gain: {ran} of code ran, and {later} could come later"
        )));
    }
    // The data gains by coming last only if the time of its download is put to use.
    let is_time_used = settings.always || warm_up && settings.allowed.contains(&Lever::WarmUp);
    let is_wanted = |lever: &Lever| match lever {
        Lever::Split => split,
        Lever::DataLast => enough(data, MIN_DATA_BYTES) && is_time_used,
        Lever::WarmUp => warm_up,
        Lever::EarlyStart => true,
    };
    let levers: Levers = settings.allowed.iter().copied().filter(is_wanted).collect();
    Ok(if levers.is_empty() {
        Err("each lever that could help is off or was dropped".into())
    } else {
        Ok(levers)
    })
}
