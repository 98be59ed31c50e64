//! What the loader needs to know of a deploy, for a visitor whose cache has a build that is gone.

use super::manifest::path_of_manifest;
use super::reference::{NAME_DIGITS, split_name, url};
use super::signs::code;
use super::{NewFile, Original};
use crate::model::is_named_by_content;
use crate::optimize::profile::site::digest;
use aho_corasick::AhoCorasick;
use std::collections::BTreeSet;

/// A digest of the site's scripts and pages, and of the sizes of its other files but the modules.
pub fn digest_of_scripts(site: &Original) -> String {
    let is_module = |file: &str| site.modules.keys().any(|module| file.starts_with(module));
    let others = site.sizes.iter().filter(|(file, _)| !is_module(file));
    let mut all = String::from_iter(code(site).map(|(_, text)| digest(text)));
    all.extend(others.map(|(_, size)| format!("{size},")));
    format!("{:.NAME_DIGITS$}", digest(all.as_bytes()))
}

/// A list, beside this module, of the URLs under which a cache may have the files of another build.
pub fn list_of_files(site: &Original, original: &str) -> NewFile {
    let manifests = site.modules.keys().map(|module| path_of_manifest(module));
    let files = public_files(site)
        .into_iter()
        .map(String::from)
        .chain(manifests)
        .filter(|it| !is_named_by_content(it));
    let folder = split_name(original).0;
    let root = format!("./{}", "../".repeat(folder.matches('/').count()));
    let urls = files.flat_map(|file| {
        let index = file.strip_suffix("index.html").map(url);
        [url(&file)].into_iter().chain(index).map(|path| format!("{root}{path}"))
    });
    let bytes = serde_json::json!(Vec::from_iter(urls)).to_string().into_bytes();
    let path = format!("{folder}hints-files.{:.NAME_DIGITS$}.json", digest(&bytes));
    NewFile { path, bytes, like: String::new() }
}

/// The files that were recorded, and those that they name, in turn. The list must give away no other, such as an unlisted page.
fn public_files<'s>(site: &'s Original) -> BTreeSet<&'s str> {
    let all = Vec::from_iter(site.sizes.keys().map(String::as_str));
    let names =
        AhoCorasick::new(all.iter().map(|file| split_name(file).1)).expect("file names are short");
    let pages = site.profile.pages.iter();
    let recorded =
        pages.flat_map(|page| page.requests.iter().map(|it| &it.file[..]).chain([&page.path[..]]));
    let mut public = BTreeSet::from_iter(recorded);
    let mut unread = Vec::from_iter(public.iter().copied());
    while let Some(reader) = unread.pop() {
        let Some(text) = site.texts.get(reader) else { continue };
        for found in names.find_overlapping_iter(text) {
            let file = all[found.pattern()];
            let shared = file
                .match_indices('/')
                .map(|(at, _)| at + 1)
                .rfind(|end| reader.starts_with(&file[..*end]));
            let before = text[..found.end()].strip_suffix(&file.as_bytes()[shared.unwrap_or(0)..]);
            if before.is_some_and(|it| !it.last().is_some_and(u8::is_ascii_alphanumeric))
                && public.insert(file)
            {
                unread.push(file);
            }
        }
    }
    public
}
