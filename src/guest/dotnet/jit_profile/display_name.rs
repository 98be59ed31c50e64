//! The two names of a module: `Shop`, and `Shop, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null`.
//!
//! A replay loads the assembly by the second. From .NET 9 on, one that does not parse, up to its first NUL,
//! ends the process.

use super::profile::{Build, HAS_PUBLIC_KEY, MAX_NAME};

const KEY_TOKEN: &str = "PublicKeyToken";
/// These take a backslash in a display name.
const SPECIAL: [char; 5] = ['\\', ',', '=', '\'', '"'];

pub struct DisplayName {
    pub name: String,
    pub version: Option<[u16; 4]>,
}

/// A simple name, if it can be one.
pub fn simple(bytes: &[u8]) -> Option<&str> {
    let name = str::from_utf8(bytes).ok()?;
    ((1..=MAX_NAME).contains(&name.len()) && !name.contains(char::is_control)).then_some(name)
}

/// Accepts what runtimes write, with any of its attributes left out.
pub fn parse(bytes: &[u8]) -> Option<DisplayName> {
    let (name, attributes) = split(str::from_utf8(bytes).ok()?)?;
    let (mut version, mut seen) = (None, Vec::new());
    for attribute in attributes.split(',').skip(1) {
        let (key, value) = attribute.trim_matches(' ').split_once('=')?;
        let is_legal = match key {
            "Version" => {
                let parts: Option<Vec<u16>> =
                    value.split('.').map(|part| part.parse().ok()).collect();
                version = parts?.try_into().ok();
                version.is_some() && !value.contains('+')
            }
            "Culture" => value == "neutral" || is_language_tag(value),
            KEY_TOKEN => value == "null" || is_key_token(value),
            "Retargetable" => value == "Yes",
            "ContentType" => value == "WindowsRuntime",
            _ => false,
        };
        if !is_legal || seen.contains(&key) {
            return None;
        }
        seen.push(key);
    }
    simple(name.as_bytes())?;
    Some(DisplayName { name, version })
}

/// The name without its escapes and quotes, and the rest from the comma on.
fn split(text: &str) -> Option<(String, &str)> {
    let (quoted, text) = text.strip_prefix('"').map_or((false, text), |inside| (true, inside));
    let (mut name, mut rest) = (String::new(), text.chars());
    loop {
        let here = rest.as_str();
        match (rest.next(), quoted) {
            (Some('\\'), _) => name.push(rest.next().filter(|c| SPECIAL.contains(c))?),
            (None | Some(','), false) => return Some((name, here)),
            (Some('"'), true) => {
                return matches!(rest.clone().next(), None | Some(','))
                    .then_some((name, rest.as_str()));
            }
            (None, true) | (Some('=' | '\'' | '"'), false) => return None,
            (Some(c), _) => name.push(c),
        }
    }
}

fn is_language_tag(text: &str) -> bool {
    let is_part =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    matches!(text.find('-').unwrap_or(text.len()), 2 | 3) && text.split('-').all(is_part)
}

/// Whether what is still legible of one name bears out the other, which could be damaged in a way that does not show.
pub fn bears_out(damaged: &[u8], name: &str) -> bool {
    damaged
        .iter()
        .zip(name.as_bytes())
        .all(|(byte, expected)| byte == expected || !byte.is_ascii_graphic())
}

fn is_key_token(text: &str) -> bool {
    text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A display name in place of a damaged one. A key token that did not survive is left out, as no loader needs it.
pub fn rebuild(name: &str, build: &Build, damaged: &[u8]) -> Vec<u8> {
    let escaped =
        name.chars().flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c]));
    let quote = if name.trim() == name { "" } else { "\"" };
    let (name, version) = (String::from_iter(escaped), build.version_text());
    let damaged = String::from_utf8_lossy(damaged);
    let token = match build.flags & HAS_PUBLIC_KEY {
        0 => Some("null"),
        _ => damaged.split(['=', ',', '\0']).find(|part| is_key_token(part)),
    };
    let token = token.map(|token| format!(", {KEY_TOKEN}={token}")).unwrap_or_default();
    format!("{quote}{name}{quote}, Version={version}, Culture=neutral{token}").into()
}
