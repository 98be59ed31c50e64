//! The cache of compiled components. `hints` loads a plugin even for a Wasm module, which needs no other
//! component, so these tests compile only a small one.

use crate::support::{Run, Scratch, hints};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

fn inspect(cache: &str) -> Command {
    let mut command =
        hints(["inspect", "testdata/wasm/demo.wasm", "--plugin=testdata/plugin/png.wasm"]);
    command.env("HINTS_CACHE_DIR", cache);
    command
}

fn compiled(cache: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_none_or(|extension| extension != "lock")).collect()
}

#[test]
fn many_processes_on_a_cold_cache_all_succeed_and_leave_one_file() {
    let scratch = Scratch::new();
    let cache = scratch.path("cache");
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| inspect(&cache).succeeds());
        }
    });
    assert_eq!(compiled(&cache).len(), 1);
}

#[test]
fn a_truncated_file_is_rebuilt() {
    let scratch = Scratch::new();
    let cache = scratch.path("cache");
    let expected = inspect(&cache).succeeds().stdout;
    let path = &compiled(&cache)[0];
    let whole = fs::read(path).unwrap();
    for length in [0, 100, whole.len() / 2, whole.len() - 1] {
        fs::write(path, &whole[..length]).unwrap();
        assert_eq!(inspect(&cache).succeeds().stdout, expected);
        assert_eq!(fs::read(path).unwrap().len(), whole.len(), "cut at {length}");
    }
}

#[test]
fn a_cache_that_cannot_be_made_only_costs_time() {
    let scratch = Scratch::new();
    inspect(&format!("{}/cache", scratch.file("a-file", ""))).succeeds();
}

#[cfg(unix)]
#[test]
fn a_folder_that_others_can_write_to_is_not_used() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    fs::set_permissions(scratch.root(), fs::Permissions::from_mode(0o777)).unwrap();
    inspect(scratch.root()).succeeds();
    assert_eq!(compiled(scratch.root()).len(), 0);
}

#[test]
fn the_hint_commands_never_start_the_sandbox() {
    let scratch = Scratch::new();
    for args in [&["read"][..], &["strip"], &["check"], &["inject", "--set=all=eager"]] {
        let mut command = hints(args);
        command
            .arg("testdata/wasm/demo.wasm")
            .env("HINTS_CACHE_DIR", scratch.path("cache"))
            .succeeds();
    }
    assert!(!fs::exists(scratch.path("cache")).unwrap());
}
