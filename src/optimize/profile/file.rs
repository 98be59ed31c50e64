//! A profile to and from its file, which is one JSON document or several in a row.

use super::{Profile, SiteModule, SiteProfile};
use crate::model::Problem;
use crate::optimize::Result;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use std::io::{self, Write};

const FORMAT: &str = "hints-profile";
/// Of a document that has the counts of one module and nothing else, as the recorders' scripts send them.
const COUNTS_VERSION: u32 = 1;
const VERSION: u32 = 2;

/// Whether a file that is, or starts with, these bytes means to be a profile.
pub fn is_profile(bytes: &[u8]) -> bool {
    let (text, mut format) = (crate::text::decode_lossy(bytes).0, String::new());
    // Reading stops at the format, so what follows may be cut short or malformed.
    let _ = serde_json::Deserializer::from_str(&text).deserialize_map(FormatField(&mut format));
    format.starts_with(FORMAT)
}

struct FormatField<'a>(&'a mut String);

impl<'de> Visitor<'de> for FormatField<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> std::result::Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            if key == "format" {
                *self.0 = fields.next_value()?;
                break;
            }
            fields.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Read first and alone, so that a newer file is refused for its version and not for its shape.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl SiteProfile {
    /// Reads a file of any version, and merges its documents.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Ok(Self::parse_with_version(bytes)?.0)
    }

    /// The same, with the highest version among them.
    pub(super) fn parse_with_version(bytes: &[u8]) -> Result<(Self, u32)> {
        if !is_profile(bytes) {
            return Err(Problem::error("not a profile that `hints record` wrote"));
        }
        // Joined files may each bring a byte order mark. The spaces keep the offsets.
        let text = crate::text::decode_lossy(bytes).0.replace('\u{feff}', "   ");
        let flawed = |error| flaw(&text, error);
        let mut documents = serde_json::Deserializer::from_str(&text);
        let (mut singles, mut sites, mut highest) = (Vec::new(), Vec::new(), 0);
        for header in serde_json::Deserializer::from_str(&text).into_iter() {
            let Header { format, version } = header.map_err(flawed)?;
            highest = version.max(highest);
            match (format.as_str(), version) {
                (FORMAT, COUNTS_VERSION) => {
                    singles.push(Profile::deserialize(&mut documents).map_err(flawed)?)
                }
                (FORMAT, VERSION) => {
                    let mut site = Self::deserialize(&mut documents).map_err(flawed)?;
                    match site.as_single().is_some() && site.modules[0].sha256.is_empty() {
                        true => singles.push(site.modules.remove(0).profile),
                        false => sites.push(site),
                    }
                }
                _ => {
                    return Err(Problem::error(format!(
                        "it is version {version} of {format}, and this release reads versions \
                         {COUNTS_VERSION} and {VERSION} of {FORMAT}"
                    )));
                }
            }
        }
        if !singles.is_empty() {
            sites.push(Profile::merge(singles)?.into());
        }
        let site = SiteProfile::merge(sites)?;
        site.modules.iter().try_for_each(|module| module.profile.check_indices())?;
        Ok((site, highest))
    }

    /// The counts, if they are all that the file has.
    pub fn as_single(&self) -> Option<&Profile> {
        match &self.modules[..] {
            [module] if self.pages.is_empty() => Some(&module.profile),
            _ => None,
        }
    }

    /// Writes one document, with a line for each function.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let header = json!({"format": FORMAT, "version": VERSION, "pages": self.pages});
        write_list(out, header, "modules", &self.modules, |out, module: &SiteModule| {
            let (profile, write) = (&module.profile, |out: &mut dyn Write, it: &_| {
                Ok(serde_json::to_writer(out, it)?)
            });
            write_list(out, profile.add_fields(json!(module)), "called", &profile.called, write)
        })?;
        writeln!(out)
    }
}

impl Profile {
    /// Reads a file that has the counts of one module and nothing else, and merges its documents.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut site = SiteProfile::parse(bytes)?;
        site.as_single().ok_or(Problem::error("it is the profile of a site, not of one module"))?;
        Ok(site.modules.remove(0).profile)
    }

    fn check_indices(&self) -> Result<()> {
        let declared = self.code.declared();
        for called in &self.called {
            let targets = called.call_sites.iter().flat_map(|site| &site.2).map(|target| target.0);
            if let Some(index) = targets.chain([called.function]).find(|f| !declared.contains(f)) {
                return Err(Problem::error(format!("its module has no body for function {index}")));
            }
        }
        Ok(())
    }

    /// What `hints read` prints before the functions.
    pub fn header(&self) -> Value {
        self.add_fields(json!({"format": FORMAT, "version": COUNTS_VERSION}))
    }

    fn add_fields(&self, mut header: Value) -> Value {
        header["code"] = json!(self.code);
        header["instances"] = self.instances.into();
        if let Some(built_ins) = &self.built_ins {
            header["built_ins"] = json!(built_ins);
        }
        if let Some(found) = self.found {
            header["found"] = json!(found);
        }
        header
    }
}

/// Writes the object `header` with one more key, a list whose items each start a line.
fn write_list<T>(
    out: &mut dyn Write,
    header: Value,
    key: &str,
    items: &[T],
    write: impl Fn(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    let header = header.to_string();
    write!(out, r#"{},"{key}":["#, &header[..header.len() - 1])?;
    for (place, item) in items.iter().enumerate() {
        out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
        write(out, item)?;
    }
    write!(out, "\n]}}")
}

fn flaw(text: &str, error: serde_json::Error) -> Problem {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines.map(str::len).sum::<usize>() + error.column();
    let flaw = if error.is_eof() { "cut short" } else { "malformed" };
    Problem::error(format!("the profile is {flaw}: {error}")).at(offset as u64)
}
