//! What went on during one visit. Times are milliseconds from the start of its navigation.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// A thread runs a task, which may include either kind of compiling.
    Running,
    /// The engine decodes, validates or compiles a module before any call.
    Compile,
    /// A thread compiles a function at its first call.
    LazyCompile,
    /// A download that ended before the result.
    Download,
    /// A download that was still under way at the result.
    Background,
}

/// One activity of one thread, or one download.
#[derive(Debug, Serialize)]
pub struct Lane {
    pub name: String,
    pub activity: Activity,
    /// What a download had sent by the time of the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// What a download has in all, if the server knew that by then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_bytes: Option<u64>,
    pub spans: Vec<[f64; 2]>,
}

impl Lane {
    pub fn of_thread(name: String, activity: Activity, spans: Vec<[f64; 2]>) -> Self {
        Lane { name, activity, bytes: None, total_bytes: None, spans }
    }

    /// Whether it is a download that the browser ended before it had all.
    pub fn is_cancelled(&self) -> bool {
        self.activity == Activity::Download && self.bytes != self.total_bytes
    }

    /// Its spans in order. A thread's running is without the compiles that the thread has in `all`.
    pub fn own_spans(&self, all: &[Lane]) -> Vec<[f64; 2]> {
        let spans = union(self.spans.iter().copied());
        if self.activity != Activity::Running {
            return spans;
        }
        let compiles = all.iter().filter(|it| it.name == self.name && it.activity != self.activity);
        without(&spans, &union(compiles.flat_map(|lane| lane.spans.iter().copied())))
    }
}

/// Parts of a visit that sum to the whole.
///
/// A moment counts once, as the first of these that goes on in it: running outside a compile, a
/// download, a lazy compile, another compile. So compiling that a download hides counts as nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Phases {
    pub download: f64,
    pub compile: f64,
    pub lazy_compile: f64,
    pub running: f64,
    /// The browser's own work, such as starting a process, and the page's timers.
    pub other: f64,
}

#[derive(Debug, Serialize)]
pub struct Timeline {
    pub ms: f64,
    /// These two need a browser that gives a trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phases: Option<Phases>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lazy_compiles: Option<u64>,
    pub lanes: Vec<Lane>,
}

impl Timeline {
    /// The lanes of one thread have the same name, and a span for each event.
    pub fn new(ms: f64, mut lanes: Vec<Lane>, threads: Option<Vec<Lane>>) -> Self {
        let is_traced = threads.is_some();
        lanes.extend(threads.into_iter().flatten());
        let phases = is_traced.then(|| phases(ms, &lanes));
        let lazy = lanes.iter().filter(|lane| lane.activity == Activity::LazyCompile);
        let lazy_compiles = is_traced.then(|| lazy.map(|lane| lane.spans.len() as u64).sum());
        for lane in &mut lanes {
            // A trace counts in microseconds, and most lazy compiles take well under a millisecond.
            let rounded = |span: &[f64; 2]| span.map(|ms| (ms * 1e3).round() / 1e3);
            lane.spans = union(lane.spans.iter().map(rounded));
        }
        Timeline { ms, phases, lazy_compiles, lanes }
    }

    /// What was sent for this URL before the result.
    pub fn bytes_of(&self, url: &str) -> u64 {
        self.lanes.iter().filter(|lane| lane.name == url).filter_map(|lane| lane.bytes).sum()
    }
}

fn phases(ms: f64, lanes: &[Lane]) -> Phases {
    let (mut covered, mut total) = (Vec::new(), 0.0);
    // Adds an activity to those that are covered, and gives the time that was not covered yet.
    let cover = |activity| {
        let more = lanes.iter().filter(|lane| lane.activity == activity);
        covered = union(covered.iter().copied().chain(more.flat_map(|it| it.own_spans(lanes))));
        let length = covered.iter().map(|[from, to]| to.min(ms) - from.max(0.0)).sum();
        length - std::mem::replace(&mut total, length)
    };
    let [running, download, lazy_compile, compile] =
        [Activity::Running, Activity::Download, Activity::LazyCompile, Activity::Compile]
            .map(cover);
    Phases { download, compile, lazy_compile, running, other: ms - total }
}

/// Sorts spans, and joins those that touch.
fn union(spans: impl Iterator<Item = [f64; 2]>) -> Vec<[f64; 2]> {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    spans.dedup_by(|next, kept| {
        let touches = next[0] <= kept[1];
        if touches {
            kept[1] = kept[1].max(next[1]);
        }
        touches
    });
    spans
}

/// The parts of `spans` outside `holes`. Both are results of [`union`].
fn without(spans: &[[f64; 2]], holes: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut parts = Vec::new();
    for &[mut from, to] in spans {
        let first = holes.partition_point(|hole| hole[1] <= from);
        for hole in holes[first..].iter().take_while(|hole| hole[0] < to) {
            parts.push([from, hole[0]]);
            from = hole[1];
        }
        parts.push([from, to]);
    }
    parts.retain(|[from, to]| from < to);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected phases come from looking at each millisecond on its own.
    #[test]
    fn each_moment_counts_once() {
        use Activity::*;
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let mut lanes = Vec::new();
            let threads =
                ["a", "b"].map(|name| [Running, Compile, LazyCompile].map(|it| (name, it)));
            for (name, activity) in
                [threads.concat(), vec![("/x", Download), ("/y", Background)]].concat()
            {
                let starts: Vec<_> = (0..rng.usize(..4)).map(|_| rng.u8(..80)).collect();
                let spans = starts.iter().map(|&from| [from, from + rng.u8(..20)].map(f64::from));
                lanes.push(Lane::of_thread(name.into(), activity, spans.collect()));
            }
            let mut expected = Phases::default();
            for moment in (0..100).map(|ms| f64::from(ms) + 0.5) {
                let is_on =
                    |lane: &&Lane| lane.spans.iter().any(|it| it[0] < moment && moment < it[1]);
                let on: Vec<_> = lanes.iter().filter(is_on).collect();
                let any = |activity| on.iter().any(|lane| lane.activity == activity);
                let is_alone =
                    |lane: &Lane| on.iter().filter(|it| it.name == lane.name).count() == 1;
                *match () {
                    _ if on.iter().any(|it| it.activity == Running && is_alone(it)) => {
                        &mut expected.running
                    }
                    _ if any(Download) => &mut expected.download,
                    _ if any(LazyCompile) => &mut expected.lazy_compile,
                    _ if any(Compile) => &mut expected.compile,
                    _ => &mut expected.other,
                } += 1.0;
            }
            assert_eq!(phases(100.0, &lanes), expected, "{lanes:?}");
        }
    }
}
