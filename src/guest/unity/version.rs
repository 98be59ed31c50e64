//! The release of Unity that wrote a file.

/// The first three numbers of `2022.3.6f1`, and for Tuanjie, Unity's edition for China, the last
/// number of `2022.3.2t8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub numbers: (u32, u32, u32),
    pub tuanjie: Option<u32>,
}

impl Version {
    pub const fn new(major: u32, minor: u32, patch: u32) -> Version {
        Version { numbers: (major, minor, patch), tuanjie: None }
    }

    pub const fn of_tuanjie(patch: u32, build: u32) -> Version {
        Version { numbers: (2022, 3, patch), tuanjie: Some(build) }
    }

    /// Gives `None` for `0.0.0` too, which a build writes when it is told to hide its version.
    pub fn parse(text: &[u8]) -> Option<Version> {
        let mut numbers = text.split(|byte| !byte.is_ascii_digit());
        let mut next = || str::from_utf8(numbers.next()?).ok()?.parse().ok();
        let numbers = (next()?, next()?, next()?);
        let is_tuanjie = text.iter().find(|byte| byte.is_ascii_alphabetic()) == Some(&b't');
        let tuanjie = is_tuanjie.then(|| next().unwrap_or(0));
        Some(Version { numbers, tuanjie }).filter(|_| numbers.0 > 0)
    }

    pub fn since(self, major: u32, minor: u32) -> bool {
        self.numbers >= (major, minor, 0)
    }

    /// Whether it is Tuanjie's `2022.3.{patch}t{build}` or a later one.
    pub fn tuanjie_since(self, patch: u32, build: u32) -> bool {
        self.tuanjie.is_some_and(|own| (self.numbers, own) >= ((2022, 3, patch), build))
    }
}
