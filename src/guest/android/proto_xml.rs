//! XML as a protocol buffer (`XmlNode` in `Resources.proto` of aapt2).

use super::{Attribute, Element};
use crate::model::Result;
use crate::reader::Reader;
use wasmparser::BinaryReader;

/// Nothing that is read lies deeper, and elements are read by recursion.
const MAX_DEPTH: usize = 3;

enum Field<'a> {
    Number(u64),
    Bytes(Reader<'a>),
}

fn varint(reader: &mut Reader) -> Result<u64> {
    let mut number = BinaryReader::new(reader.rest(), reader.offset());
    let value = number.read_var_u64()?;
    reader.skip(number.current_position()).map(|()| value)
}

/// Calls `each` with the number and the content of each field of a message.
fn fields<'a>(
    mut message: Reader<'a>,
    mut each: impl FnMut(u64, Field<'a>) -> Result<()>,
) -> Result<()> {
    while !message.is_empty() {
        let (start, key) = (message, varint(&mut message)?);
        let field = match key & 7 {
            0 => Field::Number(varint(&mut message)?),
            1 => Field::Number(message.u64()?),
            2 => {
                let length = varint(&mut message)?;
                Field::Bytes(message.take(length.try_into().unwrap_or(usize::MAX))?)
            }
            5 => Field::Number(message.u32()?.into()),
            other => return Err(start.error(format!("a field has the unknown type {other}"))),
        };
        each(key >> 3, field)?;
    }
    Ok(())
}

fn text(bytes: Reader) -> String {
    String::from_utf8_lossy(bytes.rest()).into()
}

/// The elements, each before its children.
pub fn elements(bytes: &[u8]) -> Result<Vec<Element>> {
    let mut elements = Vec::new();
    node(Reader::new(bytes, 0), 0, &mut elements).map(|()| elements)
}

fn node(node: Reader, depth: usize, all: &mut Vec<Element>) -> Result<()> {
    fields(node, |number, field| match (number, field) {
        (1, Field::Bytes(message)) if depth <= MAX_DEPTH => element(message, depth, all),
        _ => Ok(()),
    })
}

fn element(message: Reader, depth: usize, all: &mut Vec<Element>) -> Result<()> {
    let own = all.len();
    all.push(Element { depth, name: String::new(), attributes: Vec::new() });
    fields(message, |number, field| {
        match (number, field) {
            (3, Field::Bytes(name)) => all[own].name = text(name),
            (4, Field::Bytes(message)) => all[own].attributes.push(attribute(message)?),
            (5, Field::Bytes(child)) => node(child, depth + 1, all)?,
            _ => {}
        }
        Ok(())
    })
}

fn attribute(message: Reader) -> Result<Attribute> {
    let (mut id, mut name, mut value, mut compiled) = (0, String::new(), String::new(), None);
    fields(message, |number, field| {
        match (number, field) {
            (2, Field::Bytes(bytes)) => name = text(bytes),
            (3, Field::Bytes(bytes)) => value = text(bytes),
            (5, Field::Number(number)) => id = number as u32,
            (6, Field::Bytes(item)) => compiled = integer(item)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(Attribute { id, name, value: compiled.map_or(value, |it| it.to_string()) })
}

/// The value of an `Item` whose `Primitive` is a decimal or a hexadecimal integer.
fn integer(item: Reader) -> Result<Option<i32>> {
    let mut integer = None;
    fields(item, |number, field| {
        let (7, Field::Bytes(primitive)) = (number, field) else { return Ok(()) };
        fields(primitive, |number, field| {
            if let (6 | 7, Field::Number(value)) = (number, field) {
                integer = Some(value as i32);
            }
            Ok(())
        })
    })?;
    Ok(integer)
}
