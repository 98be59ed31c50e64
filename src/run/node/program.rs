//! Runs the user's program with a script of ours loaded into every Node process and worker.

use crate::optimize::HOOKS;
use crate::run::script;
use anyhow::{Context, Result};
use serde_json::Value;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const SHARED_SCRIPTS: [&str; 3] = [HOOKS, include_str!("children.js"), include_str!("swap.js")];

/// A command line: the program, then its arguments.
#[derive(Clone, Copy)]
pub struct Program<'a>(pub &'a [OsString]);

impl Program<'_> {
    pub fn name(&self) -> String {
        self.0[0].display().to_string()
    }

    /// Whether an argument has a `{}`, which stands for the module.
    pub fn takes_module(&self) -> bool {
        self.0.iter().any(|word| before_slot(word).is_some())
    }

    /// The command that runs the program with `scripts`, which are written into `folder`.
    ///
    /// They may use that folder, and read the files that `config` names as its `modules`.
    pub(super) fn command(
        &self,
        module: &Path,
        mut config: Value,
        scripts: &[&str],
        folder: &Path,
    ) -> Result<Command> {
        let quoted =
            |path: &str| format!("\"{}\"", path.replace('\\', r"\\").replace('"', r#"\""#));
        let (file, all) = (folder.join("preload.cjs"), quoted(&folder.join("*").to_string_lossy()));
        let preload = format!("--require {}", quoted(&file.to_string_lossy()));
        let modules = config["modules"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let reads = modules.map(|path| format!(" --allow-fs-read={}", quoted(path)));
        let permits =
            format!("--allow-fs-read={all} --allow-fs-write={all}{}", String::from_iter(reads));
        config["folder"] = folder.to_string_lossy().into();
        (config["preload"], config["permits"]) = (preload.clone().into(), permits.clone().into());
        fs::write(&file, script::join(&config, &[&SHARED_SCRIPTS, scripts].concat()))
            .with_context(|| format!("cannot write {}", file.display()))?;

        // Node refuses the permits unless it runs with its permission model.
        let own = env::var_os("NODE_OPTIONS").unwrap_or_default();
        let mut options = OsString::from(format!("{preload} "));
        if self.0.iter().chain([&own]).any(|words| turns_on_permissions(words)) {
            options.push(format!("{permits} "));
        }
        options.push(own);
        // By itself, `Command` tries only `.exe` on Windows, and there npm is `npm.cmd`.
        let found = cfg!(windows).then(|| which::which(&self.0[0]).ok()).flatten();
        let mut command = Command::new(found.unwrap_or_else(|| self.0[0].clone().into()));
        command.env("NODE_OPTIONS", options);
        command.env("HINTS_PRELOAD", preload).env("HINTS_PERMITS", permits);
        #[cfg(unix)]
        stand_in_for_node(&mut command, folder)?;
        for word in &self.0[1..] {
            let filled = |start: &str| [start.as_ref(), module.as_os_str()].into_iter().collect();
            command.arg(before_slot(word).map_or_else(|| word.clone(), filled));
        }
        Ok(command)
    }
}

/// The text before a `{}` that stands for the module: a whole word, or the value of a flag.
///
/// Any other `{}` is left alone, since it may be code, as after `-e`.
fn before_slot(word: &OsStr) -> Option<&str> {
    let start = word.to_str()?.strip_suffix("{}")?;
    (start.is_empty() || start.starts_with('-') && start.ends_with('=')).then_some(start)
}

fn turns_on_permissions(words: &OsStr) -> bool {
    let words = words.to_string_lossy();
    words.split(' ').any(|word| matches!(word, "--permission" | "--experimental-permission"))
}

/// Puts `node.sh` first on the command's PATH, as `node`.
#[cfg(unix)]
fn stand_in_for_node(command: &mut Command, folder: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    // A program that looks for a Node must not find one where there is none.
    let Some(path) = env::var_os("PATH").filter(|_| which::which("node").is_ok()) else {
        return Ok(());
    };
    let bin = folder.join("bin");
    fs::create_dir(&bin)?;
    fs::write(bin.join("node"), include_str!("node.sh"))?;
    fs::set_permissions(bin.join("node"), fs::Permissions::from_mode(0o755))?;
    command.env("PATH", env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?);
    Ok(())
}
