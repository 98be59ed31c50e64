//! Who reads a file. The bytes decide, the name breaks ties, and then a plugin wins over a built-in decoder.

use super::host_formats::HostFormat;
use super::reading::Reading;
use crate::model::Problem;
use crate::sandbox::{Claim, Confidence, Fault, Format, Input, Limit, Role, Trait};
use crate::{text, wasm};
use std::sync::Arc;

#[derive(Clone)]
pub enum Reader {
    Host(&'static HostFormat),
    Guest(Arc<Format>),
}

impl Reader {
    pub fn name(&self) -> &str {
        match self {
            Reader::Host(format) => format.name,
            Reader::Guest(format) => &format.name,
        }
    }

    pub fn role(&self) -> Role {
        match self {
            Reader::Host(_) => Role::Decoder,
            Reader::Guest(format) => format.role,
        }
    }

    pub fn has(&self, wanted: Trait) -> bool {
        matches!(self, Reader::Guest(format) if format.has(wanted))
    }

    /// Whether it opens entries of this name, which is in lower case.
    fn lists(&self, name: &str) -> bool {
        match self {
            Reader::Host(format) => format.patterns.iter().any(|pattern| matches(pattern, name)),
            Reader::Guest(format) => format.patterns.iter().any(|pattern| matches(pattern, name)),
        }
    }

    fn probe(&self, session: &Reading, input: &Input) -> Result<Claim, Fault> {
        match self {
            Reader::Guest(format) => session.probe(format, input),
            Reader::Host(format) => {
                let claims = (format.claims)(&input.source, &session.account)?;
                Ok(Claim {
                    confidence: if claims { Confidence::Certain } else { Confidence::No },
                    label: None,
                })
            }
        }
    }
}

/// A pattern that ends in a dot is for names that have none, as `level*.` is for `level0`.
fn matches(pattern: &str, name: &str) -> bool {
    // Each entry of an archive meets every pattern, and the last letter rules out nearly all.
    if pattern.as_bytes().last() != name.as_bytes().last() && !pattern.ends_with(['*', '.']) {
        return false;
    }
    let pattern = pattern.strip_suffix('.').filter(|_| !name.contains('.')).unwrap_or(pattern);
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}

pub enum Detected {
    /// A reader takes it, and calls it by this label.
    Claimed(Reader, String),
    /// A file that rightly has a name that some reader lists, and that none reads.
    Namesake,
    Unclaimed,
}

fn plugins(session: &Reading) -> impl Iterator<Item = Reader> {
    session.sandbox.plugins().iter().flat_map(|plugin| &plugin.formats).cloned().map(Reader::Guest)
}

/// Whether a plugin may take a file that starts as this one does.
pub fn is_for_plugin(session: &Reading, head: &Input) -> Result<bool, Fault> {
    let plugins = Vec::from_iter(plugins(session));
    Ok(matches!(among(session, head, &Vec::from_iter(&plugins))?, Detected::Claimed(..)))
}

fn builtins(session: &Reading) -> Result<impl Iterator<Item = Reader>, Fault> {
    Ok(session.builtin()?.formats.iter().cloned().map(Reader::Guest))
}

/// Plugins, then the host's readers, then the built-in decoders.
pub fn all_readers(session: &Reading) -> Result<Vec<Reader>, Fault> {
    let host = session.host.iter().map(Reader::Host);
    Ok(plugins(session).chain(host).chain(builtins(session)?).collect())
}

fn host_reader(session: &Reading, input: &Input) -> Result<Option<Reader>, Fault> {
    for format in session.host {
        if (format.claims)(&input.source, &session.account)? {
            return Ok(Some(Reader::Host(format)));
        }
    }
    Ok(None)
}

/// The readers whose patterns match the name of this entry.
pub fn listing<'a>(readers: &'a [Reader], path: &str) -> Vec<&'a Reader> {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    readers.iter().filter(|reader| reader.lists(&name)).collect()
}

/// The one of these readers that a name stands for. The others read wrappings of its files.
pub fn meant<'a>(listing: &[&'a Reader]) -> Option<&'a Reader> {
    let of = |role| listing.iter().find(|reader| reader.role() == role).copied();
    [Role::Decoder, Role::Archive, Role::Compression].into_iter().find_map(of)
}

/// Whether the user would expect a file of this name to be read.
pub fn is_named_like_a_format(session: &Reading, name: &str) -> Result<bool, Fault> {
    let lower = name.to_lowercase();
    let is_packed = [".zst", ".xz", ".bz2"].iter().any(|end| lower.ends_with(end));
    Ok(is_packed
        || wasm::is_named_like_wasm(name)
        || !listing(&all_readers(session)?, name).is_empty())
}

/// What an unclaimed file is, if it is one of those that people get in place of the one they meant.
pub fn mistake(input: &Input) -> Result<Option<String>, Fault> {
    Ok(wasm::mistake(&input.name, &input.source.read(0, wasm::HEAD_BYTES as u64)?))
}

/// Whether it holds the attributes of another file. macOS puts a `._A.class` beside `A.class` in archives.
pub fn is_apple_double(input: &Input) -> Result<bool, Fault> {
    Ok(input.name.starts_with("._") && *input.source.read(0, 4)? == [0, 5, 0x16, 7])
}

/// Asks every reader, first those whose patterns match the name.
pub fn by_bytes(session: &Reading, input: &Input) -> Result<Detected, Fault> {
    // No built-in decoder wins against the host, so a plain Wasm module never starts wasmtime.
    let readers: Vec<_> = match host_reader(session, input)? {
        Some(reader) if session.sandbox.plugins().is_empty() => {
            let label = reader.name().into();
            return Ok(Detected::Claimed(reader, label));
        }
        Some(reader) => plugins(session).chain([reader]).collect(),
        None => plugins(session).chain(builtins(session)?).collect(),
    };
    let name = input.name.to_lowercase();
    let (named, others): (Vec<_>, Vec<_>) = readers.iter().partition(|reader| reader.lists(&name));
    among(session, input, &[named, others].concat())
}

/// The first of the most confident candidates.
pub fn among(session: &Reading, input: &Input, candidates: &[&Reader]) -> Result<Detected, Fault> {
    let (mut detected, mut best) = (Detected::Unclaimed, Confidence::No);
    for &reader in candidates {
        let claim = reader.probe(session, input)?;
        if claim.confidence as u8 > best as u8 {
            best = claim.confidence;
            detected = match best {
                Confidence::Namesake => Detected::Namesake,
                _ => Detected::Claimed(
                    reader.clone(),
                    claim.label.unwrap_or_else(|| reader.name().into()),
                ),
            };
        }
        if best == Confidence::Certain {
            break;
        }
    }
    Ok(detected)
}

/// The content of a compressed file, or as much as came before the problem.
pub fn decompress(
    session: &Reading,
    format: &Format,
    input: &Input,
) -> Result<(Input, Option<Problem>), Fault> {
    let (entries, _) = session.entries(format, input)?;
    let [entry] = &entries[..] else {
        return Err(Fault::malformed("a compression must list one entry"));
    };
    let (source, problem) = session.unpack(format, input, entry)?;
    Ok((
        Input { companions: input.companions.clone(), ..Input::alone(&entry.path, source) },
        problem,
    ))
}

pub struct Peeled {
    pub input: Input,
    pub reader: Option<Reader>,
    /// The outermost compression that was taken off.
    pub compression: Option<String>,
}

/// As [`peel`], for a command that reads the content itself. Plain text is not compressed, so the
/// user's rules and maps never start wasmtime.
pub fn peel_for_host(session: &Reading, input: Input) -> Result<Peeled, Fault> {
    if text::decode_head(&input.source.read(0, wasm::HEAD_BYTES as u64)?).is_none() {
        return peel(session, input);
    }
    Ok(Peeled { reader: host_reader(session, &input)?, input, compression: None })
}

/// Takes off every layer of compression.
pub fn peel(session: &Reading, mut input: Input) -> Result<Peeled, Fault> {
    let mut compression = None;
    for _ in 0..=session.account.limits.depth {
        match by_bytes(session, &input)? {
            Detected::Claimed(Reader::Guest(format), label) if format.role == Role::Compression => {
                input = match decompress(session, &format, &input)? {
                    (_, Some(problem)) => return Err(Fault::Invalid(problem)),
                    (content, None) => content,
                };
                compression.get_or_insert(label);
            }
            Detected::Claimed(reader, _) => {
                return Ok(Peeled { input, reader: Some(reader), compression });
            }
            Detected::Namesake | Detected::Unclaimed => {
                return Ok(Peeled { input, reader: None, compression });
            }
        }
    }
    Err(session.account.exceed(Limit::Depth).into())
}
