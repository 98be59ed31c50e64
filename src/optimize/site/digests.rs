//! Keeps the digests right that a site holds of its own files, as `integrity` and the lists of service workers do.

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use sha2::{Digest, Sha256, Sha384, Sha512};
use std::collections::{BTreeMap, BTreeSet};

type Files = BTreeMap<String, Vec<u8>>;

/// Each round follows the digests one file further up. No real chain is nearly so long.
const MAX_ROUNDS: usize = 16;

/// The digests that `integrity` takes, in base64 and as JSON and HTML may escape that.
fn in_base64(bytes: &[u8]) -> Vec<String> {
    let digests = [&Sha256::digest(bytes)[..], &Sha384::digest(bytes), &Sha512::digest(bytes)]
        .map(|digest| BASE64_STANDARD_NO_PAD.encode(digest));
    let escapes = [("+", "/"), ("+", r"\/"), (r"\u002B", "/"), ("&#x2B;", "/"), ("-", "_")];
    let escaped =
        |(plus, slash)| digests.clone().map(|it| it.replace('+', plus).replace('/', slash));
    escapes.into_iter().flat_map(escaped).collect()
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

/// Gives the `changed` files, and with them each of the `texts` that holds the digest of one, and so on upward.
///
/// Files that were the same have one digest. If the site holds that, they all become the first of them in `changed`.
pub fn follow(texts: &Files, changed: Vec<(String, Vec<u8>)>) -> Files {
    let mut models: BTreeMap<&[u8], &[u8]> = BTreeMap::new();
    for (path, bytes) in &changed {
        models.entry(&texts[path]).or_insert(bytes);
    }
    let (olds, patterns): (Vec<&[u8]>, Vec<String>) =
        models.keys().flat_map(|old| spellings(old).into_iter().map(|it| (*old, it))).unzip();
    let any_old = finder(&patterns);
    let found = texts.values().flat_map(|text| any_old.find_iter(text));
    let held: BTreeSet<&[u8]> = found.map(|found| olds[found.pattern()]).collect();
    let mut edited: Files = changed.iter().cloned().collect();
    if held.is_empty() {
        return edited;
    }
    for (path, old) in texts.iter().filter(|(_, old)| held.contains(&old[..])) {
        edited.insert(path.clone(), models[&old[..]].into());
    }

    let mut current = edited.clone();
    for _ in 0..MAX_ROUNDS {
        let pairs = current.iter().map(|(path, new)| (spellings(&texts[path]), spellings(new)));
        let (olds, news): (Vec<_>, Vec<_>) =
            pairs.flat_map(|(old, new)| old.into_iter().zip(new)).unzip();
        let (any_old, mut next) = (finder(&olds), Files::new());
        for (path, old) in texts {
            let new = any_old.replace_all_bytes(edited.get(path).unwrap_or(old), &news);
            next.extend((new != *old).then(|| (path.clone(), new)));
        }
        if next == std::mem::replace(&mut current, next.clone()) {
            break;
        }
    }
    current
}
