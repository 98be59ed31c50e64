//! How a budget fared, in words.

use super::{counted, grouped, signed_size, size};
use crate::model::budget::Standing;

/// `` `serde*` is 1.2 MB, over its budget of 1.0 MB by 200,012 bytes ``, with names as `quote` writes them.
pub fn sentence(standing: &Standing, quote: impl Fn(&str) -> String) -> String {
    let Standing { name, fact, measure, actual, limit, over, matched, .. } = standing;
    let subject = name.as_deref().map_or("the whole".into(), &quote);
    let count = |count: u64| if *fact { grouped(count) } else { counted(count, "byte") };
    let exact = |amount: i128| {
        let sign = if amount < 0 {
            "-"
        } else if measure.is_growth() {
            "+"
        } else {
            ""
        };
        format!("{sign}{}", count(amount.unsigned_abs() as u64))
    };
    let rounded = |bytes| if measure.is_growth() { signed_size(bytes) } else { size(bytes as u64) };
    // Two sizes that round to the same would read as if it were over a budget that it only meets.
    let is_exact = *fact || *over > 0 && rounded(*actual) == rounded((*limit).into());
    let [actual, limit] =
        [*actual, (*limit).into()].map(|n| if is_exact { exact(n) } else { rounded(n) });
    let verb = if measure.is_growth() { "changed by" } else { "is" };
    let actual =
        format!("{verb} {actual}{}", if measure.is_compressed() { " compressed" } else { "" });
    let verdict = match (over, &standing.unchecked) {
        (0, Some(reason)) => {
            let advice = standing.advice.map(|advice| format!("; {advice}")).unwrap_or_default();
            let reason = if reason == Standing::IDLE { reason.clone() } else { quote(reason) };
            return format!("{subject} cannot be checked: {reason}{advice}");
        }
        _ if !matched => format!("{subject} matches nothing, so it is within its budget"),
        (0, None) => format!("{subject} {actual}, within its budget of {limit}"),
        _ => format!("{subject} {actual}, over its budget of {limit} by {}", count(*over)),
    };
    match &standing.left_out {
        Some(file) => format!("{verdict}, apart from what the old build hid: {}", quote(file)),
        None => verdict,
    }
}
