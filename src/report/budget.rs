//! How a budget fared, in words.

use super::{counted, signed_size, size};
use crate::model::budget::{Measure, Verdict};

/// `` `serde*` is 1.2 MB, over its budget of 1.0 MB by 200,012 bytes ``, with the glob as `quote` writes it.
pub fn sentence(verdict: &Verdict, quote: impl Fn(&str) -> String) -> String {
    let subject = verdict.name.as_deref().map_or("the whole".into(), quote);
    let (actual, limit) = match verdict.measure {
        Measure::Size => (format!("is {}", size(verdict.actual as u64)), size(verdict.limit)),
        Measure::Growth => (
            format!("changed by {}", signed_size(verdict.actual)),
            signed_size(verdict.limit.into()),
        ),
    };
    match verdict.over {
        _ if !verdict.matched => format!("{subject} matches nothing, so it is within its budget"),
        0 => format!("{subject} {actual}, within its budget of {limit}"),
        over => {
            format!("{subject} {actual}, over its budget of {limit} by {}", counted(over, "byte"))
        }
    }
}
