//! Makes all the outputs of a command appear, or none.

use super::destination::{Destination, Place, Refused, folder_above, folder_of};
use super::folder::StagedFolder;
use super::signals;
use super::temporary::Temporary;
use anyhow::{Context, Result, bail};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// What the content of an output is written to.
pub(super) type Out = dyn Write + 'static;

type Content<'a> = Box<dyn FnOnce(&mut Out) -> io::Result<()> + 'a>;

#[derive(Default)]
#[must_use = "nothing is written before `commit`"]
pub struct Writer<'a> {
    outputs: Vec<(Destination, Place, Content<'a>)>,
    staged: Vec<Staged>,
    notes: Vec<String>,
}

/// A finished file or folder, and the path that it is to have.
struct Staged {
    /// `None` leaves nothing at that path.
    new: Option<Temporary>,
    target: PathBuf,
}

impl<'a> Writer<'a> {
    pub fn new() -> Self {
        Writer::default()
    }

    /// Writes the only output of a command.
    pub fn single(
        destination: Destination,
        content: impl FnOnce(&mut Out) -> io::Result<()> + 'a,
    ) -> Result<()> {
        let mut writer = Writer::new();
        writer.add(destination, content)?;
        writer.commit()
    }

    /// Adds an output, whose `content` is called during the commit. Fails if it would destroy an
    /// input or another output.
    pub fn add(
        &mut self,
        destination: Destination,
        content: impl FnOnce(&mut Out) -> io::Result<()> + 'a,
    ) -> Result<()> {
        destination.spare_inputs()?;
        let place = destination.place()?;
        // A device such as /dev/null loses nothing by being named twice.
        let is_shared = matches!(place, Place::Stream(_));
        if !is_shared && self.outputs.iter().any(|(_, other, _)| *other == place) {
            let flaw = "is named for two different files, and one would overwrite the other";
            bail!(Refused(format!("{} {flaw}", destination.name())));
        }
        self.outputs.push((destination, place, Box::new(content)));
        Ok(())
    }

    /// Adds a folder, with all that is in it by the time of the commit.
    pub fn add_folder(&mut self, folder: StagedFolder) {
        self.staged.push(Staged { new: Some(folder.staged), target: folder.target });
    }

    /// Removes a file as the outputs appear.
    pub(super) fn remove(&mut self, target: PathBuf) {
        self.staged.push(Staged { new: None, target });
    }

    /// Adds a line about an output that the user did not ask for by name.
    pub fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    /// Commits, and then gives those lines.
    pub fn commit_with_notes(mut self) -> Result<Vec<String>> {
        let notes = std::mem::take(&mut self.notes);
        self.commit().map(|()| notes)
    }

    /// Writes each file beside its place, then the streams, which cannot be taken back, and only
    /// then puts the files in place.
    pub fn commit(self) -> Result<()> {
        let Writer { mut outputs, mut staged, .. } = self;
        let is_alone = outputs.len() + staged.len() == 1;
        outputs.sort_by_key(|(_, place, _)| !matches!(place, Place::File(_)));
        let mut files = Vec::new();
        for (destination, place, content) in outputs {
            if let Place::File(target) = place {
                let new = stage(&destination, &target, content);
                let new = new.with_context(|| destination.cannot_write())?;
                staged.push(Staged { new: Some(new), target });
                files.push(destination);
                continue;
            }
            match buffered(open_stream(&destination, place)?, content) {
                // A reader such as `head` has seen enough, which leaves the exit status as it would have been.
                Err(error) if is_alone && error.kind() == io::ErrorKind::BrokenPipe => {}
                written => written.with_context(|| destination.cannot_write())?,
            }
        }
        publish(&staged)?;
        files.iter().for_each(Destination::keep_receipt);
        Ok(())
    }
}

fn buffered(out: impl Write + 'static, content: Content) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    content(&mut out)?;
    out.flush()
}

/// A new file that can be renamed to `target`, with its permissions.
fn file_beside(target: &Path) -> io::Result<(Temporary, File)> {
    let (new, file) = Temporary::file_in(folder_above(target))?;
    if let Ok(old) = target.metadata() {
        file.set_permissions(old.permissions())?;
    }
    Ok((new, file))
}

fn stage(destination: &Destination, target: &Path, content: Content) -> io::Result<Temporary> {
    let (staged, file) = file_beside(target)?;
    #[cfg(target_os = "linux")]
    destination.size.inspect(|&size| reserve(&file, size));
    buffered(file.try_clone()?, content)?;
    // Any other output can be made again after a power cut, and is not worth the wait.
    if destination.may_replace_input() {
        file.sync_all()?;
    }
    Ok(staged)
}

/// Takes the room for a file in one step, which saves ext4 a quarter of the time of writing it.
/// Where that fails, the writes take the room or report the cause.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn reserve(file: &File, size: u64) {
    use std::os::fd::AsRawFd;
    // SAFETY: It takes only numbers, and the descriptor is open.
    unsafe { libc::fallocate(file.as_raw_fd(), libc::FALLOC_FL_KEEP_SIZE, 0, size as _) };
}

fn open_stream(destination: &Destination, place: Place) -> Result<Box<dyn Write + Send>> {
    let (is_terminal, stream): (_, Box<dyn Write + Send>) = match place {
        Place::Stdout => (io::stdout().is_terminal(), Box::new(io::stdout())),
        Place::Stderr => (io::stderr().is_terminal(), Box::new(io::stderr())),
        Place::Stream(path) | Place::File(path) => {
            let file = File::options().append(true).open(path);
            let file = file.with_context(|| destination.cannot_write())?;
            (file.is_terminal(), Box::new(file))
        }
    };
    if is_terminal && destination.is_binary {
        bail!(Refused("the result is binary: name a file with -o, or use a pipe".into()));
    }
    Ok(stream)
}

/// Renames each into place, and makes its folder if that is missing. If one fails, those before it are put back.
fn publish(staged: &[Staged]) -> Result<()> {
    let cannot_write = |target: &Path| format!("cannot write {}", target.display());
    let mut shelves = Vec::new();
    for (index, Staged { target, .. }) in staged.iter().enumerate() {
        // The last file needs no way back, but a folder must always make way for the new one.
        let is_needed = target.is_dir() || target.exists() && index + 1 < staged.len();
        let shelf = is_needed.then(|| Temporary::make_in(folder_of(target), |p| fs::create_dir(p)));
        shelves.push(shelf.transpose().with_context(|| cannot_write(target))?);
    }
    let backup = |index: usize| shelves[index].as_ref().map(|(shelf, ())| shelf.path().join("old"));
    let _no_signal = (!staged.is_empty()).then(signals::doomed);
    let missing = staged.iter().flat_map(|it| it.target.ancestors().skip(1));
    let missing = BTreeSet::from_iter(missing.filter(|folder| !folder.exists()));
    for (index, one) in staged.iter().enumerate() {
        if let Err(error) = one.swap_in(backup(index).as_deref()) {
            (0..index).rev().for_each(|index| staged[index].swap_out(backup(index).as_deref()));
            missing.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
            return Err(error).with_context(|| cannot_write(&one.target));
        }
    }
    Ok(())
}

impl Staged {
    fn swap_in(&self, backup: Option<&Path>) -> io::Result<()> {
        let take_place = || match &self.new {
            Some(new) => fs::create_dir_all(folder_of(&self.target))
                .and_then(|()| fs::rename(new.path(), &self.target)),
            None if fs::exists(&self.target)? => fs::remove_file(&self.target),
            None => Ok(()),
        };
        let Some(backup) = backup else { return take_place() };
        // A second link keeps the old file in its place until the new one takes it.
        fs::hard_link(&self.target, backup).or_else(|_| fs::rename(&self.target, backup))?;
        take_place().inspect_err(|_| {
            let _ = fs::rename(backup, &self.target);
        })
    }

    /// These renames reverse ones that have just worked, and there is no remedy if they fail.
    fn swap_out(&self, backup: Option<&Path>) {
        let _ = self.new.as_ref().map(|new| fs::rename(&self.target, new.path()));
        let _ = backup.map(|backup| fs::rename(backup, &self.target));
    }
}

/// The only output of a command whose lines are of use as soon as they are written.
pub struct Stream {
    pub out: Box<dyn Write + Send>,
    held: Option<Staged>,
    destination: Destination,
}

impl Stream {
    fn new(out: Box<dyn Write + Send>, held: Option<Staged>, destination: &Destination) -> Self {
        Stream { out, held, destination: destination.clone() }
    }

    /// Empties the file. With `hold`, the old one stays as it is until [`Self::finish`].
    pub fn create(destination: &Destination, hold: bool) -> Result<Self> {
        destination.spare_inputs()?;
        let (file, held) = match destination.place()? {
            Place::File(target) if hold => file_beside(&target)
                .map(|(new, file)| (file, Some(Staged { new: Some(new), target }))),
            Place::File(target) if target.exists() => File::create(target).map(|file| (file, None)),
            Place::File(target) => {
                let (new, file) =
                    file_beside(&target).with_context(|| destination.cannot_write())?;
                publish(&[Staged { new: Some(new), target }])?;
                Ok((file, None))
            }
            place => return Ok(Stream::new(open_stream(destination, place)?, None, destination)),
        }
        .with_context(|| destination.cannot_write())?;
        Ok(Stream::new(Box::new(file), held, destination))
    }

    /// Goes on in a file, which `rewind` first reads and may cut.
    pub fn resume<T>(
        destination: &Destination,
        rewind: impl FnOnce(&mut File) -> Result<T>,
    ) -> Result<(Self, T)> {
        let Place::File(target) = destination.place()? else {
            bail!(Refused("--resume needs a regular file after -o".into()));
        };
        let attempt = || -> Result<_> {
            fs::create_dir_all(folder_of(&target))?;
            let mut file =
                File::options().read(true).write(true).create(true).truncate(false).open(target)?;
            if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
                bail!("another batch is writing to it");
            }
            let found = rewind(&mut file)?;
            Ok((Stream::new(Box::new(file), None, destination), found))
        };
        attempt().with_context(|| format!("cannot resume {}", destination.name()))
    }

    pub fn finish(&mut self) -> Result<()> {
        publish(self.held.take().as_slice()).map(|()| self.destination.keep_receipt())
    }

    /// Leaves the lines that are written so far, for the same command to replace or to go on from.
    pub fn interrupt(&self) {
        if self.held.is_none() {
            self.destination.keep_receipt();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::{Files, Links};

    /// Each file under the folder as `name=content`.
    fn listing(folder: &Path) -> Vec<String> {
        let line = |(path, _): (PathBuf, _)| {
            let name = path.strip_prefix(folder).unwrap().display();
            format!("{name}={}", fs::read_to_string(&path).unwrap())
        };
        Files::under(folder, Links::Inside).unwrap().map(line).collect()
    }

    #[test]
    fn a_rename_that_fails_takes_back_those_before_it() {
        let scratch = tempfile::tempdir().unwrap();
        let path = |name: &str| scratch.path().join(name);
        fs::create_dir(path("site")).unwrap();
        for name in ["a", "a.zst", "site/index"] {
            fs::write(path(name), "old").unwrap();
        }
        let (before, mut writer) = (listing(scratch.path()), Writer::new());
        writer.add_folder(StagedFolder::new(&path("site"), |_| Ok(None)).unwrap());
        writer.remove(path("a.zst"));
        for name in ["a", "b", "new/er/b"] {
            writer.add(Destination::at(&path(name)), |out| out.write_all(b"new")).unwrap();
        }
        fs::create_dir(path("gone")).unwrap();
        writer.add(Destination::at(&path("gone/c")), |_| fs::remove_dir_all(path("gone"))).unwrap();
        assert!(writer.commit().unwrap_err().to_string().ends_with("gone/c"));
        assert_eq!(listing(scratch.path()), before);
        assert!(!path("new").exists());
    }

    #[test]
    fn a_folder_replaces_only_an_earlier_output_that_holds_no_input() {
        let scratch = tempfile::tempdir().unwrap();
        let site = scratch.path().join("site");
        for name in ["first", "second"] {
            let (folder, mut writer) =
                (StagedFolder::new(&site, |_| Ok(None)).unwrap(), Writer::new());
            folder.folder().create(name).unwrap().write_all(b"x").unwrap();
            writer.add_folder(folder);
            writer.commit().unwrap();
            assert_eq!(listing(scratch.path()), [format!("site/{name}=x")]);
        }
        let is_refused = |ours: bool| {
            StagedFolder::new(&site, |_| Ok((!ours).then(String::new)))
                .is_err_and(|e| e.is::<Refused>())
        };
        assert!(is_refused(false) && !is_refused(true));
        crate::disk::spare(&site.join("second"));
        assert!(is_refused(true));
    }
}
