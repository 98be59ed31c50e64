//! What must be said beside a size tree, in sentences.

use super::{counted, grouped, size};
use crate::model::{Compressor, Coverage, Hides, Survey};

/// More files than this are counted, and not named.
const MAX_NAMED: usize = 5;

/// All that there is to say. Each name from the input is as `quote` writes it.
pub fn lines(survey: &Survey, quote: impl Fn(&str) -> String) -> Vec<String> {
    sentences(survey, true, quote)
}

/// The same for a terminal, where errors have told already what could not be read.
pub fn without_errors(survey: &Survey) -> Vec<String> {
    sentences(survey, false, |name| super::escape::line(name).into_owned())
}

fn sentences(survey: &Survey, errors: bool, quote: impl Fn(&str) -> String) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(Compressor { name, level }) = &survey.compressor {
        lines.push(format!(
            "compressed: with {name} at level {level}, or as it is if it is packed already"
        ));
    }
    if let Some(Coverage { code_bytes, ran_bytes, functions, ran_functions }) = survey.coverage {
        lines.push(format!(
            "ran: {} of {} of code ({:.1}%), in {} of {}",
            size(ran_bytes),
            size(code_bytes),
            ran_bytes as f64 * 100.0 / code_bytes.max(1) as f64,
            grouped(ran_functions),
            counted(functions, "function"),
        ));
    }
    if let Some(excluded) = &survey.excluded {
        let globs: Vec<_> = excluded.globs.iter().map(|glob| quote(glob)).collect();
        lines.push(format!("excluded: {} that match {}", size(excluded.bytes), globs.join(" or ")));
    }
    if let Some(entry_points) = &survey.entry_points {
        let each = entry_points
            .iter()
            .map(|(reason, &count)| format!("{} ({})", quote(reason), counted(count, "type")));
        let all = each.reduce(|all, next| format!("{all}, {next}")).unwrap_or("none".into());
        lines.push(format!("entry points: {all}. Reflection is not seen; --root adds more"));
    }
    let unread: Vec<_> = survey
        .unread
        .iter()
        .filter(|u| errors || matches!(u.hides, Hides::Names | Hides::Code))
        .collect();
    let (named, more) = unread.split_at(unread.len().min(MAX_NAMED));
    lines.extend(
        named.iter().map(|file| format!("not read: {} {}", quote(&file.path), file.reason)),
    );
    if !more.is_empty() {
        lines.push(format!("not read: {}", counted(more.len() as u64, "more file")));
    }
    lines
}
