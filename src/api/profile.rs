//! Profiles from `hints record`.

use super::Error;
use crate::optimize::SiteProfile;
use crate::wasm::Binary;

/// What one or more modules did while `hints record` watched them.
/// [`Injection::profile`](super::Injection::profile) turns it into hints.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile(pub(super) SiteProfile);

/// A function that ran.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Called {
    /// Its index, counting imported functions.
    pub index: u32,
    /// From the name section, else from an export; demangled.
    pub name: Option<String>,
    /// How often it was called.
    pub calls: u64,
    /// How many instructions it ran, without those of its callees.
    pub instructions: u64,
}

impl Profile {
    /// Reads the content of a profile's file.
    ///
    /// # Errors
    /// If it is not a profile, is malformed, or is from a later release of `hints`.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self, Error> {
        SiteProfile::parse(file.as_ref()).map(Profile).map_err(Error)
    }

    /// Sums the counts of both. A function takes the earlier of its places in the order of first calls.
    ///
    /// # Errors
    /// If they are of different builds of one file of a site. An [`Injection`](super::Injection) takes
    /// any number of profiles, of any builds.
    pub fn merge(self, other: Profile) -> Result<Self, Error> {
        SiteProfile::merge(vec![self.0, other.0]).map(Profile).map_err(Error)
    }

    /// The content of a file that [`Profile::parse`] and the program read.
    pub fn to_json(&self) -> String {
        super::written(|out| self.0.write(out))
    }

    /// The functions of a module that ran, in the order of their first calls. The module may be a later build.
    ///
    /// # Errors
    /// If the file is malformed, or the profile does not fit it.
    pub fn called(&self, wasm: &[u8]) -> Result<Vec<Called>, Error> {
        let binary = Binary::parse(wasm).map_err(Error)?;
        let profile = self.0.counts_of(&binary).map_err(Error)?;
        let names = binary.modules[profile.position_in(&binary).map_err(Error)?].names();
        let called = profile.called.iter().map(|it| Called {
            index: it.function,
            name: names.get(it.function).map(String::from),
            calls: it.calls,
            instructions: it.instructions,
        });
        Ok(called.collect())
    }
}
