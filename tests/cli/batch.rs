//! `hints batch`, as people run it.

use crate::pack::zip;
use crate::support::{Ran, Run, Scratch, hints, testdata};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

fn folder() -> Scratch {
    let scratch = Scratch::new();
    let class = testdata("jvm/Cart.class");
    scratch.file("in/a/Cart.class", &class);
    scratch.file("in/a/Cut.class", &class[..100]);
    scratch.file(
        "in/b/=odd, \"name\".jar",
        zip(&[("A.class", &class), ("lib/shop.jar", &testdata("jvm/shop.jar"))]),
    );
    scratch.file("in/b/empty", "");
    scratch.file("in/demo.wasm", testdata("wasm/demo.wasm"));
    scratch
}

fn batch(scratch: &Scratch, args: &[&str]) -> std::process::Command {
    let mut command = hints(["batch"]);
    command.args(args).current_dir(scratch.root());
    command
}

/// `path status` of each line.
fn outline(ran: &Ran) -> Vec<String> {
    let line = |line: &serde_json::Value| {
        format!("{} {}", line["path"].as_str().unwrap(), line["status"].as_str().unwrap())
    };
    ran.json_lines().iter().map(line).collect()
}

#[test]
fn each_file_has_a_line_and_a_bad_one_costs_only_its_own() {
    let scratch = folder();
    let ran = batch(&scratch, &["in", "gone.jar"]).exits(1);
    let expected = [
        "in/a/Cart.class ok",
        "in/a/Cut.class invalid",
        "in/b/=odd, \"name\".jar ok",
        "in/b/empty unknown",
        "in/demo.wasm ok",
        "gone.jar invalid",
    ];
    assert_eq!(outline(&ran), expected);
    assert_eq!(ran.json_lines()[4]["facts"]["wasm"]["functions"], 6);
    assert!(
        ran.stderr.contains("6 files") && ran.stderr.contains("class    invalid      1"),
        "{}",
        ran.stderr
    );
    assert_eq!(ran.stdout, batch(&scratch, &["in", "gone.jar", "--jobs=1"]).exits(1).stdout);
    batch(&scratch, &["in/b"]).succeeds();
}

#[test]
fn globs_pick_files_and_leave_out_folders() {
    let scratch = folder();
    let picked =
        batch(&scratch, &["in", "--include=*.CLASS", "--include=demo.*", "--exclude=Cut*"])
            .succeeds();
    assert_eq!(outline(&picked), ["in/a/Cart.class ok", "in/demo.wasm ok"]);
    assert_eq!(
        outline(&batch(&scratch, &["in", "--exclude=a", "--exclude=in/b/"]).succeeds()),
        ["in/demo.wasm ok"]
    );
}

#[test]
fn resume_refuses_other_flags_and_the_json_of_others() {
    let scratch = folder();
    let lines = batch(&scratch, &["in/demo.wasm"]).succeeds().text();
    scratch.file("a.zip", zip(&[("b.txt", b"")]));
    let written = |words: &[&str]| batch(&scratch, words).succeeds().text();
    let sizes = hints(["size", &scratch.path("in/demo.wasm"), "--format=json"]).succeeds().text();
    for (old, flag, cause) in [
        (&*lines, "--sha256", "another --uses"),
        (&lines, "--uses=a", "another --uses"),
        (&written(&["a.zip", "--uses=b"]), "--uses=a", "another --uses"),
        (
            &written(&["a.zip", "--uses=b", "--format=csv"]),
            "--uses=a --format=csv",
            "another --uses",
        ),
        (&written(&["a.zip"]), "--entries", "another --uses"),
        (&written(&["a.zip", "--entries"]), "--deep", "another --uses"),
        (&format!("{lines}a note"), "--deep", "no line of a batch"),
        (sizes.trim_end(), "--deep", "no line of a batch"),
        (r#"{"schema":1,"path":"dist","owner":"me"}"#, "--deep", "no line of a batch"),
    ] {
        let path = scratch.file("out", old);
        let words =
            Vec::from_iter(["in", "--resume", "-o", "out"].into_iter().chain(flag.split(' ')));
        let ran = batch(&scratch, &words).exits(1);
        assert!(ran.stderr.contains(cause), "{old}: {}", ran.stderr);
        assert_eq!(std::fs::read_to_string(path).unwrap(), old);
    }
}

#[test]
fn a_whole_report_is_resumed_as_it_is() {
    let scratch = Scratch::new();
    for format in ["json", "csv"] {
        let path = scratch.path(format);
        let words = ["batch", "testdata", "--entries", "--sha256", "--uses=java.*", "--uses=\"a,b"];
        let run =
            || hints(words).args(["--format", format, "--resume", "-o", &path]).exits(1).stderr;
        run();
        let whole = std::fs::read(&path).unwrap();
        assert!(!run().contains("error") && std::fs::read(&path).unwrap() == whole, "{format}");
    }
}

#[test]
fn exclude_leaves_out_the_same_files_as_in_size() {
    let scratch = Scratch::new();
    let names = ["a.txt", "B.TXT", "[c].map", "old/d.js", "lib/old/e.js", "lib/in/f.js"];
    for (index, name) in names.iter().enumerate() {
        scratch.file(&format!("in/{name}"), vec![b'x'; 1 << index]);
    }
    for (glob, left_out) in [
        ("*.txt", 0b11),
        ("b.*", 0),
        ("[c].map", 0b100),
        ("old", 0b11000),
        ("./old", 0b1000),
        ("in", 0b100000),
        ("in/old", 0b1000),
        (&scratch.path("in/old"), 0b1000),
        ("./in/lib/", 0b110000),
        ("lib/**/*.{js,map}", 0b110000),
    ] {
        let flag = format!("--exclude={glob}");
        let lines = batch(&scratch, &["in", &flag]).succeeds().text();
        let size = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["size"].as_u64();
        assert_eq!(lines.lines().map(size).sum::<Option<u64>>(), Some(63 - left_out), "{glob}");
        let sized = hints(["size", &scratch.path("in"), &flag, "--format=json"]).succeeds().json();
        assert_eq!(sized["tree"]["bytes"], 63 - left_out, "{glob}");
    }
}

#[test]
fn entries_come_before_their_archive() {
    let scratch = Scratch::new();
    scratch.file("a.war", zip(&[("b.jar", &zip(&[("A.class", b"no")])), ("c.txt", b"")]));
    let ran = batch(&scratch, &["a.war", "--entries"]).exits(1);
    assert_eq!(
        outline(&ran),
        [
            "a.war!/b.jar!/A.class invalid",
            "a.war!/b.jar partial",
            "a.war!/c.txt unknown",
            "a.war partial"
        ]
    );
    assert_eq!(ran.json_lines()[1]["problems"][0]["entry"], "A.class");
}

#[test]
fn a_glob_may_start_with_the_current_folder() {
    let ran = batch(&folder(), &["in", "--include=./in/demo.wasm"]).succeeds();
    assert_eq!(outline(&ran), ["in/demo.wasm ok"]);
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let scratch = folder();
    let plain = "in/demo.wasm\nin/b/empty\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let lists =
        [plain, "\u{feff}in/demo.wasm\r\n\r\n  \r\nin/b/empty", "in/demo.wasm\0in/b/empty\0"];
    for list in lists.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let ran = batch(&scratch, &["--files-from=-"]).feed(list);
        assert_eq!(outline(&ran), ["in/demo.wasm ok", "in/b/empty unknown"], "{list:?}");
    }
}

#[test]
fn a_line_comes_out_before_the_next_path_goes_in() {
    let scratch = folder();
    let mut child = batch(&scratch, &["--files-from=-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for path in ["in/demo.wasm", "in/a/Cart.class"] {
        writeln!(child.stdin.as_mut().unwrap(), "{path}").unwrap();
        assert!(lines.next().unwrap().unwrap().contains(path));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn resuming_from_any_cut_loses_and_doubles_nothing() {
    let scratch = folder();
    let mut rng = fastrand::Rng::with_seed(7);
    for format in ["--format=json", "--format=csv"] {
        let args = ["in", "in/demo.wasm", "--entries", format, "-o", "in/out", "--resume"];
        let whole = batch(&scratch, &args[..4]).exits(1).stdout;
        let cuts = [0, 5, whole.len() - 1, whole.len()]
            .into_iter()
            .chain((0..8).map(|_| rng.usize(..whole.len())));
        for cut in cuts {
            let out = scratch.file("in/out", &whole[..cut]);
            assert!(batch(&scratch, &args).exits(1).stderr.contains("6 files"));
            assert_eq!(
                fs::read_to_string(&out).unwrap(),
                String::from_utf8_lossy(&whole),
                "{format} cut at {cut}"
            );
            fs::remove_file(out).unwrap();
        }
    }
}

#[test]
fn resuming_leaves_another_kind_of_file_alone() {
    let scratch = folder();
    let notes = scratch.file("notes.txt", "my notes");
    assert!(
        batch(&scratch, &["in", "-o", "notes.txt", "--resume"])
            .exits(1)
            .stderr
            .contains("not the output of a batch")
    );
    batch(&scratch, &["notes.txt", "-o", "notes.txt"]).exits(2);
    assert_eq!(fs::read_to_string(notes).unwrap(), "my notes");
}

#[cfg(target_os = "linux")]
#[test]
fn links_pipes_and_odd_names_neither_hang_nor_stop_it() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let scratch = Scratch::new();
    let class = scratch.file("in/z.class", testdata("jvm/Cart.class"));
    for (target, name) in [(".", "in/folder-link"), ("loop", "in/loop"), ("z.class", "in/link")] {
        symlink(target, scratch.path(name)).unwrap();
    }
    std::process::Command::new("mkfifo").arg(scratch.path("in/fifo.jar")).succeeds();
    fs::copy(
        &class,
        std::path::Path::new(&scratch.path("in")).join(std::ffi::OsStr::from_bytes(b"n\xff\n")),
    )
    .unwrap();
    let expected = [
        "in/fifo.jar unknown",
        "in/folder-link unknown",
        "in/link ok",
        "in/loop invalid",
        "in/n\\xff\n ok",
        "in/z.class ok",
    ];
    assert_eq!(outline(&batch(&scratch, &["in"]).exits(1)), expected);
    let as_container = hints(["inspect", &scratch.path("in"), "--format=json"]).succeeds().json();
    assert_eq!(as_container["problems"].as_array().unwrap().len(), 2);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_whole_lines() {
    let scratch = folder();
    scratch.file("list", "in/demo.wasm\n".repeat(200_000));
    let mut child = batch(&scratch, &["--files-from=list"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut out = BufReader::new(child.stdout.take().unwrap());
    let mut first = String::new();
    out.read_line(&mut first).unwrap();
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).succeeds();
    let rest = std::io::read_to_string(out).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(rest, first.repeat(rest.len() / first.len()));
}

#[test]
fn slips_that_spoil_a_report_get_a_warning() {
    let scratch = folder();
    for (words, warning) in [
        (&["in", "--include=.jar"][..], "--include matches no file"),
        (&["in", "--include=*.wasm", "-o", "out.csv"], "out.csv gets JSON Lines"),
        (&["./in", "--include=*.wasm", "-o", "out.csv", "--resume"], "spelled as before"),
    ] {
        let ran = batch(&scratch, words).succeeds();
        assert!(ran.stderr.contains(warning), "{}", ran.stderr);
    }
}

#[test]
fn a_line_can_have_a_digest_and_has_the_highest_class_version() {
    use crate::support::testdata;
    use sha2::{Digest, Sha256};
    let class = |major| {
        let mut class = testdata("jvm/Cart.class");
        class[7] = major;
        class
    };
    let (scratch, classes) = (Scratch::new(), [52, 61, 53].map(class));
    let jar = crate::pack::zip(&[
        ("A.class", &classes[0]),
        ("B.class", &classes[1]),
        ("C.class", &classes[2]),
    ]);
    let path = scratch.file("a.jar", &jar);
    let sha256 = |bytes: &[u8]| format!("{:x}", Sha256::digest(bytes));
    let lines = hints(["batch", &path, "--sha256", "--entries"]).succeeds().json_lines();
    assert_eq!([&lines[0]["sha256"], &lines[3]["sha256"]], [&sha256(&classes[0]), &sha256(&jar)]);
    assert_eq!(lines[3]["facts"]["jvm"]["highest_java"], "17");
    assert!(lines[0]["facts"]["jvm"].get("highest_java").is_none());
    let csv = hints(["batch", &path, "--sha256", "--format=csv"]).succeeds().text();
    assert!(csv.contains(",sha256\n") && csv.ends_with(&format!(",{}\n", sha256(&jar))), "{csv}");
}
