//! Outputs under links, pipes, signals and other processes.

use crate::hints_fixtures::{plain, plain_with};
use crate::support::{ROOT, Run, Scratch, hints, shell, testdata, tool};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

fn files() -> Scratch {
    let scratch = Scratch::new();
    scratch.file("in/a.jar", testdata("jvm/shop.jar"));
    scratch.file("in/app.wasm", testdata("pgo/filter.wasm"));
    scratch.file("in/app.profile", testdata("pgo/filter.profile"));
    scratch.file("in/app.map", r#"{"version":3,"mappings":"wHAAA"}"#);
    scratch.file("in/index.html", "<!doctype html><title>shop</title>");
    scratch.file("in/app.js", "start();");
    scratch.file("list", "in/app.wasm\nin/a.jar\n");
    shell(scratch.root(), "ln in/a.jar hard; ln -s in/a.jar soft; mkfifo fifo").succeeds();
    scratch
}

/// The content of each regular file under the folder.
fn contents(scratch: &Scratch) -> BTreeMap<String, Vec<u8>> {
    let paths = shell(scratch.root(), "find . -type f").succeeds().text();
    paths.lines().map(|path| (path.into(), fs::read(scratch.path(path)).unwrap())).collect()
}

#[test]
fn no_output_destroys_an_input_however_either_is_named() {
    let scratch = files();
    let before = contents(&scratch);
    for script in [
        "hints batch --files-from list -o in/a.jar",
        "hints batch --files-from list -o hard --format csv",
        "hints batch --files-from list -o soft --format html",
        "cat list | hints batch --files-from - -o in/../in/a.jar",
        "echo 'hard!/shop/Cart.class' | hints batch --files-from - -o in/a.jar",
        "echo in | hints batch --files-from - -o hard",
        "hints batch --files-from - -o list < list",
        "hints batch in/a.jar -o hard",
        "hints batch in -o hard",
        "hints batch in -o in/app.profile",
        "hints size in -o in/index.html --format html",
        "hints size in -o in/app.js",
        "hints size - -o hard < in/a.jar",
        "hints size in/a.jar -o /dev/stdout >> hard",
        "hints inject in/app.wasm --from in/app.profile -o out --source-map in/app.map --source-map-output in/app.profile",
        "hints strip in/app.wasm -o out --source-map in/app.map --source-map-output in/app.wasm",
        "hints record in/app.wasm -o in/app.wasm -- node",
    ] {
        let ran = shell(scratch.root(), script).run();
        assert!(ran.code == 2 && ran.stderr.contains("both an input"), "{script}: {ran:?}");
        assert!(contents(&scratch) == before, "{script}");
    }
    let profile = format!("{ROOT}/testdata/jit-profile/net10.profile");
    shell(scratch.root(), &format!("hints profile repair '{profile}' --with in -o hard")).exits(2);
    assert!(contents(&scratch) == before);
}

#[test]
fn a_list_may_name_the_last_report_and_an_unlisted_file_is_replaced() {
    let scratch = files();
    scratch.file("report", "notes");
    for list in ["cat list", "cat list; echo report"] {
        shell(scratch.root(), &format!("({list}) | hints batch --files-from - -o report"))
            .succeeds();
        assert_eq!(fs::read_to_string(scratch.path("report")).unwrap().lines().count(), 2);
    }
}

#[test]
fn descriptors_and_fifos_are_added_to_and_links_stay_links() {
    let scratch = files();
    let script = "set -e; echo old > log
        for command in inspect batch; do
            hints $command in/app.wasm --format json -o /dev/stdout >> log
            hints $command in/app.wasm --format json -o /dev/fd/3 3>> log
            hints $command in/app.wasm --format json -o fifo & cat fifo >> log; wait $!
        done
        ln -s later link; hints strip in/app.wasm -o link; test -L link; cmp later in/app.wasm
        cat log";
    let lines = ["inspect", "batch"].map(|command| {
        let script = format!("hints {command} in/app.wasm --format json");
        shell(scratch.root(), &script).succeeds().text().repeat(3)
    });
    assert_eq!(shell(scratch.root(), script).succeeds().text(), format!("old\n{}", lines.concat()));
    let ran = shell(scratch.root(), "hints batch in --resume -o fifo").exits(2);
    assert!(ran.stderr.contains("needs a regular file"), "{}", ran.stderr);
}

#[test]
fn if_one_output_fails_none_appears() {
    let scratch = files();
    let before = contents(&scratch);
    let inject =
        "hints inject in/app.wasm --set all=eager --warmup warm.mjs --source-map in/app.map";
    let mut scripts = vec![
        format!("{inject} -o in/app.wasm --source-map-output list/map"),
        format!("{inject} -o in/app.wasm --source-map-output in"),
        format!("{inject} -o list/app.wasm --source-map-output in/app.map"),
        format!("ulimit -f 1; {inject} -o in/app.wasm --source-map-output in/app.map"),
    ];
    if cfg!(target_os = "linux") {
        scripts.push(format!("{inject} -o in/app.wasm --source-map-output /dev/full"));
    }
    for script in scripts {
        let ran = shell(scratch.root(), &script).run();
        assert!(ran.code == 1 && ran.stderr.contains("cannot write"), "{script}: {ran:?}");
        assert!(contents(&scratch) == before, "{script}");
    }
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_as_it_is() {
    let scratch = files();
    let bad = scratch.file("bad.wasm", wat::parse_str("(module (func (result i32)))").unwrap());
    let (cut, good) = (scratch.file("cut.wasm", &plain()[..30]), scratch.path("in/app.wasm"));
    for (words, code) in [
        (["check", &good, &bad], 1),
        (["inspect", &good, &cut], 1),
        (["batch", &good, &cut], 1),
        (["size", &good, &cut], 1),
        (["check", &good, &good], 0),
        (["batch", &good, &good], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = hints(words);
        let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code), "{words:?}");
    }
    let endless =
        "(yes in/app.wasm | hints batch --files-from -; echo $? > status) | head -1; cat status";
    assert!(shell(scratch.root(), endless).succeeds().text().ends_with("}\n141\n"));
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never came about");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn kill(child: &Child, signal: i32) {
    Command::new("kill").args([format!("-{signal}"), child.id().to_string()]).succeeds();
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    let scratch = files();
    let before = contents(&scratch);
    // The first waits for a reader of the FIFO, and the second for its list.
    let strip = "strip in/app.wasm -o in/app.wasm --source-map in/app.map --source-map-output fifo";
    for words in [strip, "batch --files-from - -o in/app.js"] {
        for signal in [2, 15] {
            let mut command = hints(words.split(' '));
            let mut child =
                command.current_dir(scratch.root()).stdin(Stdio::piped()).spawn().unwrap();
            let _open = child.stdin.take();
            wait_until(|| contents(&scratch).len() > before.len());
            kill(&child, signal);
            let status = child.wait().unwrap();
            assert_eq!(status.signal().or(status.code().map(|code| code - 128)), Some(signal));
            assert!(contents(&scratch) == before, "{words}");
        }
    }
}

#[test]
fn a_module_that_is_cut_short_meanwhile_gives_an_error() {
    let scratch = files();
    let filler = vec![0; 1 << 20];
    let module = plain_with(&[("filler", "before first", &filler)]);
    let cut =
        |length| File::options().write(true).open(scratch.path("m.wasm")).unwrap().set_len(length);
    let start = |words: &str| {
        scratch.file("m.wasm", &module);
        let mut command = hints(words.split(' '));
        command
            .current_dir(scratch.root())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let fails = |child: Child, cause: &str| {
        let output = child.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.contains(cause),
            "{}: {said}",
            output.status
        );
    };
    // The rules are opened after the module is mapped, and before its code is looked at.
    // The rest of a page reads as zeros, and a page that is lost raises SIGBUS.
    for length in [8, 8192] {
        let child = start("inject m.wasm --from fifo -o out.wasm");
        let mut rules = File::create(scratch.path("fifo")).unwrap();
        cut(length).unwrap();
        rules.write_all(b"[[rule]]\nselect = 'all'\nhint = 'eager'\n").unwrap();
        drop(rules);
        fails(child, "m.wasm was cut short");
        assert!(!fs::exists(scratch.path("out.wasm")).unwrap());
    }
    let mut child = start("strip m.wasm");
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    cut(2 << 20).unwrap();
    fails(child, "m.wasm was changed");
}

#[test]
fn merges_into_one_file_at_once_keep_all_their_inputs() {
    let scratch = Scratch::new();
    let methods = |path: &str| {
        let report = hints(["inspect", path, "--format=json"]).succeeds().json();
        report["facts"]["jit-profile"]["methods"].as_u64().unwrap()
    };
    let [pack, weigh] =
        ["pack", "weigh"].map(|name| format!("testdata/jit-profile/{name}.profile"));
    let (expected, all) =
        (scratch.path("expected"), scratch.file("all", testdata("jit-profile/pack.profile")));
    hints(["profile", "merge", &pack, &weigh, "-o", &expected]).succeeds();
    assert!(methods(&expected) > methods(&pack));
    std::thread::scope(|scope| {
        for other in [&pack, &pack, &weigh, &pack, &pack, &pack] {
            scope.spawn(|| hints(["profile", "merge", &all, other, "-o", &all]).succeeds());
        }
    });
    assert_eq!((methods(&all), contents(&scratch).len()), (methods(&expected), 2));
}

#[test]
#[ignore = "needs Node 24"]
fn recordings_that_append_at_once_all_count() {
    let (scratch, node) = (files(), tool("node24/bin/node"));
    scratch.file("m.wasm", wat::parse_str("(module (func) (start 0))").unwrap());
    let program = "new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync('m.wasm')))";
    let script = format!(
        "for n in 1 2 3 4; do hints record m.wasm --append -- '{node}' -e \"{program}\" & done; wait
        hints inspect m.profile --format json"
    );
    let report = shell(scratch.root(), &script).succeeds().json();
    assert_eq!(report["facts"]["wasm-profile"]["instances"], 4);
}
