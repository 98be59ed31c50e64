//! The operations. Each repairs its inputs first, so that what it writes is replayed.

use super::assemblies::Assemblies;
use super::check::{self, Remedy};
use super::profile::{MAX_METHODS, Profile};
use super::{describe, merge, prune, read, repair, write};
use crate::format::Options;
use crate::input::{Input, Output};
use crate::model::{Error, Model, Problem, Result};

pub fn edit(
    operation: &str,
    inputs: &[&dyn Input],
    options: &Options,
    output: &mut dyn Output,
) -> Result<Model> {
    let (&first, others) = match (operation, inputs.split_first()) {
        ("merge", Some(inputs)) | ("repair" | "prune", Some(inputs @ (_, []))) => inputs,
        _ => return Err(Error::new(format!("a profile has no operation `{operation}`"))),
    };
    let mut report = Model::default();
    let (mut profile, mut methods_read) = repaired(first, &mut |done| report.problem(done))?;
    for (&input, number) in others.iter().zip(2..) {
        // The host takes every problem to be of the first input.
        let of_input = |mut problem: Problem| {
            let offset = problem.offset.take().map(|at| format!(" at {at:#x}")).unwrap_or_default();
            Error(problem.into()).within(format!("input {number} ({}){offset}", input.name()))
        };
        let other = repaired(input, &mut |done| report.problem(of_input(done)));
        let appended =
            other.and_then(|(other, read)| merge::append(&mut profile, other).map(|()| read));
        methods_read += appended.map_err(|error| of_input(error.into()))?;
    }
    if operation == "merge" {
        let with_repeats = profile.methods();
        merge::drop_repeats(&mut profile);
        methods_read -= with_repeats - profile.methods();
    } else if operation == "prune" {
        let assemblies = Assemblies::find(first, &profile);
        prune::prune(&mut profile, &assemblies, options, &mut report)?;
    }
    if operation != "repair" {
        // They tell of a run that recorded something else.
        profile.replay.fill(0);
    }
    fit(&mut profile, &mut report);
    output.write(&write::profile(&profile)?);
    describe::counts(&profile, &mut report);
    report.fact("dropped_methods", methods_read - profile.methods());
    Ok(report)
}

/// Tells what it does, and also gives the number of methods that the file had.
fn repaired(input: &dyn Input, tell: &mut dyn FnMut(Problem)) -> Result<(Profile, usize)> {
    let (mut profile, file) = read::profile(input)?;
    let methods = profile.methods();
    let assemblies = Assemblies::find(input, &profile);
    assemblies.warnings(&Options::default()).into_iter().for_each(&mut *tell);
    let faults = check::faults(&profile, &file, &assemblies);
    if let Some(fault) = faults.iter().find(|fault| matches!(fault.remedy, Remedy::RecordAgain)) {
        return Err(fault.told("an edit"));
    }
    faults.iter().for_each(|fault| tell(fault.told("this").warning()));
    repair::repair(&mut profile, &faults);
    Ok((profile, methods))
}

/// Keeps the earliest modules and methods that a runtime has room for.
fn fit(profile: &mut Profile, report: &mut Model) {
    let max_modules = profile.version.max_modules();
    let mut warn = |message: String| report.problem(Error::new(message).warning());
    if profile.modules.len() > max_modules {
        warn(format!("only the first {max_modules} of {} modules fit", profile.modules.len()));
        profile.retain_modules(|module| module < max_modules);
    }
    let mut methods = 0;
    profile.events.retain(|event| {
        methods += usize::from(!event.is_load());
        event.is_load() || methods <= MAX_METHODS
    });
    match methods {
        0 => warn("no method is left".into()),
        1..=MAX_METHODS => {}
        _ => warn(format!("only the first {MAX_METHODS} of {methods} methods fit")),
    }
}
