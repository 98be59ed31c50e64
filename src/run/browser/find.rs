//! Finds an installed browser.

use anyhow::{Context, Result};
use std::env;
use std::path::{Path, PathBuf};

const ON_PATH: [&str; 7] = [
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "msedge",
];

/// The name that a user may call a browser by, and where its installer puts it, off the PATH.
#[cfg(windows)]
const INSTALLED: [(&str, &str); 4] = [
    ("chrome", r"Google\Chrome\Application\chrome.exe"),
    ("chromium", r"Chromium\Application\chrome.exe"),
    ("msedge", r"Microsoft\Edge\Application\msedge.exe"),
    ("firefox", r"Mozilla Firefox\firefox.exe"),
];
#[cfg(target_os = "macos")]
const INSTALLED: [(&str, &str); 4] = [
    ("chrome", "Google Chrome.app/Contents/MacOS/Google Chrome"),
    ("chromium", "Chromium.app/Contents/MacOS/Chromium"),
    ("msedge", "Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
    ("firefox", "Firefox.app/Contents/MacOS/firefox"),
];
#[cfg(not(any(windows, target_os = "macos")))]
const INSTALLED: [(&str, &str); 3] = [
    ("chrome", "opt/google/chrome/chrome"),
    ("msedge", "opt/microsoft/msedge/msedge"),
    ("chromium", "snap/bin/chromium"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Chromium,
    Firefox,
}

#[derive(Clone)]
pub struct Executable {
    pub path: PathBuf,
    pub family: Family,
}

/// The browser with this name or path, or else the first Chrome, Chromium or Edge that there is.
pub fn find(named: Option<&Path>) -> Result<Executable> {
    let path = match named {
        Some(name) => which::which(name)
            .ok()
            .or_else(|| installed(|known| name == Path::new(known)))
            .with_context(|| format!("there is no browser {}", name.display()))?,
        None => (ON_PATH.iter().find_map(|name| which::which(name).ok()))
            .or_else(|| installed(|known| known != "firefox"))
            .context(
                "found no Chrome, Chromium or Edge; install one, or give its path with --browser",
            )?,
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let family = if name.contains("firefox") { Family::Firefox } else { Family::Chromium };
    Ok(Executable { path, family })
}

fn installed(is_wanted: impl Fn(&str) -> bool) -> Option<PathBuf> {
    let folders: Vec<PathBuf> = if cfg!(windows) {
        let variables = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"];
        variables.into_iter().filter_map(env::var_os).map(Into::into).collect()
    } else if cfg!(target_os = "macos") {
        let homes = [Some("/".into()), env::home_dir()].into_iter().flatten();
        homes.map(|home| home.join("Applications")).collect()
    } else {
        vec!["/".into()]
    };
    let wanted = INSTALLED.into_iter().filter(|(name, _)| is_wanted(name));
    let mut paths = wanted.flat_map(|(_, place)| folders.iter().map(move |it| it.join(place)));
    paths.find_map(|path| which::which(path).ok())
}
