//! Draws one visit. The bars of a row are together as wide as the time that it stands for.
//!
//! A visit has thousands of compiles that are far narrower than a pixel. A browser gives each box of HTML a
//! whole pixel, so the bars are shapes of SVG, which may cover a part of one.

use crate::model::bench::{Activity, Lane, Timeline};
use crate::report::{escape, size};
use std::io::{self, Write};

pub const EXPLANATION: &str = "The bars of a row are together as wide as its time, so many short \
    spans look pale or striped. A download that is hollow did not finish before the result. \
    Rows overlap, so they may sum to more than the visit.";

/// An axis has at most so many steps. A narrow screen labels every other one.
const MAX_TICKS: f64 = 10.0;
/// Spans that lie within this share of the axis are one bar, which bounds the size of the page.
const BAR_SHARE: f64 = 1.0 / 200.0;

/// `scale` is the time at the end of the axis.
pub fn draw(out: &mut dyn Write, timeline: &Timeline, scale: f64) -> io::Result<()> {
    let percent = |ms: f64| format!("{:.4}%", ms / scale * 100.0);
    let steps = (0..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power)));
    let step = steps.into_iter().find(|step| step * MAX_TICKS >= scale).expect("steps never end");
    let (result, grid) = (percent(timeline.ms), percent(step));
    write!(out, "<div class=timeline style='--result:{result};--step:{grid}'><div class=axis>")?;
    let (unit, per_unit) = if scale < 10_000.0 { ("ms", 1.0) } else { ("s", 1e3) };
    for tick in (0..).map(|count| f64::from(count) * step).take_while(|&tick| tick < scale * 0.94) {
        write!(out, "<span style='left:{}'>{} {unit}</span>", percent(tick), tick / per_unit)?;
    }
    writeln!(out, "</div>")?;
    for lane in &timeline.lanes {
        let spans = lane.own_spans(&timeline.lanes);
        let (class, name, figure) = describe(lane, spans.iter().map(|[from, to]| to - from).sum());
        let name = escape::html(&name);
        write!(out, "<div class='row {class}'><span title=\"{name}\">{name}</span>")?;
        write!(out, "<span class=faint>{figure}</span><div class=lane><svg>")?;
        if let (Some([from, _]), Some([_, to])) = (spans.first(), spans.last()) {
            write!(out, "<title>from {from:.0} to {to:.0} ms</title>")?;
        }
        for [from, length] in bars(&spans, scale * BAR_SHARE) {
            write!(out, "<rect x='{}' width='{}' height='100%'/>", percent(from), percent(length))?;
        }
        writeln!(out, "</svg></div></div>")?;
    }
    writeln!(out, "</div>")
}

/// The class of a lane in `timeline.css`, its name, and its figure.
fn describe(lane: &Lane, ms: f64) -> (&'static str, String, String) {
    let of_thread = |class, what| {
        let digits = usize::from(ms < 10.0);
        (class, format!("{}: {what}", lane.name), format!("{:.digits$} ms", ms.abs()))
    };
    let sent = size(lane.bytes.unwrap_or(0));
    let unfinished = |class, word| {
        let total = lane.total_bytes.map(|total| format!(" of {}", size(total)));
        (class, lane.name.clone(), format!("{word}: {sent}{}", total.unwrap_or_default()))
    };
    match lane.activity {
        Activity::Running => of_thread("running", "running"),
        Activity::Compile => of_thread("compile", "compile"),
        Activity::LazyCompile => of_thread("lazy", "lazy compiles"),
        Activity::Background => unfinished("unfinished", "unfinished"),
        Activity::Download if lane.is_cancelled() => unfinished("cancelled", "cancelled"),
        Activity::Download => ("download", lane.name.clone(), sent),
    }
}

/// The start and the length of each bar. Spans that end within `reach` of a bar's start add their
/// own lengths to it, and not the gaps between them.
fn bars(spans: &[[f64; 2]], reach: f64) -> Vec<[f64; 2]> {
    let mut bars: Vec<[f64; 2]> = Vec::new();
    for &[from, to] in spans {
        match bars.last_mut() {
            Some([start, length]) if to - *start <= reach => *length += to - from,
            _ => bars.push([from, to - from]),
        }
    }
    bars
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_are_few_and_have_the_time_of_their_spans_up_to_any_moment() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..100 {
            let (mut spans, mut end) = (Vec::new(), 0.0);
            for _ in 0..rng.usize(1..2000) {
                let [gap, length] = [0; 2].map(|_| rng.f64().powi(20) * 30.0 + 0.01);
                spans.push([end + gap, end + gap + length]);
                end += gap + length;
            }
            let reach = end * BAR_SHARE;
            let bars = Vec::from_iter(bars(&spans, reach).iter().map(|it| [it[0], it[0] + it[1]]));
            assert!(bars.len() <= 401 && bars.as_flattened().is_sorted());
            let before = |all: &[[f64; 2]], moment: f64| -> f64 {
                all.iter().map(|[from, to]| to.min(moment) - from.min(moment)).sum()
            };
            for (moment, slack) in [(end, 1e-6), (end * rng.f64(), reach)] {
                assert!((before(&bars, moment) - before(&spans, moment)).abs() <= slack);
            }
        }
    }
}
