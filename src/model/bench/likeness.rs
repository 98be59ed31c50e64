//! Whether two sites end up in the same state.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// A longer state is cut, and told from others by a digest.
const MAX_CHARACTERS: usize = 60;

/// Each is `None` unless visits of both sites have told it.
#[derive(Default, Serialize)]
pub struct Alike {
    /// What the expression gave at the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Likeness>,
    /// After the last download.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_worker: Option<Likeness>,
}

#[derive(Serialize)]
pub struct Likeness {
    pub verdict: Sameness,
    /// The distinct states in the visits of each site.
    pub a: Vec<String>,
    pub b: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sameness {
    Same,
    Different,
    /// The visits of the first site differ among themselves, so nothing is proved.
    Varies,
}

impl Likeness {
    pub fn new<'a>(
        a: impl IntoIterator<Item = &'a str>,
        b: impl IntoIterator<Item = &'a str>,
    ) -> Option<Self> {
        let (a, b) = (distinct(a), distinct(b));
        let verdict = match a.len() {
            _ if a.is_empty() || b.is_empty() => return None,
            2.. => Sameness::Varies,
            _ if a == b => Sameness::Same,
            _ => Sameness::Different,
        };
        Some(Likeness { verdict, a, b })
    }
}

fn distinct<'a>(states: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let shortened = |state: &str| match state.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}… #{:.8x}", &state[..end], Sha256::digest(state)),
        None => state.into(),
    };
    let mut states = Vec::from_iter(states.into_iter().map(shortened));
    states.sort();
    states.dedup();
    states
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_state_that_the_first_site_always_has_proves_something() {
        let [long, longer] = [100, 101].map(|length| "é".repeat(length));
        let cases: [(&[&str], &[&str], _); 6] = [
            (&["1", "1"], &["1"], Some(Sameness::Same)),
            (&["1", "1"], &["1", "2"], Some(Sameness::Different)),
            (&["1", "2"], &["3"], Some(Sameness::Varies)),
            (&[&long], &[&longer], Some(Sameness::Different)),
            (&[&long], &[&long], Some(Sameness::Same)),
            (&["1"], &[], None),
        ];
        for (a, b, expected) in cases {
            let found = Likeness::new(a.iter().copied(), b.iter().copied());
            assert_eq!(found.map(|it| it.verdict), expected, "{a:?} {b:?}");
        }
    }
}
