//! `hints read`.

use super::analyzer::With;
use super::host_formats::PROFILE;
use super::open::OpenOpts;
use super::output::Output;
use super::{Usage, exit_code, message};
use crate::analysis::{Opened, effects};
use crate::disk::{self, Files};
use crate::model::Problem;
use crate::optimize::{Profile, SiteProfile};
use crate::report::{self, hints, profile};
use crate::wasm::{self, Binary, Findings, Listing};
use anyhow::{Context, Result, bail};
use std::path::PathBuf;
use std::process::ExitCode;

const NO_V8_FORMAT: &str = "--format v8 is for a module, and this is a profile";

/// Show the compilation hints of a Wasm module, or a profile from `hints record`
///
/// Lists each hinted function with its index, size, hint and name. A profile is shown for the module
/// that --with gives, which may be a later build. The exit status is 1 if an engine
/// would refuse or drop a hint section; `hints check` also looks at the code.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hints read app.wasm
  hints read app.wasm --format json -o hints.json     # for `hints inject --from`
  hints read app.wasm --format v8
  hints read app.profile --with app.wasm")]
pub struct Opts {
    /// The module, component or profile, or - for standard input
    module: PathBuf,

    /// How to print the hints
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    companions: With,

    #[command(flatten)]
    open: OpenOpts,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    /// The legacy section, as V8's wasm-objdump-compilation-hints.py lists it
    V8,
}

impl Opts {
    pub fn run(self) -> Result<ExitCode> {
        let input = self.open.open(&self.module)?;
        match input.format == Some(PROFILE.name) {
            true => self.profile(&input).map(|()| ExitCode::SUCCESS),
            false => input.bound.run_untimed(|| self.hints(&input)),
        }
    }

    fn hints(&self, input: &Opened) -> Result<ExitCode> {
        let binary = input.parse()?;
        let mut findings = Findings::default();
        binary.modules.iter().for_each(|module| wasm::Rewritten::warn(module, &mut findings));
        let path = self.module.display().to_string();
        let (listing, all) = input.bounded(|| {
            let all: Vec<_> =
                binary.modules.iter().map(|m| wasm::decode(m, &mut findings)).collect();
            (Listing::new(path, &binary, &all), all)
        })?;
        let listing = listing.with_context(|| input.name())?;
        let overview = |listing| wasm::overview(listing, &all, matches!(self.format, Format::Csv));
        match self.format {
            Format::Text => self.output.text(|out| hints::text(out, &overview(listing))),
            Format::Json => {
                let tied =
                    input.bounded(|| listing.tied_to(&binary))?.with_context(|| input.name())?;
                self.output.data(|out| report::pretty_json(out, &tied))
            }
            Format::Csv => self.output.data(|out| hints::csv(out, &overview(listing))),
            Format::V8 => self.output.data(|out| hints::v8(out, &overview(listing))),
        }?;
        let problems = findings.into_problems();
        for problem in &problems {
            let say = if problem.is_error() { message::error } else { message::warning };
            say(format!("{}: {problem}", input.name()));
        }
        Ok(exit_code(!problems.iter().any(Problem::is_error)))
    }

    fn profile(&self, input: &Opened) -> Result<()> {
        let site = SiteProfile::parse(input.bytes()).with_context(|| input.name())?;
        let file = self.module_of(&site)?;
        let binary = file.as_ref().map(Opened::parse).transpose()?;
        let profile = match (file.as_ref().zip(binary), site.as_single()) {
            (Some((file, binary)), _) => {
                &file.bounded(|| self.fitted(&site, &binary))?.with_context(|| input.name())?
            }
            (None, Some(profile)) => profile,
            (None, None) => return self.site_profile(&site),
        };
        profile.found.iter().for_each(|found| message::carried_over(&input.name(), found));
        let rows = profile.rows();
        let path = input.path().map_or("-".into(), |_| input.name());
        match self.format {
            Format::Text => self.output.text(|out| profile::text(out, &rows, &profile.tally())),
            Format::Json => {
                self.output.data(|out| profile::json(out, profile.header(), &path, &rows))
            }
            Format::Csv => self.output.data(|out| profile::csv(out, &rows)),
            Format::V8 => Err(Usage(NO_V8_FORMAT.into()).into()),
        }
    }

    /// The module that `--with` gives for a profile. In a folder, that is the one which the profile has counts of.
    fn module_of(&self, site: &SiteProfile) -> Result<Option<Opened>> {
        let mut found = Vec::new();
        for path in &self.companions.with {
            if !path.is_dir() {
                found.push(self.open.open(path)?);
                continue;
            }
            let files = Files::under(path, self.open.links());
            let files = files.with_context(|| format!("cannot read {}", path.display()))?;
            for (file, _) in files.filter(|(file, listed)| listed.is_ok() && file.is_file()) {
                let plain = disk::without_compression(&file);
                let is_copy = plain != file && plain.is_file();
                if !is_copy && plain.extension().is_some_and(|it| it.eq_ignore_ascii_case("wasm")) {
                    let file = self.open.open(&file)?;
                    let fits = |binary| file.bounded(|| site.counts_of(&binary).is_ok());
                    if file.parse().map_or(Ok(false), fits)? {
                        found.push(file);
                    }
                }
            }
        }
        effects().used_companion = true;
        match (&found[..], self.companions.with.first()) {
            ([], Some(folder)) => bail!("{} has no module that the profile fits", folder.display()),
            ([_, _, ..], _) => {
                let names = Vec::from_iter(found.iter().map(Opened::name)).join(", ");
                bail!(Usage(format!("one module is shown at a time; give --with one of {names}")))
            }
            _ => Ok(found.pop()),
        }
    }

    /// The counts of this module, with its names. As JSON they are a profile that carries over, even if the file's does not.
    fn fitted(&self, site: &SiteProfile, binary: &Binary) -> Result<Profile, Problem> {
        let mut profile = site.counts_of(binary)?;
        let module = &binary.modules[profile.position_in(binary)?];
        match (self.format, profile.found) {
            (Format::Json, None) => profile.identify(module)?,
            _ => profile.add_names(module),
        }
        Ok(profile)
    }

    fn site_profile(&self, site: &SiteProfile) -> Result<()> {
        match self.format {
            Format::Text => self.output.text(|out| profile::modules_text(out, &site.rows())),
            Format::Json => self.output.data(|out| site.write(out)),
            Format::Csv => self.output.data(|out| profile::modules_csv(out, &site.rows())),
            Format::V8 => Err(Usage(NO_V8_FORMAT.into()).into()),
        }
    }
}
