//! Finds the `.resS` and `.resource` files that hold the bulk of a file's assets.

use super::asset::Asset;
use crate::format::Options;
use crate::input::Input;
use crate::model::{Error, Model};
use std::ops::Range;

/// How many files of one name each container offers, the nearest first.
const CANDIDATES: usize = 8;

/// Bytes of one file that belong to an asset.
pub struct Piece<'a> {
    pub asset: &'a Asset<'a>,
    pub range: Range<u64>,
}

pub struct Resource<'a> {
    /// Its path among the companions.
    pub path: String,
    /// They do not overlap: bytes that several assets share belong to the first.
    pub pieces: Vec<Piece<'a>>,
}

/// The resource files that are there. One that is missing or too short is a problem.
pub fn find<'a>(
    input: &dyn Input,
    options: &Options,
    assets: &'a [Asset],
    model: &mut Model,
) -> Vec<Resource<'a>> {
    let streamed = assets.iter().filter_map(|asset| {
        let streamed = asset.streamed()?;
        Some((streamed.file.to_ascii_lowercase(), streamed, asset))
    });
    let mut streamed = Vec::from_iter(streamed);
    streamed.sort_unstable_by(|(a, first, _), (b, second, _)| {
        (a, first.range.start).cmp(&(b, second.range.start))
    });
    let (mut resources, mut missing) = (Vec::new(), None);
    for users in streamed.chunk_by(|a, b| a.0 == b.0) {
        let (name, at) = (&users[0].1.file, users[0].2.object.range.start);
        let Some(path) = locate(input, options, name) else {
            let message = format!(
                "the data of {} of its assets is in {name}, which was not found: give the folder, \
                 or name the file with --with",
                users.len()
            );
            model.problem(Error::at(at, message).warning());
            missing.get_or_insert(name);
            continue;
        };
        let Some(size) = input.companion(&path).map(|file| file.size()) else {
            model.problem(Error::at(at, format!("{path}, which has its assets' data, is damaged")));
            continue;
        };
        let (mut pieces, mut used) = (Vec::new(), 0);
        for &(_, streamed, asset) in users {
            let (range, object) = (&streamed.range, asset.object);
            if range.end > size {
                let message =
                    format!("{} {}: its data runs past the end of {path}", asset.class, object.id);
                model.problem(Error::at(object.range.start, message));
            } else if range.end > used {
                pieces.push(Piece { asset, range: range.start.max(used)..range.end });
                used = range.end;
            }
        }
        resources.push(Resource { path, pieces });
    }
    if let Some(name) = missing {
        model.fact("hints:lacks", name.clone());
    }
    resources
}

/// The companion of this name that the user gave, or that lies beside the input or beside its
/// bundle. Every build has the same names, so one from another folder is not taken.
fn locate(input: &dyn Input, options: &Options, name: &str) -> Option<String> {
    let own = options.get("entry");
    let bundle = own.and_then(|path| path.rsplit_once("!/")).map(|(bundle, _)| bundle);
    let mut paths = input.companions(&[name.into()], CANDIDATES);
    paths.retain(|path| split(path).1.eq_ignore_ascii_case(name));
    let beside = |other: Option<&str>| {
        paths.iter().find(|path| other.is_some_and(|other| split(other).0 == split(path).0))
    };
    let named = paths.iter().find(|path| options.all("with").any(|with| with == *path));
    let in_named_folder = || paths.first().filter(|_| options.get("with-folder").is_some());
    named.or_else(|| beside(own)).or_else(|| beside(bundle)).or_else(in_named_folder).cloned()
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
