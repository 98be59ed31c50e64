//! Warns of the flags that the user gave and that change nothing.

use super::message;
use crate::analysis::effects;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use std::path::PathBuf;
use std::sync::OnceLock;

/// What was typed, as opposed to what has a default.
struct Typed {
    /// The long names of the flags.
    flags: Vec<String>,
    may_meet_links: bool,
}

static TYPED: OnceLock<Typed> = OnceLock::new();

/// Notes what is on the command line. Call it before the command runs.
pub fn note(command: &Command, arguments: &ArgMatches) {
    if let Some((name, arguments)) = arguments.subcommand() {
        return command.find_subcommand(name).into_iter().for_each(|it| note(it, arguments));
    }
    let is_typed = |id: &str| arguments.value_source(id) == Some(ValueSource::CommandLine);
    let typed = || command.get_arguments().filter(|it| is_typed(it.get_id().as_str()));
    let mut paths = typed()
        .flat_map(|it| arguments.try_get_many::<PathBuf>(it.get_id().as_str()).ok().flatten())
        .flatten();
    let flags = typed().filter_map(|it| it.get_long().map(String::from)).collect();
    // These look for a source map in the folder of their module.
    let may_meet_links =
        matches!(command.get_name(), "inject" | "strip") || paths.any(|path| path.is_dir());
    let _ = TYPED.set(Typed { flags, may_meet_links });
}

fn is_typed(flag: &str) -> bool {
    TYPED.get().is_some_and(|typed| typed.flags.iter().any(|it| it == flag))
}

/// Warns of each of these flags that was typed. They are named without their dashes.
pub fn warn(flags: &[&str], reason: &str) {
    for flag in flags.iter().filter(|flag| is_typed(flag)) {
        message::warning(format_args!("--{flag} has no effect, since {reason}"));
    }
}

/// Warns of the flags that many commands share, whose effect shows only once all inputs are read.
pub fn warn_after_reading() {
    // The flags may have counted in the run that this one goes on from.
    if is_typed("resume") {
        return;
    }
    let effects = effects();
    let has_met = |decoders: &[&str]| decoders.iter().any(|it| effects.decoders.contains(*it));
    if !effects.used_companion {
        let reason = match effects.decoders.iter().eq(["wasm"]) {
            true => {
                "a Wasm module needs no such file; for a Unity build, name its data file, and the module after --with"
            }
            false => "nothing in the input needs a file from there",
        };
        warn(&["with", "old-with", "new-with"], reason);
    }
    if !effects.met_container {
        warn(&["deep", "entries"], "no archive was read");
    }
    if !has_met(&["unity-assets"]) {
        warn(&["unity-version"], "no assets of Unity were read");
    }
    // The functions of a module in a container are printed only if they are asked for.
    let has_functions = has_met(&["wasm"]) && (!effects.met_container || is_typed("method"));
    if !has_functions && !has_met(&["jvm", "dotnet"]) {
        warn(&["stack"], "no instructions were printed");
    }
    if !is_typed("files-from") && TYPED.get().is_some_and(|typed| !typed.may_meet_links) {
        warn(&["follow-links"], "no folder was named");
    }
}
