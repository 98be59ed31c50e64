use super::{html, site};
use crate::model::bench::*;
use std::io::{self, Write};

fn timed(path: &str, ms: f64) -> TimedSite {
    let (name, bytes, spans) = (path.into(), Some(2500), vec![[0.0, ms / 2.0]]);
    let downloads =
        vec![Lane { name, activity: Activity::Download, bytes, total_bytes: bytes, spans }];
    let page = vec![
        Lane::of_thread("page".into(), Activity::Running, vec![[ms / 2.0, ms]]),
        Lane::of_thread("page".into(), Activity::LazyCompile, vec![[ms / 2.0, ms * 0.7]]),
    ];
    TimedSite {
        path: path.into(),
        first_visit: Visits {
            ms: Estimate::new(vec![ms; 8]),
            bytes: 2500,
            all_bytes: Some(ms as u64),
            ..Visits::default()
        },
        repeat_visit: None,
        timeline: Timeline::new(ms, downloads, Some(page)),
        warnings: Default::default(),
    }
}

fn bench() -> SiteBench {
    SiteBench {
        schema: 1,
        browser: "Chrome 1".into(),
        link: Link { mbit_per_second: Some(1.5), latency_ms: 40 },
        brotli_quality: 5,
        runs: 8,
        confidence: CONFIDENCE,
        a: timed("dist", 1000.0),
        b: Some(timed("<b>\"|\x1b", 400.0)),
        first_visit: Some(Comparison::new(&[[1000.0, 400.0]; 8])),
        repeat_visit: None,
        usable: None,
        alike: Alike { value: Likeness::new(["1"], ["<b>"]), service_worker: None },
        advice: None,
    }
}

fn rendered(write: fn(&mut dyn Write, &SiteBench) -> io::Result<()>, bench: &SiteBench) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes, bench).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn every_format_has_the_figures_and_keeps_a_name_as_text() {
    let cases: [(_, &[&str]); 3] = [
        (
            rendered(site::text, &bench()),
            &[
                "Chrome 1 at 1.5 Mbit/s and 40 ms\nA  dist: 2.5 kB before the result\nB  <b>\"|\\u{1b}: ",
                "first visit  1000 (1000 to 1000)  400 (400 to 400)  0.40 (0.40 to 0.40)  B is faster",
            ],
        ),
        (
            rendered(site::markdown, &bench()),
            &[
                "- B `<b>\"\\|\\u{1b}`: ",
                "| all bytes sent | 1.0 kB | 400 B | 0.40 |",
                "| result's value |  | different |  |\n| service worker |  | not measured |  |",
                "| lazy compiles | 200 (20%) | 80 (20%) |\n| running | 300 (30%) |",
            ],
        ),
        (
            rendered(html::page, &bench()),
            &[
                "title=\"&lt;b>&quot;|\\u{1b}\"",
                // Both timelines are on the scale of the longer.
                "<rect x='20.0000%' width='8.0000%'",
            ],
        ),
    ];
    for (output, parts) in cases {
        parts.iter().for_each(|part| assert!(output.contains(part), "no {part} in {output}"));
    }
}

#[test]
fn the_page_opens_with_how_b_compares() {
    let compared = |b| Some(Comparison::new(&[[1000.0, b]; 8]));
    for (b, headline) in [
        (400.0, "B is 2.50 times as fast as A"),
        (1300.0, "B is slower, and takes 1.30 times as long as A"),
        (990.0, "B is not clearly faster or slower than A"),
    ] {
        let first = rendered(html::page, &SiteBench { first_visit: compared(b), ..bench() });
        assert!(first.contains(&format!("</head>\n<h1>{headline}</h1>")), "{first}");
        let repeat = rendered(html::page, &SiteBench { repeat_visit: compared(b), ..bench() });
        assert!(repeat.contains(&format!(" In a repeat visit, {headline}.")), "{repeat}");
    }
    let alone = rendered(html::page, &SiteBench { b: None, first_visit: None, ..bench() });
    assert!(alone.contains("<h1>A first visit takes 1000 ms</h1>"), "{alone}");
}
