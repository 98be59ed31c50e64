//! Compiled components, kept in the user's own cache folder. Any failure here only costs time.
//!
//! A file is what wasmtime serialized, and then a CRC-32 of the file's name and of that code.

use crate::disk::{self, Temporary};
use anyhow::Result;
use flate2::Crc;
use sha2::{Digest, Sha256};
use std::cmp::Reverse;
use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use wasmtime::Engine;
use wasmtime::component::Component;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A file that was not used for this long is removed.
const MAX_IDLE: Duration = DAY.saturating_mul(30);
/// Beyond this, the files that were used longest ago are removed. The built-in decoders take 4 MB.
const MAX_TOTAL_BYTES: u64 = 256 << 20;

const BUILT_IN: &str = "built-in-";

/// A component, and the name that it has in the cache.
pub struct Code<'a> {
    bytes: &'a [u8],
    name: String,
}

impl<'a> Code<'a> {
    /// A plugin is named by its SHA-256, so that it cannot take the place of another in the cache.
    pub fn untrusted(bytes: &'a [u8]) -> Self {
        Code { bytes, name: format!("{:x}", Sha256::digest(bytes)) }
    }

    /// Our own component is named by a quicker hash. On a processor with no instructions for
    /// SHA-256, that would take a third of a short run.
    pub fn built_in(bytes: &'static [u8]) -> Self {
        Code { bytes, name: format!("{BUILT_IN}{}", quick_hash(bytes)) }
    }
}

fn quick_hash(value: impl Hash) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(value))
}

pub fn compile(engine: &Engine, Code { bytes, name }: Code) -> Result<Component> {
    let Some(folder) = folder() else {
        return Ok(Component::from_binary(engine, bytes)?);
    };
    let settings = quick_hash(engine.precompile_compatibility_hash());
    let entry = Entry { folder, name: format!("{name}-{settings}.cwasm") };
    if let Some(component) = entry.load(engine) {
        return Ok(component);
    }
    // Of many processes that start at once, one compiles and the others wait for it.
    let _turn = disk::lock(&entry.path());
    if let Some(component) = entry.load(engine) {
        return Ok(component);
    }
    let component = Component::from_binary(engine, bytes)?;
    let _ = entry.store(&component);
    let _ = sweep(&entry.folder);
    Ok(component)
}

/// The cache folder, unless others could put code in it.
fn folder() -> Option<PathBuf> {
    disk::cache_folder().filter(|folder| folder.metadata().is_ok_and(|it| is_private(&it)))
}

/// Whether this user owns it, and nobody else may write to it.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_private(metadata: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: It takes nothing and cannot fail.
    metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0
}

/// On Windows, the user's cache folder is private by its inherited access list.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

struct Entry {
    folder: PathBuf,
    name: String,
}

impl Entry {
    fn path(&self) -> PathBuf {
        self.folder.join(&self.name)
    }

    /// The name counts too, so that the code of one component is not taken for another's.
    fn checksum(&self, mut code: impl BufRead) -> io::Result<[u8; 4]> {
        let mut crc = Crc::new();
        crc.update(self.name.as_bytes());
        while let block @ [_, ..] = code.fill_buf()? {
            let length = block.len();
            crc.update(block);
            code.consume(length);
        }
        Ok(crc.sum().to_le_bytes())
    }

    /// Checks and loads one open file, so that no other can be put under its name in between.
    #[allow(unsafe_code)]
    fn load(&self, engine: &Engine) -> Option<Component> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(
            &mut options,
            libc::O_NONBLOCK | libc::O_NOFOLLOW,
        );
        // These are GENERIC_READ and FILE_WRITE_ATTRIBUTES, without which the time cannot be set.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, 0x8000_0000 | 0x100);
        let file = options.read(true).open(self.path()).ok()?;
        let metadata = file.metadata().ok().filter(|file| file.is_file() && is_private(file))?;
        let mut stored = [0; 4];
        let code = (&file).take(metadata.len().checked_sub(stored.len() as u64)?);
        let checksum = self.checksum(BufReader::with_capacity(1 << 16, code)).ok()?;
        (&file).read_exact(&mut stored).ok().filter(|()| stored == checksum)?;
        // The time of the last change stands for that of the last use, to the day.
        if idle(&metadata) > DAY && file.set_modified(SystemTime::now()).is_ok() {
            let _ = sweep(&self.folder);
        }
        // SAFETY: Only this user can have written the file, it is as `store` left it, and `store`
        // replaces a file by renaming, never in place.
        unsafe {
            Component::deserialize_file(engine, path_of(&file).unwrap_or_else(|| self.path()))
        }
        .ok()
    }

    fn store(&self, component: &Component) -> Result<()> {
        let code = component.serialize()?;
        let (temporary, mut file) = Temporary::private_file_in(&self.folder)?;
        file.write_all(&code)?;
        file.write_all(&self.checksum(&*code)?)?;
        Ok(fs::rename(temporary.path(), self.path())?)
    }
}

/// A path that leads to this very file, where the system has one. Wasmtime takes no open file.
#[cfg(unix)]
fn path_of(file: &File) -> Option<PathBuf> {
    let path = PathBuf::from(format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)));
    path.exists().then_some(path)
}

#[cfg(not(unix))]
fn path_of(_: &File) -> Option<PathBuf> {
    None
}

fn idle(metadata: &Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

/// Whether any release wrote a file of this name. `HINTS_CACHE_DIR` may also hold the user's own.
fn is_ours(name: &str) -> bool {
    let starts_with_digest = name.bytes().take_while(u8::is_ascii_hexdigit).count() == 64;
    let is_entry = name.ends_with(".cwasm") || name.ends_with(".lock");
    is_entry && (starts_with_digest || name.starts_with(BUILT_IN)) || disk::is_named_temporary(name)
}

/// Removes the files that are old or too many. A process that has one mapped keeps it.
fn sweep(folder: &Path) -> io::Result<()> {
    let entries = fs::read_dir(folder)?.flatten();
    let ours = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours));
    let mut files: Vec<_> =
        ours.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
    files.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    let mut total = 0;
    for (index, (metadata, path)) in files.iter().enumerate() {
        total += metadata.len();
        if idle(metadata) > MAX_IDLE || total > MAX_TOTAL_BYTES && index > 0 {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}
