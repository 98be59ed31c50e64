//! The listing of many files, which is written while they are read.

use crate::support::{Run, Scratch, hints, testdata};
use std::io::Read;
use std::process::Stdio;

/// A folder of 300 files, whose listing is far more than a pipe holds, and that listing.
fn many(scratch: &Scratch) -> (String, String) {
    let files = ["jvm/shop.jar", "disasm/Rare.class", "size/new.jar"];
    let texts = files.map(|it| hints(["disasm", &format!("testdata/{it}")]).succeeds().text());
    for (index, file) in (0..300).zip(files.iter().cycle()) {
        scratch.file(&format!("many/{index:03}-{file}"), testdata(file));
    }
    (scratch.path("many"), texts.concat().repeat(100))
}

#[test]
fn the_files_keep_their_order_on_any_number_of_threads() {
    let scratch = Scratch::new();
    let (folder, expected) = many(&scratch);
    for jobs in ["1", "5"] {
        assert!(hints(["disasm", &folder, "-j", jobs]).succeeds().text() == expected, "{jobs}");
    }
}

#[test]
fn a_reader_that_leaves_ends_the_work() {
    let scratch = Scratch::new();
    let (folder, _) = many(&scratch);
    scratch.file("many/last.class", "no class");
    let mut command = hints(["disasm", &folder]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
    assert!(hints(["disasm", &folder]).exits(1).stderr.contains("last.class"));
}

#[test]
fn a_limit_on_the_way_leaves_the_old_file() {
    let scratch = Scratch::new();
    let ((folder, _), out) = (many(&scratch), scratch.file("out.txt", "old"));
    let ran = hints(["disasm", &folder, "--max-output=300kB", "-o", &out]).exits(1);
    assert!(
        ran.stderr.contains("--max-output") && ran.stderr.lines().count() == 1,
        "{}",
        ran.stderr
    );
    assert_eq!(std::fs::read(out).unwrap(), b"old");
}
