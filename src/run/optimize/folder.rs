//! Reads a site from its folder, and writes a copy with new files in it.

use crate::analysis::Analyzer;
use crate::disk::{self, Refused, StagedFolder};
use crate::optimize::SiteProfile;
use crate::optimize::profile::site::digest;
use crate::optimize::site::{NewFile, Original, is_page};
use crate::run::server::{Encoding, Site};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

/// By this file, the command knows a folder that it wrote.
const RECEIPT: &str = ".hints-optimize.json";

#[derive(Serialize, Deserialize)]
struct Receipt {
    version: u32,
    /// The [`digest`] of the path of each other file. The paths themselves are not for visitors to list.
    files: BTreeSet<String>,
}

pub struct SiteFolder<'a> {
    pub site: Site,
    root: &'a Path,
    sizes: BTreeMap<String, u64>,
    /// By the digest of the content, since each choice of levers writes many of the same files.
    compressed: HashMap<(String, Encoding), Vec<u8>>,
}

impl<'a> SiteFolder<'a> {
    pub fn open(root: &'a Path) -> Result<Self> {
        let (site, sizes) = (Site::open(root)?, list(root)?);
        ensure!(
            !sizes.contains_key(RECEIPT),
            "{} is optimized already; name the bundler's own folder",
            site.name
        );
        sizes.keys().for_each(|file| disk::spare(&root.join(file)));
        Ok(SiteFolder { site, root, sizes, compressed: HashMap::new() })
    }

    /// An empty folder that will take the place of `path`.
    pub fn stage(&self, path: &Path) -> Result<StagedFolder> {
        let (root, absolute) = (fs::canonicalize(self.root)?, std::path::absolute(path)?);
        let existing = absolute.ancestors().find_map(|folder| fs::canonicalize(folder).ok());
        if existing.is_some_and(|existing| existing.starts_with(root)) {
            bail!(Refused::inside(path, &self.site.name));
        }
        StagedFolder::new(path, added_file)
    }

    pub fn read<'p>(&self, profile: &'p SiteProfile, analyzer: &Analyzer) -> Result<Original<'p>> {
        let modules: BTreeSet<_> =
            profile.modules.iter().filter_map(|it| it.file.as_ref()).collect();
        let mut contents = BTreeMap::new();
        for file in self.sizes.keys() {
            let path = self.root.join(file);
            if modules.contains(file) {
                contents.insert(file.clone(), analyzer.open(&path)?.bytes().into());
            } else if is_page(file) {
                contents.insert(file.clone(), analyzer.open_raw(&path)?.bytes().into());
            }
        }
        Ok(Original { profile, sizes: self.sizes.clone(), contents })
    }

    /// Fills an empty folder with the site's files and the new ones.
    pub fn write(&mut self, new: &[NewFile], to: &Path) -> Result<()> {
        let forms: Vec<_> = new.iter().flat_map(|file| self.forms(file)).collect();
        self.compress(&forms);
        let mut written = BTreeSet::new();
        let place = |file: &str| -> Result<_> {
            let path = to.join(file);
            fs::create_dir_all(path.parent().unwrap_or(to))?;
            Ok(path)
        };
        for Form { path, file, encoding } in forms {
            let bytes =
                encoding.map_or(&file.bytes, |it| &self.compressed[&(digest(&file.bytes), it)]);
            fs::write(place(&path)?, bytes).with_context(|| format!("cannot write {path}"))?;
            written.insert(path);
        }
        // A page's Zstandard form would be sent in place of the new page.
        let stale: BTreeSet<_> = new.iter().map(|file| format!("{}.zst", file.path)).collect();
        for file in self.sizes.keys().filter(|file| !stale.contains(*file)) {
            if written.insert(file.clone()) {
                fs::copy(self.root.join(file), place(file)?)
                    .with_context(|| format!("cannot copy {file}"))?;
            }
        }
        let receipt =
            Receipt { version: 1, files: written.iter().map(|path| short_digest(path)).collect() };
        Ok(fs::write(to.join(RECEIPT), serde_json::to_vec(&receipt)?)?)
    }

    /// The file itself, and a sibling for each one that the file it is like has.
    fn forms<'f>(&self, file: &'f NewFile) -> Vec<Form<'f>> {
        let own = Encoding::ALL.into_iter().find(|it| file.path.ends_with(it.suffix()));
        let has_sibling =
            |it: &Encoding| self.sizes.contains_key(&format!("{}{}", file.like, it.suffix()));
        let sibling = |it: Encoding| Form {
            path: format!("{}{}", file.path, it.suffix()),
            file,
            encoding: Some(it),
        };
        let siblings = Encoding::ALL.into_iter().filter(has_sibling).map(sibling);
        [Form { path: file.path.clone(), file, encoding: own }]
            .into_iter()
            .chain(siblings)
            .collect()
    }

    fn compress(&mut self, forms: &[Form]) {
        let wanted = forms.iter().filter_map(|it| Some((it.encoding?, &it.file.bytes)));
        let wanted = wanted.map(|(encoding, bytes)| ((digest(bytes), encoding), bytes));
        let missing: Vec<_> =
            wanted.filter(|(key, _)| !self.compressed.contains_key(key)).collect();
        for batch in missing.chunks(std::thread::available_parallelism().map_or(1, usize::from)) {
            std::thread::scope(|scope| {
                let jobs = batch
                    .iter()
                    .map(|(key, bytes)| scope.spawn(|| (key.clone(), key.1.encode_best(bytes))));
                let done = Vec::from_iter(jobs)
                    .into_iter()
                    .map(|job| job.join().expect("compressing cannot fail"));
                self.compressed.extend(done);
            });
        }
    }
}

/// One of the files on the disk that a new file becomes.
struct Form<'f> {
    path: String,
    file: &'f NewFile,
    encoding: Option<Encoding>,
}

/// Each file by its path from `root`, with `/`, and its size. Links are followed, as a host would.
fn list(root: &Path) -> Result<BTreeMap<String, u64>> {
    let mut sizes = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root).follow_links(true) {
        let entry = entry?;
        if entry.file_type().is_file() {
            let steps = entry.path().strip_prefix(root)?.iter().map(|step| step.to_str());
            let steps: Option<Vec<_>> = steps.collect();
            let steps = steps
                .with_context(|| format!("the name of {} is not UTF-8", entry.path().display()))?;
            sizes.insert(steps.join("/"), entry.metadata()?.len());
        }
    }
    Ok(sizes)
}

fn short_digest(path: &str) -> String {
    format!("{:.12}", digest(path.as_bytes()))
}

/// A file that this command did not write, in a folder that it did.
fn added_file(folder: &Path) -> Result<Option<String>> {
    let Receipt { files, .. } = serde_json::from_slice(&fs::read(folder.join(RECEIPT))?)?;
    // The Finder leaves such a file in each folder that someone has looked at.
    let is_finders = |file: &str| file.rsplit('/').next() == Some(".DS_Store");
    let is_ours = |file: &str| file == RECEIPT || files.contains(&short_digest(file));
    Ok(list(folder)?.into_keys().find(|file| !is_ours(file) && !is_finders(file)))
}
