//! Runs the passes over one module of a site, and names the files that come out.

use super::choose::{self, Settings};
use super::deploy::{digest_of_scripts, list_of_files};
use super::manifest::{Manifest, Rewritten};
use super::others::Others;
use super::ranking::Ranking;
use super::reference::{NAME_DIGITS, split_name, without_packing};
use super::safety::{self, Allowed};
use super::signs::{ends_workers, service_worker_registrar};
use super::{NewFile, Original};
use crate::model::Problem;
use crate::model::optimized::{Lever, Levers, Served};
use crate::optimize::pipeline::{Change, Pass, Pipeline, Refusal};
use crate::optimize::profile::Profile;
use crate::optimize::profile::site::{SiteModule, digest};
use crate::optimize::split::{MAX_PART_BYTES, Role, Split, Whole, built_ins_of_whole};
use crate::optimize::warmup::{self, WarmUp};
use crate::report::counted;
use crate::wasm::{Binary, Module, encode};
use std::collections::BTreeSet;

/// V8 inlines no larger function.
const MAX_INLINED_BYTES: usize = 500;

pub struct Parted<'a> {
    pub original: &'a str,
    levers: Levers,
    /// Whether each visitor gets this module, so that a page may ask for its parts.
    is_certain: bool,
    pub allowed: Vec<Allowed<'a>>,
    pub ranking: Ranking,
    /// How many functions ran that the ranking lacks, since it is an earlier one.
    strays: usize,
    pub manifest: Manifest,
    /// The parts in the order of the manifest, the script of the warm-up, the list of files and the manifest.
    pub files: Vec<NewFile>,
}

impl<'a> Parted<'a> {
    /// The error is the reason to leave the module alone.
    pub fn new(
        site: &Original,
        recorded: &'a SiteModule,
        settings: &Settings,
    ) -> Result<Self, String> {
        let allowed = safety::allowed(site, recorded)?;
        if let Some(script) = service_worker_registrar(site).filter(|_| !settings.always) {
            return Err(format!(
                "{script} registers a service worker, under which a returning visitor would download the original after the parts"
            ));
        }
        let original = recorded.file.as_deref().expect("only a file may be served");
        let bytes = &site.modules[original];
        let unsafe_to_change = |problem: Problem| format!("it cannot be changed safely: {problem}");
        let binary = Binary::parse(bytes).map_err(unsafe_to_change)?;
        recorded.profile.check(&binary).map_err(unsafe_to_change)?;
        // A visitor who gets another module, or the same under another query, must not download this one's parts.
        let mut settings = settings.clone();
        let has_one_query = allowed.iter().all(|it| it.query == allowed[0].query);
        let is_certain = !site.has_other_modules && site.modules.len() == 1 && has_one_query;
        if !is_certain {
            settings.allowed.remove(&Lever::EarlyStart);
            let is_in_worker = allowed.iter().any(|it| it.carrier.worker().is_some());
            if let Some(script) = is_in_worker.then(|| ends_workers(site)).flatten() {
                return Err(format!(
                    "{script} may end its worker before the rest has arrived, and in a site with several modules the page cannot fetch that for it"
                ));
            }
        }
        if !site.allows_workers() {
            settings.allowed.remove(&Lever::WarmUp);
        }
        let (ranking, strays) = rank(site, recorded, &binary.modules[0]);
        let mut levers = choose::levers(&binary.modules[0], &ranking.first, &settings)
            .map_err(unsafe_to_change)??;
        // Input must not wait for its code, as it would where the loader cannot see when the link is free.
        let waits_blindly = |it: &Allowed| {
            let others = Others::of(site, it.carrier.worker(), &[original], |_| Vec::new());
            others.is_some_and(|others| others.files.is_none())
        };
        let rewriting = Rewriting {
            original,
            binary: &binary,
            profile: &recorded.profile,
            ranking: &ranking,
            strays: &strays,
            is_input_first: allowed.iter().any(waits_blindly),
            settings: &settings,
        };
        let rewrite =
            |levers: &Levers| rewriting.run(levers).map_err(|it| unsafe_to_change(it.problem));
        let mut rewritten = rewrite(&levers)?;
        let is_judged = levers.contains(&Lever::Split) && !settings.always;
        if let Some(loss) = is_judged.then(|| rewritten.loss(bytes)).flatten() {
            levers.remove(&Lever::Split);
            if !levers.contains(&Lever::WarmUp) {
                return Err(loss);
            }
            rewritten = rewrite(&levers)?;
        }
        let warm_up = levers.contains(&Lever::WarmUp).then(|| warm_up_script(original));
        let mut manifest =
            Manifest::new(bytes, digest_of_scripts(site), &rewritten, warm_up.as_ref());
        manifest.is_packed = site.is_packed(original);
        // Elsewhere the one thread would get the original, or would not join the other's download.
        let in_workers = allowed.iter().filter(|it| it.carrier.worker().is_some()).count();
        manifest.only_chromium |= 0 < in_workers && in_workers < allowed.len();
        let list = list_of_files(site, original);
        manifest.files = split_name(&list.path).1.into();
        let files = rewritten.parts.into_iter().map(|(_, file)| file);
        let files = files.chain(warm_up).chain([list, manifest.file(original)]).collect();
        let strays = if levers.contains(&Lever::Split) { strays.len() } else { 0 };
        Ok(Parted { original, levers, is_certain, allowed, ranking, strays, manifest, files })
    }

    pub fn warning(&self) -> Option<String> {
        (self.strays > 0).then(|| {
            format!(
                "{} keeps its earlier parts, which returning visitors have, although they leave {} that ran for later; a new folder and a single profile give new parts",
                self.original,
                counted(self.strays as u64, "function")
            )
        })
    }

    /// The paths of the parts without which nothing can run.
    pub fn needed_files(&self) -> Vec<String> {
        let parts = self.manifest.parts.iter().zip(&self.files);
        parts.filter(|(part, _)| part.is_needed()).map(|(_, file)| file.path.clone()).collect()
    }

    pub fn starts_early(&self) -> bool {
        self.levers.contains(&Lever::EarlyStart)
    }

    pub fn runs_in_workers(&self) -> bool {
        self.allowed.iter().any(|it| it.carrier.worker().is_some())
    }

    /// Whether a page fetches the rest into the cache, since a worker's own download ends with the worker.
    pub fn is_cached_by_page(&self) -> bool {
        let is_in_workers = self.allowed.iter().all(|it| it.carrier.worker().is_some());
        self.is_certain && is_in_workers && self.manifest.rest().next().is_some()
    }

    pub fn summary(&self) -> Served {
        Served {
            levers: self.levers.clone(),
            original_bytes: self.manifest.original.bytes,
            needed_bytes: self.manifest.needed().map(|part| part.bytes).sum(),
            later_bytes: self.manifest.rest().map(|part| part.bytes).sum(),
            whole_bytes: self.manifest.whole().map(|whole| whole.bytes),
        }
    }
}

/// The ranking to go by, and the functions that ran and that it lacks.
fn rank(site: &Original, recorded: &SiteModule, module: &Module) -> (Ranking, Vec<u32>) {
    let older = recorded.file.as_ref().and_then(|file| site.older.get(file));
    let now = Ranking::new(recorded, older.map_or(&[], Vec::as_slice));
    let kept = |earlier: &Ranking| {
        now.strays_from(earlier, &module.functions).map(|strays| (earlier.clone(), strays))
    };
    site.earlier.iter().find_map(kept).unwrap_or((now, Vec::new()))
}

/// All that the parts of a module are made from, but for the levers.
struct Rewriting<'a> {
    original: &'a str,
    binary: &'a Binary<'a>,
    profile: &'a Profile,
    ranking: &'a Ranking,
    /// The parts of these functions are downloaded before the others of the code that never ran.
    strays: &'a [u32],
    is_input_first: bool,
    settings: &'a Settings,
}

impl Rewriting<'_> {
    fn run(&self, levers: &Levers) -> Result<Rewritten, Refusal> {
        let Rewriting { original, binary, profile, ranking, settings, .. } = *self;
        let input = ranking.input.iter().filter(|_| self.is_input_first);
        let needed: BTreeSet<u32> = ranking.first.iter().chain(input).copied().collect();
        let mut pipeline = Pipeline::new(binary.bytes);
        let parts = pipeline.run(Split {
            needed: levers.contains(&Lever::Split).then_some(&needed),
            next: &[&ranking.input, &ranking.older],
            data_last: levers.contains(&Lever::DataLast),
            part_bytes: settings.part_bytes,
            whole: match (settings.handover, settings.always) {
                (false, _) => Whole::Never,
                (true, false) => Whole::IfFaster,
                (true, true) => Whole::Always,
            },
        })?;
        let mut whole =
            parts.roles.contains(&Role::Whole).then(|| pipeline.take_last_part()).flatten();
        if levers.contains(&Lever::WarmUp) {
            let [functions, hot] = [&ranking.first, &ranking.hot]
                .map(|list| Vec::from_iter(list.iter().map(|function| parts.index(*function))));
            let built_ins = profile.built_ins.as_deref();
            pipeline.run(WarmUp { functions: &functions, hot: &hot, built_ins })?;
            if let Some(whole) = &mut whole {
                warm_whole(whole, &binary.modules[0], ranking, profile)?;
            }
        }
        let later = pipeline.parts().chain(whole.map(|whole| whole.bytes().into_owned()));
        let named = |(role, bytes): (Role, Vec<u8>)| (role, named(original, role, bytes));
        let mut later = Vec::from_iter(parts.roles.iter().copied().zip(later).map(named));
        let is_too_large = |(role, file): &(Role, NewFile)| {
            matches!(role, Role::Rest { .. }) && file.bytes.len() > MAX_PART_BYTES
        };
        if later.iter().any(is_too_large) {
            return Err(
                Problem::error("a part would be too large for a page to load at once").into()
            );
        }
        let mut all = digest(binary.bytes) + &digest(&pipeline.bytes());
        all.extend(later.iter().map(|(_, file)| &file.path[..]));
        let mark = format!("{:.NAME_DIGITS$}", digest(all.as_bytes()));
        pipeline.run(Mark(&mark))?;
        let first = named((Role::First, pipeline.bytes().into_owned()));
        let ran = ranking.input.iter().chain(self.strays);
        let soon = BTreeSet::from_iter(ran.filter_map(|function| parts.homes.get(function)));
        later.sort_by_key(|(role, _)| match role {
            Role::Rest { number } => !soon.contains(number),
            _ => *role == Role::Whole,
        });
        let refers_across = parts.refers_across;
        Ok(Rewritten { parts: [first].into_iter().chain(later).collect(), mark, refers_across })
    }
}

/// Shortens the pause at the handover, and leaves the speed afterwards as it is. So no function is
/// hot, since V8 would optimize it with no call counts, and a small one gets no guard.
fn warm_whole(
    whole: &mut Pipeline,
    original: &Module,
    ranking: &Ranking,
    profile: &Profile,
) -> Result<(), Refusal> {
    let bodies = original.bodies()?;
    let bytes = |function: &u32| bodies[(function - original.functions.start) as usize].as_bytes();
    let called = ranking.first.iter().chain(&ranking.input).copied();
    let large = Vec::from_iter(called.filter(|f| bytes(f).len() > MAX_INLINED_BYTES));
    let built_ins = built_ins_of_whole(original, profile.built_ins.as_deref().unwrap_or_default())?;
    if !large.is_empty() {
        whole.run(WarmUp { functions: &large, hot: &[], built_ins: Some(&built_ins) })?;
    }
    Ok(())
}

/// A part lies beside the original, and is named by its content.
fn named(original: &str, role: Role, bytes: Vec<u8>) -> NewFile {
    let (folder, name) = split_name(without_packing(original));
    // A host may go by the ending for the type and the encoding, as with Unity's `.wasm.br`.
    let (stem, ending) = name.rfind(".wasm").map_or((name, ".wasm"), |at| name.split_at(at));
    let path = format!("{folder}{stem}.{role}-{:.NAME_DIGITS$}{ending}", digest(&bytes));
    NewFile { path, bytes, like: original.into() }
}

fn warm_up_script(original: &str) -> NewFile {
    let (folder, id) = (split_name(original).0, digest(warmup::WORKER.as_bytes()));
    let path = format!("{folder}hints-warm-up.{id:.NAME_DIGITS$}.js");
    NewFile { path, bytes: warmup::WORKER.into(), like: original.into() }
}

/// Ends the first part with its mark.
struct Mark<'a>(&'a str);

impl Pass for Mark<'_> {
    type Summary = ();

    fn run(self, binary: &Binary) -> Result<(Change, ()), Refusal> {
        let end = binary.bytes.len();
        Ok((
            Change::of_sections(vec![encode::custom_section(
                end..end,
                "hints.mark",
                self.0.as_bytes(),
            )]),
            (),
        ))
    }
}
