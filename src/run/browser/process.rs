//! A headless browser with a fresh profile, which ends when it is dropped.

use super::find::{Executable, Family};
use super::stop::{POLL, Waiter};
use crate::disk::Temporary;
use crate::run::server;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const START_PATIENCE: Duration = Duration::from_secs(60);

/// The path of a socket may have 103 bytes on macOS and 107 on Linux. Chromium has one in its folder
/// for temporary files, as `/.org.chromium.Chromium.XXXXXX/SingletonSocket`, and ends if that is too long.
const MAX_TEMPORARY_PATH_BYTES: usize = 103 - 46;

const CHROMIUM_FLAGS: [&str; 19] = [
    "--headless",
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--window-size=1280,800",
    // It must do nothing of its own beside the visit.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    // It must not ask for the system's key ring.
    "--password-store=basic",
    "--use-mock-keychain",
    // WebGL is drawn in software, so that every machine has it.
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    // There is no user whose click would allow sound.
    "--autoplay-policy=no-user-gesture-required",
    "--mute-audio",
    "--disable-background-timer-throttling",
];

/// Each of these would connect to Mozilla.
const FIREFOX_SERVICES: [&str; 10] = [
    "app.normandy.enabled",
    "browser.newtabpage.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.downloads.remote.enabled",
    "datareporting.healthreport.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.getAddons.cache.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
];

pub struct Process {
    child: Child,
    /// Holds the profile and the log. It is removed after the browser has ended.
    folder: Temporary,
    /// Holds the browser's temporary files, if the path of `folder` is too long for them.
    _short_folder: Option<Temporary>,
}

impl Process {
    pub fn start(executable: &Executable, flags: &[OsString]) -> Result<Self> {
        let folder = Temporary::folder().context("cannot make a temporary folder")?;
        let profile = folder.path().join("profile");
        fs::create_dir(&profile)?;
        let mut command = Command::new(&executable.path);
        match executable.family {
            Family::Chromium => chromium(&mut command, &profile),
            Family::Firefox => firefox(&mut command, &profile)?,
        }
        let short_folder = shorter_than(folder.path());
        let temporary = short_folder.as_ref().unwrap_or(&folder).path();
        // A browser that is killed cannot remove its own temporary files.
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, temporary)));
        command.args(flags).stdin(Stdio::null()).stdout(Stdio::null());
        command.stderr(File::create(folder.path().join("log"))?);
        system::bind_to_this_process(&mut command);
        let child = command.spawn();
        let child = child.with_context(|| format!("cannot start {}", executable.path.display()))?;
        Ok(Process { child, folder, _short_folder: short_folder })
    }

    /// Waits until the browser prints the address at which it takes commands.
    pub fn address(&mut self, waiter: &Waiter) -> Result<String> {
        let deadline = Instant::now() + START_PATIENCE;
        while Instant::now() < deadline {
            let log = self.log();
            let line = log.split_once("listening on ws://").and_then(|it| it.1.split_once('\n'));
            if let Some((address, _)) = line {
                return Ok(address.trim().into());
            }
            self.check()?;
            waiter.sleep(POLL)?;
        }
        bail!("the browser did not start within {START_PATIENCE:?}{}", self.last_words())
    }

    /// Fails if the browser has ended.
    pub fn check(&mut self) -> Result<()> {
        match self.child.try_wait()? {
            Some(status) => bail!("the browser ended ({status}){}", self.last_words()),
            None => Ok(()),
        }
    }

    fn log(&self) -> String {
        let bytes = fs::read(self.folder.path().join("log")).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn last_words(&self) -> String {
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(5)..].iter().flat_map(|line| ["\n", line]).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        system::kill_group(&self.child);
        // These fail only if the browser has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        // Its other processes may take a moment to let go of the profile.
        for _ in 0..25 {
            if fs::remove_dir_all(self.folder.path()).is_ok() || !self.folder.path().exists() {
                break;
            }
            std::thread::sleep(POLL);
        }
    }
}

/// A folder with a short path, if this one is too long for a socket and the system has a place for one.
fn shorter_than(folder: &Path) -> Option<Temporary> {
    let is_too_long = cfg!(unix) && folder.as_os_str().len() > MAX_TEMPORARY_PATH_BYTES;
    let places = ["/tmp", "/var/tmp"].into_iter().filter(|_| is_too_long);
    places.map(Path::new).find_map(|place| Temporary::folder_in(place).ok())
}

fn chromium(command: &mut Command, profile: &Path) {
    let flag = OsString::from_iter(["--user-data-dir=".as_ref(), profile.as_os_str()]);
    command.args(CHROMIUM_FLAGS).arg(flag);
    // Unlike a flag that ignores all errors, this lets it cache the server's replies.
    command.arg(format!("--ignore-certificate-errors-spki-list={}", server::key_digest()));
    if system::is_root() {
        // Chromium refuses to start its sandbox for root.
        command.arg("--no-sandbox");
    }
    if cfg!(windows) {
        // Without these, the process that was started may hand over to another and end.
        command.args(["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"]);
    }
}

fn firefox(command: &mut Command, profile: &Path) -> Result<()> {
    let off = FIREFOX_SERVICES.map(|name| format!("user_pref(\"{name}\", false);\n")).concat();
    let settings =
        "user_pref(\"services.settings.server\", \"data:,#remote-settings-dummy/v1\");\n";
    fs::write(profile.join("user.js"), off + settings)?;
    command.args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]);
    // Without this variable, a release build ignores the server that is set above.
    command.arg(profile).env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
    if cfg!(windows) {
        // There the program is only a launcher, which would end at once.
        command.arg("--wait-for-browser");
    }
    Ok(())
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    pub fn is_root() -> bool {
        // SAFETY: It takes nothing and cannot fail.
        unsafe { libc::geteuid() == 0 }
    }

    /// Gives the browser a process group of its own. On Linux it also dies if `hints` is killed.
    pub fn bind_to_this_process(command: &mut Command) {
        command.process_group(0);
        // SAFETY: The closure makes one system call, which is allowed between `fork` and `exec`.
        #[cfg(target_os = "linux")]
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            })
        };
    }

    pub fn kill_group(leader: &Child) {
        // SAFETY: It takes only numbers. No other group can get this id while ours has a member.
        unsafe { libc::killpg(leader.id().cast_signed(), libc::SIGKILL) };
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};

    pub fn is_root() -> bool {
        false
    }

    /// Keeps Ctrl-C from the browser, which must outlive the end of a manual recording.
    pub fn bind_to_this_process(command: &mut Command) {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    /// No other process can get the id while `leader` is open.
    pub fn kill_group(leader: &Child) {
        let _ =
            Command::new("taskkill").args(["/T", "/F", "/PID", &leader.id().to_string()]).output();
    }
}
