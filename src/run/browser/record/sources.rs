//! Makes the profile of a site, by tracing each recorded module back to the file that it came from.

use super::collector::{Collected, Followed, Offered};
use crate::optimize::profile::evidence::Use;
use crate::optimize::profile::site::{Compile, Page, Request, Thread, ThreadKind, digest};
use crate::optimize::profile::{Code, Phase};
use crate::optimize::site::has_code;
use crate::optimize::site::reference::requested_path;
use crate::optimize::{Profile, SiteModule, SiteProfile};
use crate::report::counted;
use crate::run::server::{Hosting, Site, Transfer};
use crate::wasm::{self, Binary};
use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::collections::HashSet;
use url::{Position, Url};

/// So many bytes from the start of a module are looked for in base64. It is a multiple of 3.
const BASE64_SAMPLE: usize = 3 * 1024;

/// The requests of one visit.
pub struct Sent {
    pub before_result: Vec<Transfer>,
    /// Up to the recording's own input.
    pub all: Vec<Transfer>,
}

pub fn profile(
    mut collected: Collected,
    site: &Site,
    hosting: &Hosting,
    visits: &[Sent],
    warnings: &mut Vec<String>,
) -> Result<SiteProfile> {
    let base = &*hosting.base;
    let threads = (collected.requests.values_mut().map(|request| &mut request.1))
        .chain(collected.compiles.iter_mut().map(|compiled| &mut compiled.thread))
        .chain(collected.instances.values_mut().map(|instance| &mut instance.thread))
        .chain(collected.uses.values_mut().map(|followed| &mut followed.seen.thread));
    for Thread { script, .. } in threads {
        *script = script.as_ref().and_then(|path| site.resolve(path.strip_prefix(base)?));
    }
    let mut profile = SiteProfile::default();
    for sent in visits {
        profile.add_pages(pages(&sent.before_result, &collected, site));
    }

    let mut sources = Sources::find(&collected, site, visits)?;
    for (place, offered) in collected.modules.iter().enumerate() {
        let (file, base64_in) = std::mem::take(&mut sources.of_modules[place]);
        let Some(mut module) = module(&collected, offered, file, base64_in)? else { continue };
        let is_own =
            |it: &&Followed| module.file.is_some() && file_at(&it.url, site, base) == module.file;
        let uses = collected.uses.values().filter(is_own);
        let uses = uses.map(|it| (it.visit, with_files(it, &collected, site, hosting)));
        module.uses = distinct(without_chance(uses.collect()).into_iter());
        let compiles = collected.compiles.iter().filter(|it| it.sha256 == offered.sha256);
        let refusal = compiles.filter_map(|compiled| compiled.refusal.as_ref()).next();
        let refusal = refusal.map(|why| format!("not recorded: with counters, {why}"));
        let is_recorded = offered.name().is_some() && refusal.is_none();
        let shortfalls = [offered.shortfall(), refusal, uncounted(&collected, offered)];
        warnings.extend(shortfalls.iter().flatten().map(|it| format!("{}: {it}", module.name())));
        if is_recorded {
            profile.modules.push(module);
        }
    }
    warnings.extend(sources.never_compiled.iter().map(|file| {
        format!(
            "{file}: not recorded: it was downloaded, but no page or worker was seen to compile it in time"
        )
    }));
    Ok(profile)
}

/// An engine's own work, such as optimizing a function, can hold an object for seconds. So a thing counts as kept
/// only if that was so in each visit that made the same use of the module. The numbers are those of the visits.
fn without_chance(uses: Vec<(u32, Use)>) -> Vec<Use> {
    let kept_by = |visit: u32, own: &Use| {
        let is_alike = |other: &Use| *own == Use { kept: own.kept.clone(), ..other.clone() };
        let alike = uses.iter().filter(|(other, seen)| *other == visit && is_alike(seen));
        alike.filter_map(|(_, seen)| seen.kept.clone()).reduce(|a, b| &a | &b)
    };
    let visits = distinct(uses.iter().map(|(visit, _)| *visit));
    let settled = |(_, own): &(u32, Use)| {
        let all = visits.iter().filter_map(|visit| kept_by(*visit, own));
        Use { kept: own.kept.clone().map(|kept| all.fold(kept, |a, b| &a & &b)), ..own.clone() }
    };
    uses.iter().map(settled).collect()
}

/// The file that our own server sends for a URL, with or without its origin.
fn file_at(url: &str, site: &Site, base: &str) -> Option<String> {
    site.resolve(path_of(url)?.strip_prefix(base)?)
}

fn path_of(url: &str) -> Option<String> {
    let Ok(url) = Url::parse(url) else { return url.starts_with('/').then(|| requested_path(url)) };
    (&url[..Position::AfterHost] == "http://127.0.0.1").then(|| url.path().into())
}

fn with_files(followed: &Followed, collected: &Collected, site: &Site, hosting: &Hosting) -> Use {
    let file = |url: &String| file_at(url, site, &hosting.base);
    let page = |url: &String| hosting.page_at(site, &path_of(url)?);
    let (blob, maker) = collected.blobs.get(&followed.location).cloned().unzip();
    let is_page = matches!(followed.seen.thread.kind, ThreadKind::Page | ThreadKind::Frame);
    let with_digest = |script: String| {
        let bytes = std::fs::read(site.stored(&script, &[])?.path).ok()?;
        Some((script, digest(&bytes)))
    };
    let stacks = followed.fetched_in.iter().chain(&followed.compiled_in);
    Use {
        page: maker.as_ref().or(is_page.then_some(&followed.location)).and_then(page),
        blob,
        query: followed.url.find('?').map_or("", |at| &followed.url[at..]).into(),
        callers: distinct(followed.fetched_in.iter().filter_map(file)),
        scripts: stacks.filter_map(file).filter_map(with_digest).collect(),
        ..followed.seen.clone()
    }
}

/// Gives each request to the page that the tab was showing.
fn pages(transfers: &[Transfer], collected: &Collected, site: &Site) -> Vec<Page> {
    let (mut pages, mut shown) = (Vec::<Page>::new(), 0);
    for Transfer { url, file, destination, is_proxied, .. } in transfers {
        if *is_proxied && destination == "document" {
            shown = pages.len();
            pages.push(Page { path: requested_path(url), frame: false, requests: Vec::new() });
        }
        let Some(file) = file.clone() else { continue };
        let frame = matches!(destination.as_str(), "iframe" | "frame");
        if site.media_type(&file) == "text/html" && (frame || destination == "document") {
            pages.push(Page { path: file.clone(), frame, requests: Vec::new() });
            if !frame {
                shown = pages.len() - 1;
                continue;
            }
        }
        let (by, thread) = collected.requests.get(url).cloned().unzip();
        if let Some(page) = pages.get_mut(shown) {
            let (url, destination) = (url.clone(), destination.clone());
            page.requests.push(Request { url, file, destination, by, thread });
        }
    }
    pages
}

/// `None` for a module that was never compiled, or that only probed for a feature of the engine.
fn module(
    collected: &Collected,
    offered: &Offered,
    file: Option<String>,
    base64_in: Option<String>,
) -> Result<Option<SiteModule>> {
    let compiles = collected.compiles.iter().filter(|it| it.sha256 == offered.sha256);
    let compiles = compiles.map(|it| Compile { api: it.api.clone(), thread: it.thread.clone() });
    let compiles = distinct(compiles);
    let Some(binary) = Binary::parse(&offered.bytes).ok().filter(|_| !compiles.is_empty()) else {
        return Ok(None);
    };
    let instances = || collected.instances.values().filter(|it| Some(&*it.name) == offered.name());
    let none = Profile {
        code: Code::of(&binary.modules[0]),
        instances: 0,
        built_ins: None,
        called: Vec::new(),
        found: None,
    };
    let mut profile =
        Profile::merge(instances().filter_map(|it| it.profile.clone()).chain([none]).collect())?;
    // All that such a module runs is its own start.
    if instances().all(|it| it.is_late) {
        profile.called.iter_mut().for_each(|called| called.phase = Phase::Start);
    }
    profile.identify(&binary.modules[0])?;
    let is_probe = file.is_none() && offered.name().is_some() && instances().next().is_none();
    Ok((!is_probe).then(|| SiteModule {
        file,
        base64_in,
        sha256: offered.sha256.clone(),
        bytes: offered.bytes.len() as u64,
        compiles,
        posted_to: distinct(instances().filter(|it| it.posted).map(|it| it.thread.clone())),
        uses: Vec::new(),
        profile,
    }))
}

fn uncounted(collected: &Collected, offered: &Offered) -> Option<String> {
    let instances = collected.instances.values().filter(|it| Some(&*it.name) == offered.name());
    let count = instances.filter(|instance| !instance.is_complete).count() as u64;
    let instances = counted(count, "instance");
    (count > 0).then(|| {
        format!("the last counts of {instances} are missing: its page closed, or was busy")
    })
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut list = Vec::new();
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
    list
}

struct Sources {
    /// For each offered module, the file that is it, and the file that holds it in base64.
    of_modules: Vec<(Option<String>, Option<String>)>,
    never_compiled: Vec<String>,
}

impl Sources {
    /// Looks through the files that were sent.
    fn find(collected: &Collected, site: &Site, visits: &[Sent]) -> Result<Self> {
        let modules = &collected.modules;
        let sample =
            |bytes: &[u8]| STANDARD.encode(&bytes[..BASE64_SAMPLE.min(bytes.len() / 3 * 3)]);
        let samples: Vec<_> = modules.iter().map(|module| sample(&module.bytes)).collect();
        let mut sources =
            Sources { of_modules: vec![(None, None); modules.len()], never_compiled: Vec::new() };
        let mut seen = HashSet::new();
        let early = visits.iter().flat_map(|it| &it.before_result).map(|it| (it, true));
        let late = visits.iter().flat_map(|it| &it.all).map(|it| (it, false));
        for (transfer, is_early) in early.chain(late) {
            let Some(file) = &transfer.file else { continue };
            let Some(stored) = site.recorded(file).filter(|_| seen.insert(file)) else {
                continue;
            };
            let bytes = stored.decoded().with_context(|| format!("cannot read {file}"))?;
            if wasm::is_wasm(&bytes) {
                let sha256 = digest(&bytes);
                match modules.iter().position(|module| module.sha256 == sha256) {
                    Some(place) => drop(sources.of_modules[place].0.get_or_insert(file.clone())),
                    None if is_early && has_code(&bytes) => {
                        sources.never_compiled.push(file.clone())
                    }
                    None => {}
                }
            } else if let Ok(text) = str::from_utf8(&bytes) {
                for (sample, (_, holder)) in samples.iter().zip(&mut sources.of_modules) {
                    if holder.is_none() && text.contains(sample) {
                        *holder = Some(file.clone());
                    }
                }
            }
        }
        Ok(sources)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    #[test]
    fn only_what_each_visit_kept_counts_as_kept() {
        let kept = |uses: &[(u32, &str, Value)]| {
            let uses = uses.iter().map(|(visit, query, kept)| {
                let seen =
                    json!({"thread": {"kind": "page"}, "requests": 1, "query": query, "kept": kept});
                (*visit, serde_json::from_value(seen).unwrap())
            });
            json!(Vec::from_iter(without_chance(uses.collect()).into_iter().map(|it| it.kept)))
        };
        let (both, module, none) = (json!(["bytes", "module"]), json!(["module"]), json!([]));
        assert_eq!(kept(&[(0, "", both), (1, "", module.clone())]), json!([module, module]));
        // Neither another use, another thread of that visit, nor a visit with no collection clears it.
        for (visit, query, other) in
            [(1, "?v=2", none.clone()), (0, "", none), (1, "", Value::Null)]
        {
            let uses = [(0, "", module.clone()), (visit, query, other.clone())];
            assert_eq!(kept(&uses), json!([module, other]));
        }
    }
}
