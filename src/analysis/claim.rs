//! Who reads a file. The bytes decide, the name breaks ties, and then a plugin wins over a built-in decoder.

use super::host_formats::{HOST_FORMATS, HostFormat};
use crate::model::Problem;
use crate::sandbox::{Claim, Confidence, Fault, Format, Input, Limit, Role, Session};
use crate::wasm;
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

    /// Whether it opens entries of this name, which is in lower case.
    fn lists(&self, name: &str) -> bool {
        match self {
            Reader::Host(format) => format.patterns.iter().any(|pattern| matches(pattern, name)),
            Reader::Guest(format) => format.patterns.iter().any(|pattern| matches(pattern, name)),
        }
    }

    fn probe(&self, session: &Session, input: &Input) -> Result<Claim, Fault> {
        match self {
            Reader::Guest(format) => session.probe(format, input),
            Reader::Host(format) => {
                let claims = (format.claims)(&input.source)?;
                Ok(Claim {
                    confidence: if claims { Confidence::Certain } else { Confidence::No },
                    label: None,
                })
            }
        }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}

pub enum Verdict {
    /// With what to call the file.
    Claimed(Reader, String),
    /// A file that rightly has a name that some reader lists, and that none reads.
    Namesake,
    Unclaimed,
}

/// Plugins, then the host's readers, then the built-in decoders if they are asked for.
fn readers(session: &Session, builtin: bool) -> Result<Vec<Reader>, Fault> {
    let plugins = session.sandbox.plugins().iter().flat_map(|plugin| &plugin.formats);
    let mut readers: Vec<Reader> = plugins.cloned().map(Reader::Guest).collect();
    readers.extend(HOST_FORMATS.iter().map(Reader::Host));
    if builtin {
        readers.extend(session.builtin()?.formats.iter().cloned().map(Reader::Guest));
    }
    Ok(readers)
}

pub fn all_readers(session: &Session) -> Result<Vec<Reader>, Fault> {
    readers(session, true)
}

/// Those that open an entry of this path.
pub fn listing<'a>(readers: &'a [Reader], path: &str) -> Vec<&'a Reader> {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    readers.iter().filter(|reader| reader.lists(&name)).collect()
}

/// Whether the user would expect a file of this name to be read.
pub fn is_named_like_a_format(session: &Session, name: &str) -> Result<bool, Fault> {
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

/// Asks every reader.
pub fn by_bytes(session: &Session, input: &Input) -> Result<Verdict, Fault> {
    // No built-in decoder wins against the host, so a plain Wasm module never starts wasmtime.
    let mut for_host = false;
    for format in HOST_FORMATS {
        for_host |= (format.claims)(&input.source)?;
    }
    let readers = readers(session, !for_host)?;
    let name = input.name.to_lowercase();
    let (named, others): (Vec<_>, Vec<_>) = readers.iter().partition(|reader| reader.lists(&name));
    among(session, input, &[named, others].concat())
}

/// The first of the most confident candidates.
pub fn among(session: &Session, input: &Input, candidates: &[&Reader]) -> Result<Verdict, Fault> {
    let (mut verdict, mut best) = (Verdict::Unclaimed, Confidence::No);
    for &reader in candidates {
        let claim = reader.probe(session, input)?;
        if claim.confidence as u8 > best as u8 {
            best = claim.confidence;
            verdict = match best {
                Confidence::Namesake => Verdict::Namesake,
                _ => Verdict::Claimed(
                    reader.clone(),
                    claim.label.unwrap_or_else(|| reader.name().into()),
                ),
            };
        }
        if best == Confidence::Certain {
            break;
        }
    }
    Ok(verdict)
}

/// The content of a compressed file, or as much as came before the problem.
pub fn decompress(
    session: &Session,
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

/// Takes off every layer of compression.
pub fn peel(session: &Session, mut input: Input) -> Result<Peeled, Fault> {
    let mut compression = None;
    for _ in 0..=session.budget.limits.depth {
        match by_bytes(session, &input)? {
            Verdict::Claimed(Reader::Guest(format), label) if format.role == Role::Compression => {
                input = match decompress(session, &format, &input)? {
                    (_, Some(problem)) => return Err(Fault::Invalid(problem)),
                    (content, None) => content,
                };
                compression.get_or_insert(label);
            }
            Verdict::Claimed(reader, _) => {
                return Ok(Peeled { input, reader: Some(reader), compression });
            }
            Verdict::Namesake | Verdict::Unclaimed => {
                return Ok(Peeled { input, reader: None, compression });
            }
        }
    }
    Err(session.budget.exceed(Limit::Depth).into())
}
