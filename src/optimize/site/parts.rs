//! Runs the passes over one module of a site, and names the files that come out.

use super::choose::{self, Settings};
use super::reference::{NAME_DIGITS, Reference, split_name};
use super::{NewFile, Original};
use crate::model::Problem;
use crate::model::optimized::{Lever, Levers, Served};
use crate::optimize::pipeline::{Change, Pass, Pipeline, Refusal};
use crate::optimize::plan::hot_functions;
use crate::optimize::profile::Profile;
use crate::optimize::profile::site::{SiteModule, digest};
use crate::optimize::split::{MAX_PART_BYTES, Split, Whole, built_ins_of_whole};
use crate::optimize::warmup::WarmUp;
use crate::wasm::{Binary, Module, encode};
use std::collections::BTreeSet;

/// V8 inlines no larger function.
const MAX_INLINED_BYTES: usize = 500;

pub struct Parted<'a> {
    pub recorded: &'a SiteModule,
    pub original: &'a str,
    pub levers: Levers,
    /// The first part, and then the later ones.
    pub files: Vec<NewFile>,
    /// The whole code, which only a visitor gets who keeps the module busy.
    pub whole: Option<NewFile>,
    /// What the loader knows the first part by. It depends on all the parts.
    pub mark: String,
}

impl<'a> Parted<'a> {
    /// The error is the reason to leave the module alone.
    pub fn new(
        site: &Original,
        recorded: &'a SiteModule,
        settings: &Settings,
    ) -> Result<Self, String> {
        let Some(original) = &recorded.file else {
            return Err(match recorded.base64_in {
                Some(_) => "it is no file of its own, so its download cannot be changed".into(),
                None => "no file has its bytes: a script makes or unpacks it, as Unity's Decompression Fallback does".into(),
            });
        };
        let mut requests = site.profile.pages.iter().flat_map(|page| &page.requests);
        if !requests.any(|request| request.file == *original && request.by.is_some()) {
            return Err("no script was seen to ask for it by `fetch` or XMLHttpRequest".into());
        }
        let bytes = &site.contents[original];
        let unsafe_to_change = |problem: Problem| format!("it cannot be changed safely: {problem}");
        let binary = Binary::parse(bytes).map_err(unsafe_to_change)?;
        recorded.profile.check(&binary).map_err(unsafe_to_change)?;
        let levers = choose::levers(&binary.modules[0], &recorded.profile, settings)
            .map_err(unsafe_to_change)??;
        let (files, whole, mark) = rewrite(original, &binary, &recorded.profile, &levers, settings)
            .map_err(|refusal| unsafe_to_change(refusal.problem))?;
        Ok(Parted { recorded, original, levers, files, whole, mark })
    }

    pub fn summary(&self) -> Served {
        let (needed, later) =
            self.files.split_at(1 + usize::from(self.levers.contains(&Lever::DataLast)));
        let sum = |files: &[NewFile]| files.iter().map(|file| file.bytes.len() as u64).sum();
        Served {
            levers: self.levers.clone(),
            original_bytes: self.recorded.bytes,
            needed_bytes: sum(needed),
            later_bytes: sum(later),
            whole_bytes: self.whole.as_ref().map(|whole| whole.bytes.len() as u64),
        }
    }
}

/// Gives the first part followed by the later ones, the whole code, and the mark.
fn rewrite(
    original: &str,
    binary: &Binary,
    profile: &Profile,
    levers: &Levers,
    settings: &Settings,
) -> Result<(Vec<NewFile>, Option<NewFile>, String), Refusal> {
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
    let mut whole = parts.has_whole.then(|| pipeline.take_last_part()).flatten();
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
    let whole = whole.map(|whole| named(original, "whole", whole.bytes().into_owned()));
    let role = |place| if place == 0 && parts.has_data { "data" } else { "rest" };
    let later = pipeline.parts().enumerate();
    let mut files = Vec::from_iter(later.map(|(place, bytes)| named(original, role(place), bytes)));
    if files.iter().skip(parts.has_data.into()).any(|part| part.bytes.len() > MAX_PART_BYTES) {
        return Err(Problem::error("a part would be too large for a page to load at once").into());
    }
    let later = Vec::from_iter(files.iter().map(Reference::from));
    let list = serde_json::json!({"later": later, "whole": whole.as_ref().map(Reference::from)})
        .to_string();
    let mark = format!("{:.NAME_DIGITS$}", digest((digest(&pipeline.bytes()) + &list).as_bytes()));
    pipeline.run(Mark(&(list + &mark)))?;
    files.insert(0, named(original, "first", pipeline.bytes().into_owned()));
    Ok((files, whole, mark))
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
fn named(original: &str, role: &str, bytes: Vec<u8>) -> NewFile {
    let (folder, name) = split_name(original);
    // A host may go by the ending for the type and the encoding, as with Unity's `.wasm.br`.
    let (stem, ending) = name.rfind(".wasm").map_or((name, ".wasm"), |at| name.split_at(at));
    let path = format!("{folder}{stem}.{role}-{:.NAME_DIGITS$}{ending}", digest(&bytes));
    NewFile { path, bytes, like: original.into() }
}

/// Ends the first part with the list of the later ones and with its mark, which the loader finds
/// there in bytes and in a compiled module alike.
struct Mark<'a>(&'a str);

impl Pass for Mark<'_> {
    type Summary = ();

    fn run(self, binary: &Binary) -> Result<(Change, ()), Refusal> {
        let end = binary.bytes.len();
        Ok((
            Change::of_sections(vec![encode::custom_section(
                end..end,
                "hints.parts",
                self.0.as_bytes(),
            )]),
            (),
        ))
    }
}
