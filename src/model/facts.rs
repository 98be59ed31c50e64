//! Key-value lists, and how they add up over a container.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub enum Value {
    /// The only kind that sums.
    Count(u64),
    Number(i64),
    Label(String),
    Flag(bool),
    /// Names that lead from one to the next.
    Path(Vec<String>),
    /// The entries of a container disagree. It is never shown.
    Mixed,
}

impl Value {
    /// How many bytes of text it holds.
    pub fn weight(&self) -> usize {
        match self {
            Value::Label(label) => label.len(),
            Value::Path(steps) => steps.iter().map(String::len).sum(),
            _ => 0,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Count(count) => count.fmt(f),
            Value::Number(number) => number.fmt(f),
            Value::Label(label) => label.fmt(f),
            Value::Flag(flag) => flag.fmt(f),
            Value::Path(steps) => steps.join(" -> ").fmt(f),
            Value::Mixed => Ok(()),
        }
    }
}

/// What a reader tells the host among its facts, under a key that is never shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// The file goes with another, which was not found. The label says how to give both.
    Unpaired,
    /// The file names the code of another. The label says how to get those names into a call graph.
    NamesOthers,
    /// Most of the file's code has no names. The label says how to get them.
    Nameless,
    /// The names of the file's classes are made up. The label says how to get the real ones.
    Obfuscated,
    /// The names that the user gave for the file may be wrong. The label says why.
    Misnamed,
    /// Some bytes of its nodes are in a file that is missing. The label is that file's name.
    Lacks,
    /// Its nodes miss code, or may have the wrong names. The label is the rest of a sentence that starts with its path.
    Unread,
    /// A table in the file may have the names of its code, and another decoder reads that.
    NameTable,
    /// The companions that it covers are certainly its own, whatever lies beside them.
    SurelyPaired,
    /// The archive describes itself, so the facts of the packages inside it are not its own.
    Package,
    /// The file has nothing that `--why` selects. The label says so, with advice.
    Miss,
}

impl Signal {
    const PREFIX: &str = "hints:";

    pub fn key(self) -> &'static str {
        match self {
            Signal::Unpaired => "hints:unpaired",
            Signal::NamesOthers => "hints:names-others",
            Signal::Nameless => "hints:nameless",
            Signal::Obfuscated => "hints:obfuscated",
            Signal::Misnamed => "hints:misnamed",
            Signal::Lacks => "hints:lacks",
            Signal::Unread => "hints:unread",
            Signal::NameTable => "hints:name-table",
            Signal::SurelyPaired => "hints:surely-paired",
            Signal::Package => "hints:package",
            Signal::Miss => "hints:miss",
        }
    }
}

/// A label under the key `highest_KEY` keeps the highest version over the entries of a container.
/// It is shown only where they disagree on `KEY`.
const HIGHEST: &str = "highest_";

/// A label under this key is a sorted list with commas, or [`NONE`]. A container has all that its entries have.
const SET: &str = "features";
const NONE: &str = "none";

fn set(members: BTreeSet<&str>) -> String {
    let members = Vec::from_iter(members.into_iter().filter(|member| *member != NONE));
    if members.is_empty() { NONE.into() } else { members.join(",") }
}

/// The numbers in a label, such as 1 and 4 in `1.4`.
fn version(label: &str) -> Vec<u64> {
    label.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// Keys and values in the order that the reader gave them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Pairs(pub Vec<(Cow<'static, str>, Value)>);

impl Pairs {
    pub fn push(&mut self, key: &'static str, value: Value) {
        self.0.push((key.into(), value));
    }

    /// Says what a file needs of whatever runs it.
    pub fn push_features(&mut self, features: &[String]) {
        self.push(SET, Value::Label(set(features.iter().map(String::as_str).collect())));
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.iter().find(|(k, _)| *k == key).map(|(_, value)| value)
    }

    /// Whether the entries of a container disagree on it.
    pub fn is_mixed(&self, key: &str) -> bool {
        self.0.iter().any(|(k, value)| k == key && *value == Value::Mixed)
    }

    pub fn signal(&self, signal: Signal) -> Option<&Value> {
        self.0.iter().find(|(key, _)| key == signal.key()).map(|(_, value)| value)
    }

    pub fn count(&self, key: &str) -> Option<u64> {
        match self.get(key)? {
            Value::Count(count) => Some(*count),
            _ => None,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        let shown = self.0.iter().filter(|(key, value)| self.shows(key, value));
        shown.map(|(key, value)| (key.as_ref(), value))
    }

    /// Without the pairs that `iter` leaves out.
    pub fn into_shown(self) -> Pairs {
        match self.iter().count() == self.0.len() {
            true => self,
            false => Pairs(self.iter().map(|(k, v)| (k.to_owned().into(), v.clone())).collect()),
        }
    }

    fn shows(&self, key: &str, value: &Value) -> bool {
        let is_repeat = |key| self.0.iter().any(|(k, own)| k == key && own == value);
        *value != Value::Mixed
            && !key.starts_with(Signal::PREFIX)
            && !key.strip_prefix(HIGHEST).is_some_and(is_repeat)
    }

    /// Sums the counts, and keeps any other value only if both sides agree on it.
    pub fn add(&mut self, other: Pairs) {
        for (key, value) in other.0 {
            match (self.0.iter_mut().find(|(k, _)| *k == key), value) {
                (None, value) => self.0.push((key, value)),
                (Some((_, Value::Count(sum))), Value::Count(n)) => *sum = sum.saturating_add(n),
                (Some((_, Value::Label(mine))), Value::Label(label))
                    if key.starts_with(HIGHEST) =>
                {
                    let both = [std::mem::take(mine), label].into_iter();
                    *mine = both
                        .max_by_key(|label| (version(label), label.clone()))
                        .unwrap_or_default();
                }
                (Some((_, Value::Label(mine))), Value::Label(label)) if key == SET => {
                    *mine = set(mine.split(',').chain(label.split(',')).collect());
                }
                (Some((_, mine)), value) if *mine != value => *mine = Value::Mixed,
                _ => {}
            }
        }
    }
}

impl Serialize for Pairs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pairs = serde_json::Map::deserialize(deserializer)?.into_iter();
        let pair =
            |(key, value): (String, _)| Some((key.into(), serde_json::from_value(value).ok()?));
        Ok(Pairs(pairs.filter_map(pair).collect()))
    }
}

/// Facts, by the name of the decoder that gave them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts(pub BTreeMap<String, Pairs>);

impl Facts {
    /// What the first decoder that gave this signal says with it.
    pub fn signal(&self, signal: Signal) -> Option<&Value> {
        self.0.values().find_map(|pairs| pairs.signal(signal))
    }

    /// The fact that is named as `decoder.key`. Where entries disagree on it, that is the highest.
    pub fn named(&self, name: &str) -> Option<&Value> {
        let (decoder, key) = name.rsplit_once('.')?;
        let pairs = self.0.get(decoder)?;
        pairs.get(key).or_else(|| pairs.get(&format!("{HIGHEST}{key}")))
    }

    pub fn add(&mut self, other: Facts) {
        for (decoder, pairs) in other.0 {
            self.0.entry(decoder).or_default().add(pairs);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(classes: u64, version: &str) -> Pairs {
        let mut pairs = Pairs::default();
        pairs.push("classes", Value::Count(classes));
        pairs.push("version", Value::Label(version.into()));
        pairs
    }

    #[test]
    fn counts_sum_and_labels_stay_only_while_all_agree() {
        let mut sum = pairs(1, "17");
        sum.add(pairs(2, "17"));
        assert_eq!(sum, pairs(3, "17"));
        sum.add(pairs(4, "21"));
        sum.add(pairs(8, "17"));
        assert_eq!(serde_json::to_string(&sum).unwrap(), r#"{"classes":15}"#);
    }
}
