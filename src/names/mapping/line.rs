//! The lines of a mapping. Indentation means nothing here, since editors and mail change it.

use serde::Deserialize;

const RESIDUAL: &str = "com.android.tools.r8.residualsignature";

pub enum Line<'a> {
    /// What follows the `#`.
    Comment(&'a str),
    Class {
        original: &'a str,
        obfuscated: &'a str,
    },
    Member(Member<'a>),
}

/// `1:4:int shop.Cart.total(long,int[]):20:23 -> a`, of which a field has `int count -> a`.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// Its line numbers in the obfuscated class, or nothing.
    pub range: &'a str,
    pub has_original_lines: bool,
    pub signature: Signature<'a>,
    pub obfuscated: &'a str,
}

/// A member as it was in the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    /// The type of a field, or the result of a method.
    pub result: &'a str,
    /// The class that it came from, if the line names one.
    pub class: Option<&'a str>,
    pub name: &'a str,
    /// With commas between them. A field has `None`.
    pub parameters: Option<&'a str>,
}

/// The lines that are not blank, each with its offset and without the spaces around it.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        end += line.len();
        Some((end - line.len(), line.trim())).filter(|(_, line)| !line.is_empty())
    })
}

impl<'a> Line<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        if let Some(comment) = line.strip_prefix('#') {
            return Some(Line::Comment(comment.trim_start()));
        }
        let (original, obfuscated) = line.rsplit_once("->")?;
        let (original, obfuscated) = (filled(original)?, filled(obfuscated)?);
        Some(match obfuscated.strip_suffix(':') {
            Some(obfuscated) => Line::Class { original, obfuscated: filled(obfuscated)? },
            None => Line::Member(Member::parse(original, obfuscated)?),
        })
    }
}

fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

fn is_of_range(c: char) -> bool {
    c.is_ascii_digit() || c == ':'
}

impl<'a> Member<'a> {
    fn parse(original: &'a str, obfuscated: &'a str) -> Option<Self> {
        let digits = &original[..original.find(|c| !is_of_range(c))?];
        let (range, rest) = original.split_at(digits.rfind(':').map_or(0, |at| at + 1));
        // Only the name may have spaces, as Kotlin allows.
        let (result, rest) = rest.trim_start().split_once(char::is_whitespace)?;
        let (name, parameters, lines) = match rest.rsplit_once('(') {
            Some((name, rest)) => {
                let (parameters, lines) = rest.split_once(')')?;
                (name, Some(parameters.trim()), lines)
            }
            None => (rest, None, ""),
        };
        let (class, name) = match filled(name)?.rsplit_once('.') {
            Some((class, name)) => (Some(class), name),
            None => (None, name.trim()),
        };
        let signature = Signature { result, class, name, parameters };
        let member = Member { range, has_original_lines: !lines.is_empty(), signature, obfuscated };
        lines.chars().all(is_of_range).then_some(member)
    }
}

impl<'a> Signature<'a> {
    fn each_parameter(&self) -> impl Iterator<Item = &'a str> {
        self.parameters.unwrap_or_default().split(',').filter_map(filled)
    }

    /// As the decoders name a member: `count`, or `total(long, int[])`.
    pub fn spelled(&self) -> String {
        match self.parameters {
            Some(_) => {
                format!("{}({})", self.name, Vec::from_iter(self.each_parameter()).join(", "))
            }
            None => self.name.into(),
        }
    }

    pub fn descriptor(&self) -> String {
        let mut descriptor = String::new();
        if self.parameters.is_some() {
            descriptor.push('(');
            self.each_parameter().for_each(|name| push_type(name, &mut descriptor));
            descriptor.push(')');
        }
        push_type(self.result, &mut descriptor);
        descriptor
    }
}

fn push_type(mut name: &str, descriptor: &mut String) {
    while let Some(element) = name.strip_suffix("[]") {
        descriptor.push('[');
        name = element;
    }
    match name {
        "boolean" => descriptor.push('Z'),
        "long" => descriptor.push('J'),
        "byte" | "char" | "double" | "float" | "int" | "short" | "void" => {
            descriptor.push(name.as_bytes()[0].to_ascii_uppercase().into())
        }
        _ => descriptor.extend(["L", &name.replace('.', "/"), ";"]),
    }
}

/// The descriptor that R8 gave the member above this comment, if it changed its types.
pub fn residual_descriptor(comment: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Note {
        id: String,
        signature: String,
    }
    let note: Note = serde_json::from_str(comment.contains(RESIDUAL).then_some(comment)?).ok()?;
    (note.id == RESIDUAL).then_some(note.signature)
}
