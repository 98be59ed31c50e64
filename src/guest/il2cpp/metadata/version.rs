//! Versions of the metadata. A file stores only a whole number. Unity has changed the format without
//! raising that number, and tools tell those variants apart by a fraction, such as 24.1.

pub type Version = f32;

pub const KNOWN: &[Version] = &[
    24.0, 24.1, 24.15, 24.2, 24.3, 24.4, 24.5, 27.0, 27.1, 27.2, 29.0, 29.1, 31.0, 31.1, 35.0,
    38.0, 39.0, 104.0, 105.0, 106.0, 106.1, 107.0, 108.0, 110.0,
];

/// The versions that have a table, a column or a member.
#[derive(Clone, Copy)]
pub struct VersionRange {
    pub since: Version,
    pub before: Version,
}

pub const ALWAYS: VersionRange = VersionRange { since: 0.0, before: Version::INFINITY };

pub const fn since(since: Version) -> VersionRange {
    VersionRange { since, ..ALWAYS }
}

pub const fn before(before: Version) -> VersionRange {
    VersionRange { before, ..ALWAYS }
}

impl VersionRange {
    pub fn has(self, version: Version) -> bool {
        (self.since..self.before).contains(&version)
    }
}

/// The known versions that store this number.
pub fn stored_as(number: u32) -> impl Iterator<Item = Version> {
    KNOWN.iter().copied().filter(move |&version| version as u32 == number)
}

/// Names the possible versions without claiming more than is known: `24.1`, `24.2 or 24.3`, or `29`
/// when it may be any kind of 29.
pub fn label(possible: &[Version]) -> String {
    let number = possible[0] as u32;
    if stored_as(number).count() == possible.len() {
        return number.to_string();
    }
    possible.iter().map(|version| format!("{version:?}")).collect::<Vec<_>>().join(" or ")
}
