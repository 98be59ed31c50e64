//! Runs the passes over one module of a site, and names the files that come out.

use super::choose::{self, Settings};
use super::manifest::{Manifest, Rewritten};
use super::reference::{NAME_DIGITS, split_name};
use super::safety::{self, Allowed};
use super::signs::{code, ends_workers};
use super::{NewFile, Original};
use crate::model::Problem;
use crate::model::optimized::{Lever, Levers, Served};
use crate::optimize::pipeline::{Change, Pass, Pipeline, Refusal};
use crate::optimize::plan::hot_functions;
use crate::optimize::profile::Profile;
use crate::optimize::profile::site::{SiteModule, digest};
use crate::optimize::split::{MAX_PART_BYTES, Role, Split, Whole, built_ins_of_whole};
use crate::optimize::warmup::{self, WarmUp};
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
    pub manifest: Manifest,
    /// The parts, the script of the warm-up, and the manifest.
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
        let levers = choose::levers(&binary.modules[0], &recorded.profile, &settings)
            .map_err(unsafe_to_change)??;
        let rewritten = rewrite(original, &binary, &recorded.profile, &levers, &settings)
            .map_err(|refusal| unsafe_to_change(refusal.problem))?;
        let warm_up = levers.contains(&Lever::WarmUp).then(|| warm_up_script(original));
        let manifest = Manifest::new(bytes, digest_of_scripts(site), &rewritten, warm_up.as_ref());
        let files = rewritten.parts.into_iter().map(|(_, file)| file);
        let files = files.chain(warm_up).chain([manifest.file(original)]).collect();
        Ok(Parted { original, levers, is_certain, allowed, manifest, files })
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

fn digest_of_scripts(site: &Original) -> String {
    let each = String::from_iter(code(site).map(|(_, text)| digest(text)));
    format!("{:.NAME_DIGITS$}", digest(each.as_bytes()))
}

fn rewrite(
    original: &str,
    binary: &Binary,
    profile: &Profile,
    levers: &Levers,
    settings: &Settings,
) -> Result<Rewritten, Refusal> {
    let called = || profile.called.iter().map(|called| called.function);
    let needed: BTreeSet<u32> = called().collect();
    let mut pipeline = Pipeline::new(binary.bytes);
    let parts = pipeline.run(Split {
        needed: levers.contains(&Lever::Split).then_some(&needed),
        data_last: levers.contains(&Lever::DataLast),
        part_bytes: settings.part_bytes,
        whole: match (settings.handover, settings.always) {
            (false, _) => Whole::Never,
            (true, false) => Whole::IfFaster,
            (true, true) => Whole::Always,
        },
    })?;
    let mut whole = parts.roles.contains(&Role::Whole).then(|| pipeline.take_last_part()).flatten();
    if levers.contains(&Lever::WarmUp) {
        let functions: Vec<u32> = called().map(|function| parts.index(function)).collect();
        let hot: Vec<u32> =
            hot_functions(profile).into_iter().map(|function| parts.index(function)).collect();
        let built_ins = profile.built_ins.as_deref();
        pipeline.run(WarmUp { functions: &functions, hot: &hot, built_ins })?;
        if let Some(whole) = &mut whole {
            warm_whole(whole, &binary.modules[0], profile)?;
        }
    }
    let later = pipeline.parts().chain(whole.map(|whole| whole.bytes().into_owned()));
    let named = |(role, bytes): (Role, Vec<u8>)| (role, named(original, role, bytes));
    let later = Vec::from_iter(parts.roles.iter().copied().zip(later).map(named));
    let is_too_large = |(role, file): &(Role, NewFile)| {
        matches!(role, Role::Rest { .. }) && file.bytes.len() > MAX_PART_BYTES
    };
    if later.iter().any(is_too_large) {
        return Err(Problem::error("a part would be too large for a page to load at once").into());
    }
    let mut all = digest(binary.bytes) + &digest(&pipeline.bytes());
    all.extend(later.iter().map(|(_, file)| &file.path[..]));
    let mark = format!("{:.NAME_DIGITS$}", digest(all.as_bytes()));
    pipeline.run(Mark(&mark))?;
    let first = named((Role::First, pipeline.bytes().into_owned()));
    let refers_across = parts.refers_across;
    Ok(Rewritten { parts: [first].into_iter().chain(later).collect(), mark, refers_across })
}

/// Shortens the pause at the handover, and leaves the speed afterwards as it is. So no function is
/// hot, since V8 would optimize it with no call counts, and a small one gets no guard.
fn warm_whole(whole: &mut Pipeline, original: &Module, profile: &Profile) -> Result<(), Refusal> {
    let bodies = original.bodies()?;
    let bytes = |function: &u32| bodies[(function - original.functions.start) as usize].as_bytes();
    let called = profile.called.iter().map(|called| called.function);
    let large = Vec::from_iter(called.filter(|f| bytes(f).len() > MAX_INLINED_BYTES));
    let built_ins = built_ins_of_whole(original, profile.built_ins.as_deref().unwrap_or_default())?;
    if !large.is_empty() {
        whole.run(WarmUp { functions: &large, hot: &[], built_ins: Some(&built_ins) })?;
    }
    Ok(())
}

/// A part lies beside the original, and is named by its content.
fn named(original: &str, role: Role, bytes: Vec<u8>) -> NewFile {
    let (folder, name) = split_name(original);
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
