//! JSON documents.

use super::escape;
use crate::model::{Problem, Report, SCHEMA, Status};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use std::io::{self, BufWriter, Write};

/// The JSON of a command's result for one input: the fields of `body` among those that all such results have.
#[derive(Serialize)]
pub struct Document<'a, T> {
    schema: u32,
    path: &'a str,
    status: Status,
    #[serde(flatten)]
    body: T,
    problems: &'a [Problem],
}

impl<'a, T> Document<'a, T> {
    pub fn new(report: &'a Report, body: T) -> Self {
        Document {
            schema: SCHEMA,
            path: &report.path,
            status: report.status,
            body,
            problems: &report.problems,
        }
    }
}

/// Writes one JSON document on one line.
pub fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    struct Escaping;
    impl Formatter for Escaping {
        fn write_string_fragment<W: ?Sized + Write>(
            &mut self,
            out: &mut W,
            text: &str,
        ) -> io::Result<()> {
            out.write_all(escape::json(text).as_bytes())
        }
    }
    let mut out = BufWriter::with_capacity(1 << 16, out);
    value.serialize(&mut Serializer::with_formatter(&mut out, Escaping))?;
    out.write_all(b"\n")?;
    out.into_inner().map(drop).map_err(|error| error.into_error())
}

/// Writes one JSON document with indentation, for people to read and edit.
pub fn pretty_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    writeln!(out, "{}", escape::json(&text))
}
