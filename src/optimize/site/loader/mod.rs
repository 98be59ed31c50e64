//! Writes the loader, with what it is to do on each kind of thread.

use super::Original;
use super::manifest::Manifest;
use super::others::Others;
use super::parts::Parted;
use super::reference::url;
use super::safety::{Allowed, Carrier, Worker};
use super::script::directive;
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// Each line is a function that takes a list of [`Place`]s. `build.mjs` makes them from the modules of this folder.
const LOADERS: &str = include_str!("loader.min.js");
const COMMENT: &str = "/* hints optimize */";

/// `given.d.mts` describes this type and those in it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requests: Vec<Recorded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worker: Option<String>,
    #[serde(skip)]
    has_tag: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    others: Option<Others>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blobs: Vec<Blob>,
}

#[derive(Serialize)]
struct Blob {
    length: usize,
    sample: String,
    directive: &'static str,
    place: Place,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Recorded {
    path: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    query: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    stand_ins: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_warmed: bool,
    #[serde(skip)]
    has_whole: bool,
}

/// All that the loader may answer in a site.
pub struct Places<'a> {
    pub site: &'a Original<'a>,
    pub parted: &'a [Parted<'a>],
}

impl<'a> Places<'a> {
    /// The loader of a page's tag, if it would have anything to do.
    pub fn of_page(&self, page: &str) -> Option<String> {
        let blobs = self.carriers().into_iter().filter_map(|carrier| {
            let Carrier::Blob(blob) = carrier else { return None };
            let (sample, place) =
                (blob.sample.clone(), Place { worker: None, ..self.of_carrier(carrier) });
            Some(Blob { length: blob.length, sample, directive: directive(blob.strict), place })
        });
        let is_tagged = |it: &Allowed| matches!(it.carrier, Carrier::Page(_)) && it.holds_in(page);
        let place = Place { has_tag: true, blobs: blobs.collect(), ..self.place(None, is_tagged) };
        let is_idle = place.requests.is_empty() && place.blobs.is_empty();
        (!is_idle).then(|| format!("{COMMENT}{}\n", call(&[place])))
    }

    /// The line that goes at the head of each script that carries the loader.
    pub fn of_scripts(&self) -> BTreeMap<&'a str, String> {
        let mut places: BTreeMap<&str, Vec<Place>> = BTreeMap::new();
        for carrier in self.carriers() {
            if let Carrier::Script { file, .. } = *carrier {
                places.entry(file).or_default().push(self.of_carrier(carrier));
            }
        }
        // Nothing that goes wrong as it starts may keep the script around it from running.
        let line = |places: &[Place]| format!("{COMMENT}try{{{}}}catch{{}}", call(places));
        places.into_iter().map(|(file, places)| (file, line(&places))).collect()
    }

    fn carriers(&self) -> BTreeSet<&'a Carrier<'a>> {
        self.parted.iter().flat_map(|it| &it.allowed).map(|allowed| &allowed.carrier).collect()
    }

    fn of_carrier(&self, carrier: &Carrier) -> Place {
        self.place(carrier.worker(), |allowed| allowed.carrier == *carrier)
    }

    fn place(&self, worker: Option<Worker>, is_here: impl Fn(&Allowed) -> bool) -> Place {
        let mut requests = BTreeMap::new();
        for parted in self.parted {
            for allowed in parted.allowed.iter().filter(|allowed| is_here(allowed)) {
                let recorded =
                    requests.entry((parted.original, allowed.query)).or_insert(Recorded {
                        path: url(parted.original),
                        query: allowed.query.into(),
                        stand_ins: None,
                        has_whole: parted.manifest.whole().is_some(),
                        is_warmed: parted.starts_early() && worker.is_some(),
                    });
                recorded.stand_ins = recorded.stand_ins.max(allowed.stand_ins);
            }
        }
        let modules = Vec::from_iter(BTreeSet::from_iter(requests.keys().map(|(file, _)| *file)));
        let sent_for = |file: &str| match self.parted.iter().find(|it| it.original == file) {
            Some(parted) => parted.needed_files(),
            None => vec![file.into()],
        };
        Place {
            others: Others::of(self.site, worker, &modules, sent_for),
            requests: requests.into_values().collect(),
            worker: worker.map(|worker| match worker {
                Worker::Of(script) => url(script),
                Worker::OfBlob => "blob:".into(),
            }),
            ..Place::default()
        }
    }
}

/// The smallest loader that can do all that these places need, with its argument. `build.mjs` has the
/// order of the carriers and of the pieces.
fn call(places: &[Place]) -> String {
    let blobs = places.iter().flat_map(|place| &place.blobs);
    let all = places.iter().chain(blobs.clone().map(|blob| &blob.place));
    let requests = || all.clone().flat_map(|place| &place.requests);
    let pieces = [
        requests().any(|request| request.has_whole),
        requests().any(|request| request.stand_ins.is_some()),
        all.clone().any(|place| place.others.is_some()),
    ];
    let choice = pieces.iter().rev().fold(0, |choice, has| 2 * choice + usize::from(*has));
    let carrier = usize::from(places[0].has_tag) + usize::from(blobs.count() > 0);
    let line = (carrier << pieces.len()) + choice;
    let loader = LOADERS.lines().nth(line).expect("there is a line for each choice of pieces");
    format!("{loader}({})", json!(places))
}

/// The script with which a page asks for a module at once, and does for its workers what they cannot.
pub fn early_start(parted: &Parted) -> String {
    let Manifest { mark, warm_up, only_chromium, is_packed, .. } = &parted.manifest;
    let parts = parted.starts_early().then(|| Vec::from_iter(parted.manifest.needed()));
    let mut manifest =
        json!({"mark": mark, "parts": parts, "warmUp": warm_up, "onlyChromium": only_chromium});
    if *is_packed {
        manifest["isPacked"] = true.into();
    }
    let mut early = json!({"path": url(parted.original), "manifest": manifest});
    if parted.is_cached_by_page() {
        early["forCache"] = parted.manifest.rest().map(|part| &part.file[..]).collect();
    }
    let function = LOADERS.lines().nth_back(usize::from(!parted.runs_in_workers()));
    let function = function.expect("the last two lines are the early start");
    format!("{COMMENT}{function}({})\n", json!([{"early": early}]))
}
