//! Reads a site from its folder, and writes a copy with new files in it.

use super::receipt;
use crate::analysis::{Analyzer, Opened};
use crate::disk::{self, Files, Links, Refused, StagedFolder, Temporary, Writer};
use crate::optimize::SiteProfile;
use crate::optimize::profile::site::digest;
use crate::optimize::site::{NewFile, Optimized, Original, Sibling, has_code, is_text};
use crate::run::server::{Encoding, Site};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

pub struct SiteFolder<'a> {
    pub site: Site,
    root: &'a Path,
    sizes: BTreeMap<String, u64>,
    /// By the digest of the content, since each choice of levers writes many of the same files.
    compressed: HashMap<(String, Encoding), Vec<u8>>,
}

impl<'a> SiteFolder<'a> {
    pub fn open(root: &'a Path, links: Links) -> Result<Self> {
        let (site, sizes) = (Site::open(root, links)?, list(root, links)?);
        ensure!(
            !sizes.contains_key(receipt::NAME),
            "{} is optimized already; name the bundler's own folder",
            site.name
        );
        sizes.keys().for_each(|file| disk::spare(&root.join(file)));
        Ok(SiteFolder { site, root, sizes, compressed: HashMap::new() })
    }

    /// An empty folder that will take the place of `path`.
    pub fn stage(&self, path: &Path) -> Result<StagedFolder> {
        let absolute = std::path::absolute(path)?;
        let existing = absolute.ancestors().find_map(|folder| fs::canonicalize(folder).ok());
        // Through links, any of the site's folders may lie elsewhere.
        let folders = self.sizes.keys().flat_map(|file| Path::new(file).ancestors().skip(1));
        for folder in BTreeSet::from_iter(folders.chain([Path::new("")])) {
            let folder = fs::canonicalize(self.root.join(folder))?;
            if existing.as_ref().is_some_and(|existing| existing.starts_with(folder)) {
                bail!(Refused::inside(path, &self.site.name));
            }
        }
        StagedFolder::new(path, |earlier| self.loss(earlier))
    }

    /// Puts the folder that was staged for `path` in its place.
    pub fn publish(&self, staged: StagedFolder, path: &Path) -> Result<()> {
        // Someone may have edited the earlier result during the visits.
        StagedFolder::check_place(path, |earlier| self.loss(earlier))?;
        let mut writer = Writer::new();
        writer.add_folder(staged);
        writer.commit()
    }

    fn loss(&self, earlier: &Path) -> Result<Option<String>> {
        receipt::loss(earlier, |file| self.sizes.contains_key(file).then(|| self.root.join(file)))
    }

    pub fn read<'p>(&self, profile: &'p SiteProfile, analyzer: &Analyzer) -> Result<Original<'p>> {
        let recorded: BTreeSet<_> =
            profile.modules.iter().filter_map(|it| it.file.as_ref()).collect();
        let uses = profile.modules.iter().flat_map(|module| &module.uses);
        let scripts: BTreeSet<_> = uses.flat_map(|seen| seen.scripts.keys()).collect();
        let (sizes, (modules, texts, siblings)) = (self.sizes.clone(), Default::default());
        let (has_other_modules, older, earlier) = Default::default();
        let mut site = Original {
            profile,
            sizes,
            modules,
            texts,
            siblings,
            has_other_modules,
            older,
            earlier,
        };
        for file in self.sizes.keys() {
            let path = self.root.join(file);
            let is_sibling = file.rsplit_once('.').is_some_and(|it| self.sizes.contains_key(it.0));
            if recorded.contains(file) {
                site.modules.insert(file.clone(), analyzer.open(&path)?.bytes().into());
            } else if is_text(file) || scripts.contains(file) {
                site.texts.insert(file.clone(), analyzer.open_raw(&path)?.bytes().into());
                site.siblings.insert(file.clone(), self.siblings(file)?);
            } else if file.contains(".wasm") && !is_sibling && !site.has_other_modules {
                site.has_other_modules = analyzer.open(&path).is_ok_and(|it| has_code(it.bytes()));
            }
        }
        Ok(site)
    }

    /// `None` if the site has no such file.
    pub fn open_file(&self, file: &str, analyzer: &Analyzer) -> Result<Option<Opened>> {
        self.sizes.contains_key(file).then(|| analyzer.open(&self.root.join(file))).transpose()
    }

    fn siblings(&self, file: &str) -> Result<Vec<Sibling>> {
        let named = Encoding::ALL.map(|it| (format!("{file}{}", it.suffix()), it));
        let read = |(name, encoding): (String, Encoding)| {
            let bytes = fs::read(self.root.join(&name));
            let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
            Ok(Sibling { bytes, compress: Box::new(move |new| encoding.encode_best(new)) })
        };
        named.into_iter().filter(|(name, _)| self.sizes.contains_key(name)).map(read).collect()
    }

    /// Fills an empty folder with the site's files and the new ones.
    pub fn write(&mut self, optimized: &Optimized, to: &Temporary) -> Result<()> {
        let new = &optimized.files;
        let forms: Vec<_> = new.iter().flat_map(|file| self.forms(file)).collect();
        self.compress(&forms);
        let mut written = BTreeSet::new();
        let write = |file: &str, bytes: &[u8]| {
            let written = to.create(file).and_then(|mut new| new.write_all(bytes));
            written.with_context(|| format!("cannot write {file}"))
        };
        for Form { path, file, encoding } in forms {
            let bytes =
                encoding.map_or(&file.bytes, |it| &self.compressed[&(digest(&file.bytes), it)]);
            write(&path, bytes)?;
            written.insert(path);
        }
        // A page's Zstandard form would be sent in place of the new page.
        let stale: BTreeSet<_> = new.iter().map(|file| format!("{}.zst", file.path)).collect();
        for file in self.sizes.keys().filter(|file| !stale.contains(*file)) {
            if written.insert(file.clone()) {
                self.copy(file, to).with_context(|| format!("cannot copy {file}"))?;
            }
        }
        write(receipt::NAME, &receipt::of(to.path(), &written, &optimized.rankings)?)
    }

    fn copy(&self, file: &str, to: &Temporary) -> io::Result<()> {
        let (mut old, mut new) = (File::open(self.root.join(file))?, to.create(file)?);
        io::copy(&mut old, &mut new)?;
        new.set_permissions(old.metadata()?.permissions())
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

/// Each file by its path from `root`, with `/`, and its size. Fails if a copy would lack anything.
fn list(root: &Path, links: Links) -> Result<BTreeMap<String, u64>> {
    let mut sizes = BTreeMap::new();
    let files =
        Files::under(root, links).with_context(|| format!("cannot read {}", root.display()))?;
    for (path, listed) in files.under_every_name() {
        let cannot_copy = || format!("cannot copy {}", disk::shown(&path));
        listed.map_err(|cause| anyhow!("{cause}")).with_context(cannot_copy)?;
        let metadata = path.metadata().with_context(cannot_copy)?;
        ensure!(metadata.is_file(), "{}: it is not a regular file", cannot_copy());
        ensure!(
            path.strip_prefix(root)?.to_str().is_some(),
            "{}: its name is not UTF-8",
            cannot_copy()
        );
        sizes.insert(disk::name_in(root, &path), metadata.len());
    }
    Ok(sizes)
}
