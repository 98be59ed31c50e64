//! Outputs that a host may serve compressed: by their own name, or from a copy beside them.

use super::destination::{Destination, Place, Refused};
use super::encoding::Encoding;
use super::inputs;
use super::writer::{Out, Writer};
use anyhow::{Context, Result, bail};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// Zstandard, which hosts serve too, is not written.
const ZSTANDARD: &str = ".zst";

/// A file that Unity's loader unpacks, if it starts with Unity's comment.
const UNITY: &str = ".unityweb";

fn ends_with(path: &Path, suffix: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(&suffix[1..]))
}

/// The name under which a host serves the content of this file.
pub fn without_compression(path: &Path) -> PathBuf {
    let mut suffixes = Encoding::ALL.map(Encoding::suffix).into_iter().chain([UNITY]);
    if suffixes.any(|it| ends_with(path, it)) { path.with_extension("") } else { path.into() }
}

impl Destination {
    /// How [`Writer::add_served`] compresses it: as its name says. Where that says nothing, a file
    /// that is edited in place or that Unity loads is compressed as its input was.
    pub fn encoding(&self) -> Option<Encoding> {
        let path = self.path()?;
        let named = Encoding::ALL.into_iter().find(|it| ends_with(path, it.suffix()));
        named.or(self.input_encoding.filter(|_| self.is_edit() || ends_with(path, UNITY)))
    }

    /// The files that a host would send in its place, each with its encoding if that can be written.
    fn copies(&self) -> Result<Vec<(PathBuf, Option<Encoding>)>> {
        let (Some(path), Place::File(target)) = (self.path(), self.place()?) else {
            return Ok(Vec::new());
        };
        // Its own name makes it a copy, which must not differ from the file or from the other copies.
        let plain = path.with_extension("");
        let others = Encoding::ALL.map(|it| plain.with_added_extension(&it.suffix()[1..]));
        if others.iter().any(|copy| copy == path)
            && let Some(other) =
                [&plain].into_iter().chain(&others).find(|it| *it != path && it.is_file())
        {
            let (path, other, plain) = (path.display(), other.display(), plain.display());
            bail!(Refused(format!(
                "a host would serve {other} or {path} for one address, and they would differ; \
                 write {plain}, whose copies then follow, or name another output"
            )));
        }
        // The host may know the file by the name of a link or by its own.
        let names = path.is_symlink().then_some(&*target).into_iter().chain([path]);
        let mut copies: Vec<(PathBuf, _)> = Vec::new();
        for name in names {
            for encoding in Encoding::ALL.map(Some).into_iter().chain([None]) {
                let suffix = encoding.map_or(ZSTANDARD, Encoding::suffix);
                let copy = name.with_added_extension(&suffix[1..]);
                let is_known = |(known, _): &(PathBuf, _)| super::same_file(known, &copy);
                if !copy.is_file() || copy.is_symlink() && copies.iter().any(is_known) {
                    continue;
                }
                if let Some(reason) = reason_to_keep(&copy, name) {
                    let (copy, name) = (copy.display(), name.display());
                    bail!(Refused(format!(
                        "a host would serve {copy} in place of {name}, and it {reason}; \
                         move it away, or name another output"
                    )));
                }
                copies.push((copy, encoding));
            }
        }
        Ok(copies)
    }
}

/// The user has not named a copy, so it goes only together with the file that it is a copy of.
fn reason_to_keep(copy: &Path, original: &Path) -> Option<&'static str> {
    match copy {
        _ if inputs::is_named(copy) => Some("is an input"),
        _ if copy.is_symlink() => Some("is a link to another file"),
        _ if !original.exists() => Some("may be the only copy of what it holds"),
        _ => None,
    }
}

impl<'a> Writer<'a> {
    /// Adds an output that is compressed if [`Destination::encoding`] says so, and whose compressed
    /// copies are made anew with it. One that cannot be made is removed.
    pub fn add_served(
        &mut self,
        mut destination: Destination,
        content: impl FnOnce(&mut Out) -> io::Result<()> + 'a,
    ) -> Result<()> {
        let has_suffix = |suffix| destination.path().is_some_and(|path| ends_with(path, suffix));
        if has_suffix(ZSTANDARD) {
            let flaw = "would not be compressed as its name says; end it in .br or .gz";
            bail!(Refused(format!("{} {flaw}", destination.name())));
        }
        destination.spare_inputs()?;
        let (own, is_for_unity) = (destination.encoding(), has_suffix(UNITY));
        let copies = destination.copies()?;
        if own.is_none() && copies.iter().all(|(_, encoding)| encoding.is_none()) {
            copies.into_iter().for_each(|(copy, _)| self.remove_copy(copy));
            return self.add(destination, content);
        }
        let mut plain = Vec::new();
        content(&mut plain).with_context(|| destination.cannot_write())?;
        let plain = Rc::new(plain);
        for (copy, encoding) in copies {
            let Some(encoding) = encoding else {
                self.remove_copy(copy);
                continue;
            };
            self.note(format!("compressed {} anew", copy.display()));
            let plain = plain.clone();
            let copy = Destination::at(&copy).editing(&copy);
            self.add(copy, move |out| out.write_all(&encoding.encode_best(&plain)))?;
        }
        destination.size = None;
        self.add(destination, move |out| match own {
            Some(own) if is_for_unity => out.write_all(&own.encode_for_unity(&plain)),
            Some(own) => out.write_all(&own.encode_best(&plain)),
            None => out.write_all(&plain),
        })
    }

    fn remove_copy(&mut self, copy: PathBuf) {
        self.note(format!("removed {}, which is out of date; compress again", copy.display()));
        self.remove(Path::new(".").join(copy));
    }
}
