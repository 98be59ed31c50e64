//! The whole job of optimizing a site: it records, rewrites, tries the result and writes the folder.

mod folder;
mod given;
mod receipt;

use super::Engine;
use super::browser::{Browser, Options};
use super::server::Site;
use crate::analysis::{Analyzer, Opened};
use crate::disk::{Links, Temporary};
use crate::model::SCHEMA;
use crate::model::optimized::{Levers, OptimizedSite, Trial};
use crate::optimize::SiteProfile;
use crate::optimize::site::{Original, Settings};
use anyhow::{Context, Result, ensure};
use folder::SiteFolder;
use given::Given;
use std::path::Path;

pub struct Job<'a> {
    /// The folder that the bundler wrote.
    pub site: &'a Path,
    pub links: Links,
    pub output: &'a Path,
    /// The profiles to merge. If there are none, the site is recorded.
    pub profiles: &'a [Opened],
    /// The site is visited only if these say when a visit ends.
    pub options: Options,
    /// How often the trial times each choice of levers.
    pub runs: u32,
    pub settings: Settings,
    /// Opens the site's files.
    pub analyzer: &'a Analyzer,
    /// Gets each warning as it arises, since the job may yet fail. The result has them all too.
    pub warn: &'a dyn Fn(&str),
    /// Is called after each timed visit.
    pub after_visit: &'a dyn Fn(),
}

impl Job<'_> {
    pub fn run(&self) -> Result<OptimizedSite> {
        let mut warnings = Vec::new();
        let mut warn = |warning: String| {
            if !warnings.contains(&warning) {
                (self.warn)(&warning);
                warnings.push(warning);
            }
        };
        let mut input = SiteFolder::open(self.site, self.links)?;
        let staged = input.stage(self.output)?;
        let browser = self.options.has_end().then(|| Browser::new(self.options.clone()));
        let browser = browser.transpose()?;
        let mut given = Given::read(self.profiles, &input, self.analyzer)?;
        let profile = match &browser {
            Some(browser) if given.lacks_recording() => record(browser, &input.site, &mut warn)?,
            _ => given.recording()?,
        };
        let mut original = input.read(&profile, self.analyzer)?;
        original.earlier = receipt::rankings(self.output);
        given.add_to(&mut original, &mut warn)?;
        original.check().with_context(|| input.site.name.clone())?;

        let tuned = browser.as_ref().map(|it| self.tune(it, &mut input, &original, &mut warn));
        browser.and_then(|it| it.isolation_warning()).into_iter().for_each(&mut warn);
        let (levers, trial) = tuned.transpose()?.unzip();
        let levers = levers.as_ref().unwrap_or(&self.settings.allowed);
        let optimized = original.optimize(&self.settings_with(levers));
        optimized.warnings.iter().cloned().for_each(&mut warn);
        input.write(&optimized, staged.folder())?;
        input.publish(staged, self.output)?;

        Ok(OptimizedSite {
            schema: SCHEMA,
            path: input.site.name,
            output: self.output.display().to_string(),
            modules: optimized.modules,
            trial: trial.flatten(),
            tag: optimized.tag.map(|tag| tag.under(&self.options.hosting.base)),
            warnings,
        })
    }

    fn settings_with(&self, levers: &Levers) -> Settings {
        Settings { allowed: levers.clone(), ..self.settings }
    }

    /// Gives the levers that work and gain, and the visits that showed it if they could be timed.
    fn tune(
        &self,
        browser: &Browser,
        input: &mut SiteFolder,
        original: &Original,
        warn: impl FnMut(String),
    ) -> Result<(Levers, Option<Trial>)> {
        let (plain, mut folders) = (input.site.clone(), Vec::new());
        let mut build = |levers: &Levers| {
            let optimized = original.optimize(&self.settings_with(levers));
            let folder = Temporary::folder()?;
            input.write(&optimized, &folder)?;
            let mut site = Site::open(folder.path(), Links::Inside)?;
            site.name = "the optimized site".into();
            folders.push(folder);
            let served = optimized.modules.into_iter().filter_map(|module| module.outcome.ok());
            Ok((site, served.flat_map(|served| served.levers).collect()))
        };
        let allowed = self.settings.allowed.clone();
        if !self.options.can_be_timed() {
            let (levers, warning) = browser.try_levers(&plain, allowed, &mut build)?;
            warning.into_iter().for_each(warn);
            return Ok((levers, None));
        }
        let (levers, trial) = browser.tune(
            &plain,
            original.profile,
            allowed,
            self.runs,
            &mut build,
            self.after_visit,
        )?;
        Ok((levers, Some(trial)))
    }
}

fn record(browser: &Browser, site: &Site, warn: impl FnMut(String)) -> Result<SiteProfile> {
    let recorded = browser.record(site)?;
    recorded.warnings.into_iter().for_each(warn);
    ensure!(recorded.failure.is_none(), "{}", recorded.failure.unwrap_or_default());
    Ok(recorded.profile)
}
