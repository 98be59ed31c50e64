//! What went on during a visit, from the server's log and Chromium's trace.

use super::watch::Reached;
use crate::model::bench::{Activity, Lane, Timeline};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub const CATEGORIES: [&str; 5] = [
    "toplevel",
    "v8.wasm",
    "disabled-by-default-v8.wasm.detailed",
    "blink.user_timing",
    "__metadata",
];

/// `watch.js` sets this mark at the result, which ties the trace's clock to the page's.
const RESULT_MARK: &str = "hints.result";

/// The events in which V8 works on a module before its functions are called.
const COMPILE_EVENTS: [&str; 13] = [
    "wasm.SyncCompile",
    "wasm.SyncValidate",
    "wasm.AsyncCompile",
    "wasm.OnBytesReceived",
    "wasm.FinishStreaming",
    "wasm.DecodeWasmModule",
    "wasm.DecodeModule",
    "wasm.ValidateFunctions",
    "wasm.ValidateFunctionsStreaming",
    "wasm.ValidateFunctionsTask",
    "wasm.BaselineCompilation",
    "wasm.FinishAsyncCompile",
    "wasm.Deserialize",
];

/// V8 instantiates a module and runs its start function in this event, at the end of one of those above.
const AFTER_COMPILE: &str = "wasm.OnCompilationSucceeded";

/// Without `events`, the timeline has only the downloads.
pub fn timeline(reached: &Reached, events: &[Value]) -> Timeline {
    let Reached { start, end, .. } = *reached;
    let downloads = reached.transfers.iter().map(|transfer| {
        let bytes = transfer.bytes_before(end);
        // The server may notice the end of a reply well after its last piece.
        let last_piece = transfer.pieces.last().filter(|_| transfer.length == Some(bytes));
        let ended = last_piece.map(|piece| piece.0).or(transfer.ended).filter(|&at| at <= end);
        Lane {
            name: transfer.url.clone(),
            activity: if ended.is_some() { Activity::Download } else { Activity::Background },
            bytes: Some(bytes),
            total_bytes: transfer.length,
            spans: vec![[transfer.asked - start, ended.unwrap_or(end) - start]],
        }
    });
    let threads = threads(events, end - start);
    Timeline::new(end - start, downloads.collect(), threads)
}

/// For each thread of the page's process, a lane for each of its activities.
fn threads(events: &[Value], length: f64) -> Option<Vec<Lane>> {
    let mark = events.iter().find(|event| event["name"] == RESULT_MARK)?;
    let zero = mark["ts"].as_f64()? / 1e3 - length;
    let events = || events.iter().filter(|event| event["pid"] == mark["pid"]);
    let names: BTreeMap<_, _> = events()
        .filter(|event| event["name"] == "thread_name")
        .filter_map(|event| Some((event["tid"].as_i64()?, event["args"]["name"].as_str()?)))
        .collect();

    // The threads that run scripts, in the order in which they were made. The others share a lane.
    let mut scripted = vec![mark["tid"].as_i64()?];
    let workers = names.iter().filter(|(_, name)| name.starts_with("DedicatedWorker"));
    scripted.extend(workers.map(|(thread, _)| *thread));
    let start = |event: &Value| (event["tid"].as_i64(), event["ts"].as_f64().map(|it| it as i64));
    let compiled: BTreeSet<_> =
        events().filter(|it| it["name"] == AFTER_COMPILE).map(start).collect();
    let mut lanes: BTreeMap<(usize, Activity), Vec<[f64; 2]>> = BTreeMap::new();
    for event in events().filter(|event| event["ph"] == "X" || event["ph"] == "B") {
        let thread = scripted.iter().position(|thread| event["tid"] == *thread);
        let activity = match event["name"].as_str().unwrap_or_default() {
            "wasm.CompileLazy" => Activity::LazyCompile,
            name if COMPILE_EVENTS.contains(&name) => Activity::Compile,
            _ if thread.is_some() && event["cat"] == "toplevel" => Activity::Running,
            _ => continue,
        };
        let Some(from) = event["ts"].as_f64().map(|time| time / 1e3 - zero) else { continue };
        // An event that has no duration had not ended when the trace did.
        let mut to = event["dur"].as_f64().map_or(length, |duration| from + duration / 1e3);
        if activity == Activity::Compile
            && let Some(&(thread, Some(time))) = compiled.range(start(event)..).next()
            && thread == start(event).0
        {
            to = to.min(time as f64 / 1e3 - zero);
        }
        if to > 0.0 && from < length {
            let lane = lanes.entry((thread.unwrap_or(usize::MAX), activity)).or_default();
            lane.push([from.max(0.0), to.min(length)]);
        }
    }
    let lane = |((thread, activity), spans)| {
        let name = match thread {
            0 => "page".into(),
            usize::MAX => "helper threads".into(),
            number => format!("worker {number}"),
        };
        Lane::of_thread(name, activity, spans)
    };
    Some(lanes.into_iter().map(lane).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::server::Transfer;
    use serde_json::json;

    fn reached(transfers: Vec<Transfer>) -> Reached {
        Reached { start: 0.0, end: 1000.0, transfers, warnings: Vec::new() }
    }

    #[test]
    fn short_compiles_in_close_succession_keep_their_own_time() {
        let mut rng = fastrand::Rng::with_seed(24);
        let lengths: Vec<u32> = (0..3000).map(|_| rng.u32(5..60)).collect();
        let compiles = lengths.iter().enumerate().map(|(at, dur)| {
            json!({"name": "wasm.CompileLazy", "ph": "X", "pid": 1, "tid": 1, "ts": at * 300, "dur": dur})
        });
        let mark = json!({"name": RESULT_MARK, "pid": 1, "tid": 1, "ts": 1_000_000});
        let timeline = timeline(&reached(Vec::new()), &Vec::from_iter(compiles.chain([mark])));
        let ms: f64 = timeline.lanes[0].spans.iter().map(|[from, to]| to - from).sum();
        assert!((ms - f64::from(lengths.iter().sum::<u32>()) / 1e3).abs() < 1e-6, "{ms}");
    }

    #[test]
    fn instantiating_is_no_part_of_a_compile() {
        let events = [
            ("wasm.FinishStreaming", 1, 100, 500),
            ("wasm.FinishAsyncCompile", 1, 110, 480),
            (AFTER_COMPILE, 1, 120, 460),
            ("wasm.SyncCompile", 1, 200, 10),
            (AFTER_COMPILE, 2, 205, 1),
            (RESULT_MARK, 1, 1000, 0),
        ];
        let events = events.map(|(name, tid, ts, dur)| {
            json!({"name": name, "ph": "X", "pid": 1, "tid": tid, "ts": ts * 1000, "dur": dur * 1000})
        });
        let lanes = timeline(&reached(Vec::new()), &events).lanes;
        assert_eq!(lanes[0].spans, [[100.0, 120.0], [200.0, 210.0]]);
    }

    #[test]
    fn a_download_is_finished_once_all_of_it_has_gone_out() {
        use Activity::{Background, Download};
        for (length, pieces, ended, expected) in [
            (Some(9), vec![(10.0, 4), (20.0, 5)], Some(1001.0), (Download, false, 20.0)),
            (Some(0), vec![], Some(20.0), (Download, false, 20.0)),
            (Some(9), vec![(10.0, 4), (1001.0, 5)], Some(1001.0), (Background, false, 1000.0)),
            (Some(0), vec![], None, (Background, false, 1000.0)),
            (Some(9), vec![(10.0, 4)], Some(20.0), (Download, true, 20.0)),
            (None, vec![], Some(20.0), (Download, true, 20.0)),
        ] {
            let transfer = Transfer { length, pieces, ended, ..Transfer::default() };
            let lane = &timeline(&reached(vec![transfer]), &[]).lanes[0];
            assert_eq!((lane.activity, lane.is_cancelled(), lane.spans[0][1]), expected);
        }
    }
}
