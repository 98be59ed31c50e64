//! The table of a whole visit, which `bench` and `optimize` share.

use crate::model::bench::{Alike, Likeness, Sameness, Visits};
use crate::report::{grouped, size};

/// The title of a site's column, its first visits, and its repeat visits.
pub type Side<'a> = (&'a str, &'a Visits, Option<&'a Visits>);

/// The name of a row, its figure, how that is written, and whether a ratio of two means something.
type Row = (&'static str, fn(&Side) -> Option<f64>, fn(f64) -> String, bool);

const ROWS: [Row; 5] = [
    ("usable page", |side| Some(side.1.usable_ms?.median), milliseconds, true),
    ("longest freeze", |side| Some(side.1.freeze_ms?.median), milliseconds, false),
    ("blocked by requests", |side| Some(side.1.blocked_ms?.median), milliseconds, false),
    ("all bytes sent", |side| Some(side.1.all_bytes? as f64), |it| size(it as u64), true),
    ("usable in a repeat visit", |side| Some(side.2?.usable_ms?.median), milliseconds, true),
];

pub fn milliseconds(ms: f64) -> String {
    format!("{} ms", grouped(ms.abs().round() as u64))
}

/// For one site or two. The first row has the titles. No cell has text from a site.
pub fn rows(sides: &[Side], alike: &Alike) -> Vec<Vec<String>> {
    let titles = ["the whole visit"].into_iter().chain(sides.iter().map(|side| side.0));
    let mut rows = vec![Vec::from_iter(titles.map(String::from))];
    for (name, figure, written, has_ratio) in ROWS {
        let figures = Vec::from_iter(sides.iter().map(figure));
        let cells = figures.iter().map(|it| it.map_or("not measured".into(), written));
        let ratio = match figures[..] {
            [Some(a), Some(b)] if has_ratio && a > 0.0 => Some(format!("{:.2}", b / a)),
            _ => None,
        };
        rows.push([name.into()].into_iter().chain(cells).chain(ratio).collect());
    }
    if sides.len() > 1 {
        rows[0].push("ratio".into());
        for (name, likeness) in
            [("result's value", &alike.value), ("service worker", &alike.service_worker)]
        {
            rows.push(vec![name.into(), String::new(), verdict(likeness.as_ref()).into()]);
        }
        rows.iter_mut().for_each(|row| row.resize(4, String::new()));
    }
    rows
}

fn verdict(likeness: Option<&Likeness>) -> &'static str {
    match likeness.map(|it| it.verdict) {
        None => "not measured",
        Some(Sameness::Same) => "the same",
        Some(Sameness::Different) => "different",
        Some(Sameness::Varies) => "varies anyway",
    }
}
