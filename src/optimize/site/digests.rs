//! Keeps the digests right that a site holds of its own files, as `integrity` and the lists of service workers do.

use super::Original;
use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use sha2::{Digest, Sha256, Sha384, Sha512};
use std::collections::{BTreeMap, BTreeSet};

type Files = BTreeMap<String, Vec<u8>>;

/// Each round follows the digests one file further up. No real chain is nearly so long.
const MAX_ROUNDS: usize = 16;

/// A file that holds another in compressed form. It is made anew if that changes.
pub struct Sibling {
    pub bytes: Vec<u8>,
    pub compress: Box<Compress>,
}

type Compress = dyn Fn(&[u8]) -> Vec<u8>;

/// The digests that `integrity` takes, in base64, as JSON and HTML may escape that, and as URLs have it.
///
/// Many digests have no character that tells the two alphabets apart. Padding or the name of the
/// algorithm then speaks for the usual one, so those spellings come first.
fn in_base64(bytes: &[u8]) -> Vec<String> {
    let digests = [
        ("", &Sha256::digest(bytes)[..], "="),
        ("sha384-", &Sha384::digest(bytes), ""),
        ("", &Sha512::digest(bytes), "=="),
    ];
    let escapes = [("+", "/"), ("+", r"\/"), (r"\u002B", "/"), ("&#x2B;", "/")];
    let spell = |(before, digest, after): (&str, &[u8], &str)| {
        let plain = BASE64_STANDARD_NO_PAD.encode(digest);
        let escaped = |(plus, slash)| plain.replace('+', plus).replace('/', slash);
        let marked = escapes.map(|it| format!("{before}{}{after}", escaped(it)));
        marked.into_iter().chain([escaped(("-", "_"))]).chain(escapes.map(escaped))
    };
    digests.into_iter().flat_map(spell).collect()
}

/// Every spelling of every digest of a file, always in the same order.
fn spellings(bytes: &[u8]) -> Vec<String> {
    let in_hex = [
        format!("{:x}", md5::Md5::digest(bytes)),
        format!("{:x}", sha1::Sha1::digest(bytes)),
        format!("{:x}", Sha256::digest(bytes)),
        format!("{:x}", Sha384::digest(bytes)),
        format!("{:x}", Sha512::digest(bytes)),
    ];
    let in_capitals = in_hex.clone().map(|digest| digest.to_uppercase());
    in_base64(bytes).into_iter().chain(in_hex).chain(in_capitals).collect()
}

fn finder(patterns: &[String]) -> AhoCorasick {
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(patterns);
    finder.expect("a site has too few files to pass the limit on patterns")
}

/// A file that has a digest of these bytes as `integrity` takes it.
pub fn integrity_holder<'a>(texts: &'a Files, bytes: &[u8]) -> Option<&'a String> {
    let finder = finder(&in_base64(bytes));
    texts.iter().find(|(_, text)| finder.is_match(text)).map(|(path, _)| path)
}

/// Those of these contents whose digest one of the texts holds.
fn held<'a>(texts: &Files, contents: impl Iterator<Item = &'a [u8]>) -> BTreeSet<&'a [u8]> {
    let (owners, patterns): (Vec<&[u8]>, Vec<String>) =
        contents.flat_map(|bytes| spellings(bytes).into_iter().map(move |it| (bytes, it))).unzip();
    let finder = finder(&patterns);
    let found = texts.values().flat_map(|text| finder.find_iter(text));
    found.map(|found| owners[found.pattern()]).collect()
}

/// Gives the `changed` files, and with them each text that holds the digest of one, and so on upward.
///
/// Files that were the same have one digest. If the site holds that, they all become the first of them in `changed`.
pub fn follow(site: &Original, changed: Vec<(String, Vec<u8>)>) -> Files {
    let texts = &site.texts;
    if changed.is_empty() {
        return Files::new();
    }
    let mut models: BTreeMap<&[u8], &[u8]> = BTreeMap::new();
    for (path, bytes) in &changed {
        models.entry(&texts[path]).or_insert(bytes);
    }
    let shared = held(texts, models.keys().copied());
    let mut edited: Files = changed.iter().cloned().collect();
    for (path, old) in texts.iter().filter(|(_, old)| shared.contains(&old[..])) {
        edited.insert(path.clone(), models[&old[..]].into());
    }

    let mut current = edited.clone();
    for _ in 0..MAX_ROUNDS {
        let siblings = current.iter().flat_map(|(path, new)| {
            site.siblings.get(path).into_iter().flatten().map(move |sibling| (sibling, new))
        });
        let listed = held(texts, siblings.clone().map(|(sibling, _)| &sibling.bytes[..]));
        let siblings = siblings.filter(|(sibling, _)| listed.contains(&sibling.bytes[..]));
        let pairs = (current.iter().map(|(path, new)| (spellings(&texts[path]), spellings(new))))
            .chain(
                siblings.map(|(it, new)| (spellings(&it.bytes), spellings(&(it.compress)(new)))),
            );
        let (olds, news): (Vec<_>, Vec<_>) =
            pairs.flat_map(|(old, new)| old.into_iter().zip(new)).unzip();
        let (any_old, mut next) = (finder(&olds), Files::new());
        for (path, old) in texts {
            let new = any_old.replace_all_bytes(edited.get(path).unwrap_or(old), &news);
            next.extend((new != *old).then(|| (path.clone(), new)));
        }
        if next == current {
            break;
        }
        current = next;
    }
    current
}
