//! The one scanner of HTML, for the server that records a site and for the pages of an optimized one.

use super::policy::Policy;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use std::collections::BTreeMap;
use std::ops::Range;

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Markup {
    /// A doctype counts only if nothing but comments and white space comes before it.
    pub doctype_end: Option<usize>,
    pub tags: Vec<Tag>,
}

/// A start tag. The names are in lower case.
pub struct Tag {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
    pub span: Range<usize>,
}

impl Markup {
    pub fn scan(html: &[u8]) -> Self {
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let is_blank = |text: &[u8]| {
            text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).trim_ascii().is_empty()
        };
        let (mut markup, mut has_begun) = (Markup::default(), false);
        for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
            match token {
                Token::Comment(_) | Token::Error(_) => continue,
                Token::String(text) if is_blank(&text) => continue,
                Token::Doctype(doctype) if !has_begun => {
                    markup.doctype_end = Some(doctype.span.end)
                }
                Token::StartTag(tag) => markup.tags.push(Tag::new(&tag)),
                _ => {}
            }
            has_begun = true;
        }
        markup
    }

    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &Tag> {
        self.tags.iter().filter(move |tag| tag.name == name)
    }

    /// The first `<base>` tag that has an address, and that address.
    pub fn base(&self) -> Option<(&Tag, &str)> {
        self.named("base").find_map(|tag| Some((tag, tag.attribute("href")?)))
    }
}

impl Tag {
    fn new(tag: &StartTag<usize>) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attributes = tag.attributes.iter().map(|(name, it)| (text(name), text(it))).collect();
        Tag { name: text(&tag.name), attributes, span: tag.span.start..tag.span.end }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    /// Whether one of these is among the words of its `rel`.
    pub fn has_relation(&self, relations: &[&str]) -> bool {
        let words = self.attribute("rel").unwrap_or_default().to_ascii_lowercase();
        words.split_ascii_whitespace().any(|word| relations.contains(&word))
    }

    pub fn policy(&self) -> Option<Policy<'_>> {
        let is_policy = self.name == "meta"
            && self.attribute("http-equiv")?.eq_ignore_ascii_case("content-security-policy");
        self.attribute("content").filter(|_| is_policy).map(Policy)
    }
}

pub fn start_tag<'a>(
    name: &str,
    attributes: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> String {
    let attribute = |(name, value): (&str, &str)| match value.is_empty() {
        true => format!(" {name}"),
        false => format!(r#" {name}="{}""#, value.replace('&', "&amp;").replace('"', "&quot;")),
    };
    format!("<{name}{}>", attributes.into_iter().map(attribute).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doctype_counts_only_at_the_start() {
        for html in ["\u{feff} <!-- a -->\n<!doctype html>|", "<?xml?><!doctype a>|<!doctype b>"]
            .into_iter()
            .chain(["<p><!doctype html>", "</p><!doctype html>", "a<!doctype html>"])
        {
            let found = Markup::scan(html.replace('|', "").as_bytes()).doctype_end;
            assert_eq!(found, html.find('|'), "{html}");
        }
    }

    #[test]
    fn only_the_very_keyword_makes_a_policy() {
        for (keyword, expected) in [
            ("Content-SECURITY-Policy", true),
            (" content-security-policy", false),
            ("refresh content-security-policy", false),
            ("content-security-policy-report-only", false),
        ] {
            let markup =
                Markup::scan(format!("<meta http-equiv='{keyword}' content=a>").as_bytes());
            assert_eq!(markup.tags[0].policy().is_some(), expected, "{keyword}");
        }
    }
}
