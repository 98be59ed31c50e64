//! The profiles of `--from`. Only a recording of the very build says what is safe to split, and an older one adds to that.

use super::folder::SiteFolder;
use crate::analysis::{Analyzer, Opened};
use crate::optimize::SiteProfile;
use crate::optimize::profile::site::digest;
use crate::optimize::site::{Original, Ranking};
use anyhow::{Context, Result, ensure};

pub struct Given<'a> {
    site: &'a SiteFolder<'a>,
    analyzer: &'a Analyzer,
    current: Vec<SiteProfile>,
    /// Those of another build or of a program, each with the name of its file.
    older: Vec<(String, SiteProfile)>,
    /// What each module of each profile would give by itself.
    rankings: Vec<Ranking>,
}

impl<'a> Given<'a> {
    pub fn read(files: &[Opened], site: &'a SiteFolder, analyzer: &'a Analyzer) -> Result<Self> {
        let (current, older, rankings) = Default::default();
        let mut given = Given { site, analyzer, current, older, rankings };
        for file in files {
            let profile = SiteProfile::parse(file.bytes()).with_context(|| file.name())?;
            given.rankings.extend(profile.modules.iter().map(|it| Ranking::new(it, &[])));
            match given.is_current(&profile)? {
                true => given.current.push(profile),
                false => given.older.push((file.name(), profile)),
            }
        }
        Ok(given)
    }

    fn is_current(&self, profile: &SiteProfile) -> Result<bool> {
        for module in &profile.modules {
            let Some(file) = &module.file else { continue };
            let opened = self.site.open_file(file, self.analyzer)?;
            if opened.is_none_or(|it| digest(it.bytes()) != module.sha256) {
                return Ok(false);
            }
        }
        Ok(!profile.pages.is_empty())
    }

    pub fn lacks_recording(&self) -> bool {
        self.current.is_empty()
    }

    /// The recordings of this build. If there is none it gives another, whose check then says what is wrong with it.
    pub fn recording(&mut self) -> Result<SiteProfile> {
        if self.lacks_recording() {
            return Ok(std::mem::take(&mut self.older).pop().unwrap_or_default().1);
        }
        Ok(SiteProfile::merge(std::mem::take(&mut self.current))?)
    }

    /// Tells the site which functions ran in each older profile, and which parts each profile gave.
    pub fn add_to(self, site: &mut Original, mut tell: impl FnMut(String)) -> Result<()> {
        let own = Vec::from_iter(site.profile.modules.iter().map(|it| Ranking::new(it, &[])));
        site.earlier.extend(self.rankings.into_iter().filter(|it| !own.contains(it)));
        for (name, older) in &self.older {
            let mut refusals = Vec::new();
            let mut has_added = false;
            for module in &site.profile.modules {
                let Some(file) = &module.file else { continue };
                let Some(opened) = self.site.open_file(file, self.analyzer)? else { continue };
                let binary = opened.parse()?;
                match opened.bounded(|| older.counts_of(&binary))? {
                    Ok(counts) => {
                        if let Some(found) = counts.found {
                            tell(format!("{name} is of another build of {file}; {found}"));
                        }
                        let ran = counts.called.iter().map(|called| called.function);
                        site.older.entry(file.clone()).or_default().extend(ran);
                        has_added = true;
                    }
                    Err(problem) => refusals.push(format!("{file}: {problem}")),
                }
            }
            ensure!(has_added, "{name} fits no module of the site: {}", refusals.join("; "));
        }
        Ok(())
    }
}
