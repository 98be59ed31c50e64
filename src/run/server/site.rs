//! A folder of static files, as a bundler writes it.

pub use crate::disk::Encoding;
use crate::disk::{Files, Links, Obstacle};
use crate::optimize::site::markup::Markup;
use crate::optimize::site::reference::{
    Address, base_path, cuts, decoded, is_on_own_host, split_name,
};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The output folder of a bundler. A file in it is named by its path from there, with `/`.
#[derive(Clone)]
pub struct Site {
    /// The folder as the user named it.
    pub name: String,
    root: PathBuf,
    links: Links,
}

impl Encoding {
    /// Its name in the `Content-Encoding` header.
    pub fn token(self) -> &'static str {
        match self {
            Encoding::Brotli => "br",
            Encoding::Gzip => "gzip",
        }
    }

    fn decode(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut decoded = Vec::new();
        match self {
            Encoding::Brotli => brotli::Decompressor::new(bytes, 1 << 16).read_to_end(&mut decoded),
            Encoding::Gzip => flate2::read::GzDecoder::new(bytes).read_to_end(&mut decoded),
        }?;
        Ok(decoded)
    }
}

/// A file of a site as it lies on the disk.
pub struct Stored {
    pub path: PathBuf,
    pub encoding: Option<Encoding>,
}

impl Stored {
    /// The bytes that a page gets.
    pub fn decoded(&self) -> io::Result<Vec<u8>> {
        let bytes = fs::read(&self.path)?;
        match self.encoding {
            Some(encoding) => encoding.decode(&bytes),
            None => Ok(bytes),
        }
    }
}

impl Site {
    pub fn open(folder: &Path, links: Links) -> Result<Self> {
        let name = folder.display().to_string();
        let root = fs::canonicalize(folder).with_context(|| format!("cannot read {name}"))?;
        ensure!(root.is_dir(), "{name} is no folder; a site is the folder that a bundler writes");
        Ok(Site { name, root, links })
    }

    /// The path on the disk of each file that can be served.
    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let found = Files::under(&self.root, self.links).into_iter().flatten();
        found.filter_map(|(path, listed)| (listed.is_ok() && path.is_file()).then_some(path))
    }

    /// The file that the path of a URL stands for, as static hosts have it.
    pub fn resolve(&self, url_path: &str) -> Option<String> {
        candidates(url_path).into_iter().find(|file| self.stored(file, &[]).is_some())
    }

    /// The same, but the path may also be that of a folder without its last `/`.
    pub fn page_at(&self, url_path: &str) -> Option<String> {
        self.resolve(url_path).or_else(|| self.resolve(&format!("{url_path}/")))
    }

    /// The path on its host that a page of the site expects the site to have, by its `<base>` tag.
    pub fn base_of(&self, page: &str) -> Option<String> {
        let markup = Markup::scan(&self.stored(page, &[])?.decoded().ok()?);
        let base = Address::of(page).join(markup.base()?.1)?;
        let path = split_name(base.absolute().filter(|it| is_on_own_host(it))?).0;
        // The tag may name a folder inside the site: that of the page, or one with its other files.
        let is_folder = |rest: &str| {
            rest.is_empty() || self.follow(rest).is_some_and(|it| it.is_ok_and(|it| it.is_dir()))
        };
        cuts(path).find(|(_, rest)| is_folder(&decoded(rest))).map(|(base, _)| base_path(base))
    }

    /// Where the file is. A precompressed sibling in one of the `preferred` encodings comes first.
    pub fn stored(&self, file: &str, preferred: &[Encoding]) -> Option<Stored> {
        let sibling = |&encoding: &Encoding| {
            let path = self.inside(&format!("{file}{}", encoding.suffix()))?;
            Some(Stored { path, encoding: Some(encoding) })
        };
        let itself =
            || Some(Stored { path: self.inside(file)?, encoding: self.unity_encoding(file) });
        preferred.iter().find_map(sibling).or_else(itself)
    }

    /// The same as a recording sends it. A module that Unity's loader would unpack is marked as encoded,
    /// so that the page gets what the loader of an optimized site gives it.
    pub fn recorded(&self, file: &str) -> Option<Stored> {
        let mut stored = self.stored(file, &[])?;
        if file.ends_with(".wasm.unityweb") {
            let mut start = [0; 4];
            let read = fs::File::open(&stored.path).and_then(|mut it| it.read_exact(&mut start));
            stored.encoding = read.ok().and(match &start {
                b"\0asm" => None,
                [0x1f, 0x8b, ..] => Some(Encoding::Gzip),
                _ => Some(Encoding::Brotli),
            });
        }
        Some(stored)
    }

    /// The media type of what a page gets from the file.
    pub fn media_type(&self, file: &str) -> String {
        let suffix = self.unity_encoding(file).map_or("", Encoding::suffix);
        let guess = mime_guess::from_path(&file[..file.len() - suffix.len()]);
        guess.first_or_octet_stream().essence_str().into()
    }

    /// What is wrong with the link that keeps the path of a URL from being served, if one does.
    pub fn bad_link(&self, url_path: &str) -> Option<Obstacle> {
        let mut obstacles =
            candidates(url_path).into_iter().filter_map(|file| self.follow(&file)?.err());
        obstacles.find(|obstacle| !matches!(obstacle, Obstacle::Failed(_)))
    }

    fn inside(&self, file: &str) -> Option<PathBuf> {
        self.follow(file)?.ok().filter(|path| path.is_file())
    }

    fn follow(&self, file: &str) -> Option<Result<PathBuf, Obstacle>> {
        is_plain(file).then(|| self.links.follow(&self.root, &self.root.join(file)))
    }

    /// Unity's loader asks for `Game.wasm.br` by that name, and needs the host to mark it as encoded.
    fn unity_encoding(&self, file: &str) -> Option<Encoding> {
        let encoding = Encoding::ALL.into_iter().find(|known| file.ends_with(known.suffix()))?;
        let mut beside = fs::read_dir(self.root.join(file).parent()?).ok()?.flatten();
        let has_loader = beside.any(|it| it.file_name().to_string_lossy().ends_with(".loader.js"));
        has_loader.then_some(encoding)
    }
}

/// The files that the path of a URL may stand for, in order.
fn candidates(url_path: &str) -> Vec<String> {
    match percent_encoding::percent_decode_str(url_path).decode_utf8() {
        Ok(path) if path.is_empty() || path.ends_with('/') => vec![format!("{path}index.html")],
        Ok(path) => vec![path.to_string(), format!("{path}.html")],
        Err(_) => Vec::new(),
    }
}

/// Whether a path only goes down from the folder.
fn is_plain(file: &str) -> bool {
    Path::new(file).components().all(|part| matches!(part, std::path::Component::Normal(_)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_tag_says_where_the_site_lives() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("app")).unwrap();
        let site = Site::open(folder.path(), Links::Inside).unwrap();
        for (html, expected) in [
            ("<BASE target=_top><base href=' /a/b/ '><base href=/c/>", Some("/a/b/")),
            ("<base href=/a/index.html?b/c>", Some("/a/")),
            ("<base href='/a/app/'>", Some("/a/")),
            ("<base href='/app/'>", Some("/")),
            ("<base href='/a/b/../%61pp/'>", Some("/a/")),
            ("<base href='\\é b\\'>", Some("/%C3%A9%20b/")),
            ("<base href='/\\host/a/'>", None),
            ("<base href='../../a/'>", None),
            ("<base href='./'>", None),
            ("<base href='//host/a/'>", None),
            ("<!-- <base href='/a/'> --><script>'<base href=/a/>'</script>", None),
        ] {
            fs::write(folder.path().join("app/index.html"), html).unwrap();
            assert_eq!(site.base_of("app/index.html").as_deref(), expected, "{html}");
        }
    }

    #[test]
    fn only_files_inside_the_folder_are_found() {
        let scratch = tempfile::tempdir().unwrap();
        let (folder, outside) = (scratch.path().join("site"), scratch.path().join("outside.txt"));
        fs::create_dir_all(folder.join("a b")).unwrap();
        for path in [folder.join("index.html"), folder.join("a b/index.html"), outside.clone()] {
            fs::write(path, "").unwrap();
        }
        let site = Site::open(&folder, Links::Inside).unwrap();
        assert_eq!(site.resolve("").unwrap(), "index.html");
        assert_eq!(site.resolve("index").unwrap(), "index.html");
        assert_eq!(site.resolve("a%20b/").unwrap(), "a b/index.html");
        for path in ["../outside.txt", "%2e%2e%2foutside.txt", outside.to_str().unwrap(), "%ff"] {
            assert_eq!(site.resolve(path), None, "{path}");
        }
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(&outside, folder.join("link.txt")).unwrap();
            assert_eq!(site.resolve("link.txt"), None);
            assert!(matches!(site.bad_link("link%2etxt"), Some(Obstacle::LeadsOut)));
            let site = Site::open(&folder, Links::Anywhere).unwrap();
            assert_eq!(site.resolve("link.txt").unwrap(), "link.txt");
            assert_eq!(site.resolve("../outside.txt"), None);
        }
    }
}
