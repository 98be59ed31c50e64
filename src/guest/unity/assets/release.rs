//! Which release of Unity wrote a file without type trees, since its layouts depend on that.
//!
//! A build may hide its release. Then the format of the file leaves a few, and its objects rule out
//! those whose layouts they do not fit. What the rest read differently is left out.

use super::classes::SHADER;
use super::cursor::Cursor;
use super::fields::Fields;
use super::header::Header;
use super::layouts;
use super::table::{Object, Table};
use crate::format::Options;
use crate::input::Input;
use crate::unity::bundle;
use crate::unity::version::Version;
use std::ops::RangeInclusive;

/// The option by which the user tells the release.
pub const OPTION: &str = "unity-version";
/// The files of a player, which never hide their release.
const PLAYER: [&str; 3] = ["globalgamemanagers", "data.unity3d", "data.tj3d"];

/// Each release in which a layout changed, with the formats of the files that have those layouts.
const CHANGES: &[(Version, RangeInclusive<u64>)] = &[
    (Version::new(5, 0, 0), 14..=15),
    (Version::new(5, 2, 0), 15..=15),
    (Version::new(5, 3, 0), 15..=15),
    (Version::new(5, 4, 0), 15..=15),
    (Version::new(5, 5, 0), 16..=17),
    (Version::new(5, 6, 0), 17..=17),
    (Version::new(2017, 1, 0), 17..=17),
    (Version::new(2017, 2, 0), 17..=17),
    (Version::new(2017, 3, 0), 17..=17),
    (Version::new(2018, 2, 0), 17..=18),
    (Version::new(2019, 1, 0), 18..=20),
    (Version::new(2019, 3, 0), 21..=21),
    (Version::new(2020, 1, 0), 22..=22),
    (Version::new(2020, 2, 0), 22..=22),
    (Version::new(2021, 1, 0), 22..=22),
    (Version::new(2022, 2, 0), 22..=22),
    (Version::new(2023, 2, 0), 22..=u64::MAX),
    (Version::of_tuanjie(2, 11), 22..=22),
    (Version::of_tuanjie(62, 1), 22..=22),
];

/// The releases that may have written a file. There is at least one.
pub struct Releases {
    possible: Vec<Version>,
    /// The one that the file or the user has named.
    pub told: Option<String>,
}

impl Releases {
    pub fn of(input: &dyn Input, options: &Options, table: &Table, cursor: &mut Cursor) -> Self {
        let own = String::from_utf8_lossy(&table.header.unity);
        for text in [&*own].into_iter().chain(options.get(OPTION)) {
            if let Some(version) = Version::parse(text.as_bytes()) {
                return Releases { possible: vec![version], told: Some(text.into()) };
            }
        }
        let of_format =
            CHANGES.iter().filter(|(_, formats)| formats.contains(&table.header.format));
        let mut releases = Releases { possible: of_format.map(|one| one.0).collect(), told: None };
        let mut objects = table.objects.iter().filter(|one| table.types[one.kind].tree.is_none());
        for object in objects.clone() {
            if releases.possible.len() == 1 {
                break;
            }
            let fits = |&unity: &Version| reading(cursor, table, object, unity).1;
            let mut fitting = Vec::from_iter(releases.possible.iter().copied().filter(fits));
            // The older layout of a shader fits the newer too, with the name of its editor for its own.
            let is_newer = |unity: &Version| unity.since(2021, 1);
            if table.types[object.kind].class == SHADER && fitting.iter().any(is_newer) {
                fitting.retain(is_newer);
            }
            if !fitting.is_empty() {
                releases.possible = fitting;
            }
        }
        // Bundles are often older than their player, so its word counts only where they leave a doubt.
        if releases.possible.len() > 1
            && objects.any(|object| !releases.read(cursor, table, object).1)
            && let Some(player) = of_player(input)
            && let Some(same) =
                releases.possible.iter().find(|&&one| Some(one) == change_of(player))
        {
            releases.possible = vec![*same];
        }
        releases
    }

    /// The fields of an object on which the releases agree, and whether its name and its data are
    /// among those. The name may be there even if not.
    pub fn read(&self, cursor: &mut Cursor, table: &Table, object: &Object) -> (Fields, bool) {
        let mut readings = self.possible.iter().map(|&unity| reading(cursor, table, object, unity));
        let (mut own, mut is_certain) = readings.next().expect("there is at least one");
        for (other, fits) in readings {
            is_certain &= fits && (&own.name, &own.streamed) == (&other.name, &other.streamed);
            if own != other {
                let name = own.name.filter(|name| Some(name) == other.name.as_ref());
                own = Fields { name, streamed: own.streamed, ..Fields::default() };
            }
        }
        (own, is_certain)
    }
}

fn reading(cursor: &mut Cursor, table: &Table, object: &Object, unity: Version) -> (Fields, bool) {
    let mut fields = Fields::default();
    cursor.rest = object.range.clone();
    let fits = layouts::read(cursor, table, &table.types[object.kind], unity, &mut fields);
    (fields, fits)
}

/// The last change of layouts up to this release.
fn change_of(release: Version) -> Option<Version> {
    CHANGES.iter().map(|one| one.0).rfind(|change| match change.tuanjie {
        Some(build) => release.tuanjie_since(change.numbers.2, build),
        None => release.numbers >= change.numbers,
    })
}

fn of_player(input: &dyn Input) -> Option<Version> {
    let paths = input.companions(&PLAYER.map(String::from), 1);
    let text = paths.iter().find_map(|path| written_in(&*input.companion(path)?))?;
    Version::parse(text.as_bytes())
}

/// The release in the header of a bundle or of a serialized file, as it is written there.
pub fn written_in(input: &dyn Input) -> Option<String> {
    let own = || Some(Header::read(&mut Cursor::new(input)).ok()?.unity);
    let text = bundle::release(input).or_else(own)?;
    Version::parse(&text).and_then(|_| String::from_utf8(text).ok())
}
