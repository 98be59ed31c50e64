//! The command line: one file per command, each with an `Opts` that has a `run`.

mod analyzer;
mod batch;
mod bench;
mod browser;
mod budget;
mod by;
mod check;
mod completions;
mod diff;
mod disasm;
mod edit;
mod exit;
mod graph;
mod help;
mod hint_files;
mod host_formats;
mod inject;
mod inspect;
mod jit_profile;
mod list;
mod man;
mod message;
mod names_from;
mod no_effect;
mod open;
mod optimize;
mod output;
mod overwrite;
mod patch;
mod pdb;
mod plugins;
mod read;
mod record;
mod save;
mod size;
mod strip;
mod symbols;
mod view;
mod warmup;

pub use crate::sandbox::Allocator;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::{Usage, exit_code};
use std::process::ExitCode;

/// Make WebAssembly start faster, and see what is in Wasm, JVM, Android, .NET, Unity and native builds
#[derive(Parser)]
#[command(name = "hints", version, max_term_width = 100)]
#[command(after_help = "\
Run `hints COMMAND --help` for its examples and options.

Exit status: 0 done; 1 a bad input, an error found or a budget exceeded; 2 wrong usage.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Optimize(optimize::Opts),
    Record(record::Opts),
    Inject(inject::Opts),
    Bench(bench::Opts),
    Read(read::Opts),
    Strip(strip::Opts),
    Check(check::Opts),
    Inspect(inspect::Opts),
    Size(size::Opts),
    List(list::Opts),
    Disasm(disasm::Opts),
    Diff(diff::Opts),
    Batch(batch::Opts),
    Patch(patch::Opts),
    Profile(jit_profile::Opts),
    Plugins(plugins::Opts),
    Completions(completions::Opts),
    Man(man::Opts),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Command::Optimize(opts) => opts.run(),
            Command::Record(opts) => opts.run(),
            Command::Inject(opts) => opts.run(),
            Command::Bench(opts) => opts.run(),
            Command::Read(opts) => opts.run(),
            Command::Strip(opts) => opts.run(),
            Command::Check(opts) => opts.run(),
            Command::Inspect(opts) => opts.run(),
            Command::Size(opts) => opts.run(),
            Command::List(opts) => opts.run(),
            Command::Disasm(opts) => opts.run(),
            Command::Batch(opts) => opts.run(),
            Command::Patch(opts) => opts.run(),
            Command::Profile(opts) => opts.run(),
            Command::Diff(opts) => opts.run(),
            Command::Plugins(opts) => opts.run(),
            Command::Completions(opts) => opts.run(),
            Command::Man(opts) => opts.run(),
        }
    }
}

/// Runs the program. This is no part of the library's API.
pub fn main() -> ExitCode {
    crate::sandbox::system::adapt(run)
}

fn run() -> ExitCode {
    crate::analysis::help_if_asked(host_formats::HOST_FORMATS);
    let mut command = help::arrange(Cli::command());
    let arguments = command.get_matches_mut();
    no_effect::note(&command, &arguments);
    let cli = Cli::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    let spared = overwrite::spare_inputs("hints", &arguments);
    let status = spared.and_then(|()| cli.command.run()).unwrap_or_else(exit::failure);
    // A run that failed may not have come to the place where a flag counts.
    if status == ExitCode::SUCCESS {
        no_effect::warn_after_reading();
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_sound_and_every_command_has_an_example() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let name = command.get_name();
            assert!(help.contains(&format!("hints {name}")), "`{name} --help` has no example");
        }
    }
}
