//! Wasm modules are read on the host, and the limits hold for them too.

use crate::hints_fixtures::{DEMO, TARGETS};
use crate::pack::{gzip, zip};
use crate::support::{Run, Scratch, hints, testdata};
use std::io::Read;
use std::process::Stdio;

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&number(bytes.len()), bytes].concat()
}

fn number(value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    leb128::write::unsigned(&mut bytes, value as u64).unwrap();
    bytes
}

fn vector(count: usize, element: impl Fn(usize) -> Vec<u8>) -> Vec<u8> {
    number(count).into_iter().chain((0..count).flat_map(element)).collect()
}

fn module(sections: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let sections = sections.iter().flat_map(|(id, payload)| [vec![*id], sized(payload)].concat());
    b"\0asm\x01\0\0\0".iter().copied().chain(sections).collect()
}

/// A function that repeats `code`, beside one that takes `parameters` and gives 1,000 results.
fn with_wide_callee(parameters: usize, code: &[u8], times: usize) -> Vec<u8> {
    let wide =
        [vec![0x60], vector(parameters, |_| vec![0x7f]), vector(1000, |_| vec![0x7f])].concat();
    let body = [b"\0\0", &*code.repeat(times), b"\0\x0b"].concat();
    module(&[
        (1, [b"\x02\x60\0\0", &*wide].concat()),
        (3, vec![2, 0, 1]),
        (10, [vec![2], sized(&body), sized(b"\0\0\x0b")].concat()),
    ])
}

/// 200 kB, which put a hundred million operands on the validator's stack.
pub fn deep_stack() -> Vec<u8> {
    with_wide_callee(0, b"\x10\x01", 100_000)
}

/// 6 MB, in which the validator looks at six billion operands, and holds few.
fn slow_code() -> Vec<u8> {
    with_wide_callee(1000, b"\x10\x01", 3_000_000)
}

/// 4 MB of call targets, which take some 40 times that when decoded.
fn many_hints() -> Vec<u8> {
    const FUNCTIONS: usize = 8000;
    let targets = vector(127, |offset| vec![offset as u8, 2, 0, 1]);
    let hints = vector(FUNCTIONS, |function| [number(function), targets.clone()].concat());
    module(&[
        (1, b"\x01\x60\0\0".into()),
        (3, vector(FUNCTIONS, |_| vec![0])),
        (0, [sized(TARGETS.as_bytes()), hints].concat()),
        (10, vector(FUNCTIONS, |_| sized(b"\0\x0b"))),
    ])
}

/// Functions of one instruction each, whose records outweigh them many times.
fn many_functions() -> Vec<u8> {
    const FUNCTIONS: usize = 900_000;
    let code = [number(FUNCTIONS), b"\x02\0\x0b".repeat(FUNCTIONS)].concat();
    module(&[(1, b"\x01\x60\0\0".into()), (3, sized(&vec![0; FUNCTIONS])), (10, code)])
}

/// The exit status, all that was printed, and the most memory that the process or a child of it had.
#[allow(unsafe_code, clippy::zombie_processes)]
fn measure(words: &[&str]) -> (i32, String, i64) {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let child = hints(words)
        .stdin(Stdio::null())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let (mut said, mut status) = (String::new(), 0);
    reader.read_to_string(&mut said).unwrap();
    // SAFETY: The call only fills in the status and the usage, which are plain data.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage);
        usage
    };
    assert!(libc::WIFEXITED(status), "{words:?} was killed: {said}");
    (libc::WEXITSTATUS(status), said, usage.ru_maxrss << 10)
}

#[test]
fn a_module_meets_the_memory_limit_in_each_command() {
    let scratch = Scratch::new();
    let stack = scratch.file("stack.wasm", deep_stack());
    let (targets, functions) =
        (scratch.file("a.wasm", many_hints()), scratch.file("b.wasm", many_functions()));
    let out = scratch.path("out");
    // A child's figure starts at the size of the process that started it, so that is measured too.
    let floor = || measure(&["--version"]).2;
    for words in [
        &["check", &stack][..],
        &["inspect", &targets],
        &["batch", &targets],
        &["read", &targets],
        &["size", &functions],
        &["list", &functions],
        &["inject", &functions, "--set=all=eager", "-o", &out],
        &["record", &functions, "-o", &out, "--", "node"],
    ] {
        let (code, said, peak) =
            measure(&[&words[..1], &["--max-memory=16MiB"], &words[1..]].concat());
        assert!(code == 1 && said.contains("raise it with --max-memory"), "{words:?}: {said}");
        assert!(peak < floor() + (48 << 20), "{words:?} took {peak} bytes");
    }
    assert_eq!(std::fs::read_dir(scratch.root()).unwrap().count(), 3);
}

#[test]
fn a_module_meets_the_time_limit_in_each_command() {
    let scratch = Scratch::new();
    let (slow, functions) =
        (scratch.file("a.wasm", slow_code()), scratch.file("b.wasm", many_functions()));
    let out = scratch.path("out");
    let lines =
        hints(["check", &slow, DEMO, "--max-time=1s", "--format=json"]).exits(1).json_lines();
    assert_eq!([&lines[0]["status"], &lines[1]["status"]], ["limit", "ok"]);
    assert!(lines[0].to_string().contains("--max-time"), "{}", lines[0]);
    for words in [
        &["read", &functions][..],
        &["inject", &functions, "--set=all=eager", "-o", &out],
        &["record", &functions, "-o", &out, "--", "node"],
    ] {
        let ran = hints([words[0], "--max-time=1ms"]).args(&words[1..]).exits(1);
        assert!(ran.stderr.contains("b.wasm: the limit on time"), "{words:?}: {}", ran.stderr);
    }
    assert_eq!(std::fs::read_dir(scratch.root()).unwrap().count(), 2);
}

#[test]
fn one_module_costs_only_its_own_line() {
    let scratch = Scratch::new();
    let files = [
        scratch.file("a.wasm.gz", gzip(&many_hints())),
        scratch.file("a.zip", zip(&[("a.wasm", &many_hints())])),
    ];
    let mut batch = hints(["batch", "--max-memory=32MiB", DEMO]);
    let lines = batch.args(files).args([DEMO, "testdata/jvm/shop.jar"]).exits(1).json_lines();
    let statuses: Vec<_> = lines.iter().map(|line| &line["status"]).collect();
    assert_eq!(statuses, ["ok", "limit", "limit", "ok", "ok"]);
}

#[test]
fn entries_that_fit_only_one_at_a_time_are_read_on_any_number_of_threads() {
    let scratch = Scratch::new();
    // Validating it takes 16 to 32 MB.
    let module = with_wide_callee(0, b"\x10\x01", 2000);
    let archive = scratch.file("a.zip", zip(&[("a.wasm", &module), ("b.wasm", &module)]));
    for jobs in ["--jobs=1", "--jobs=8"] {
        hints(["check", &archive, "--max-memory=60MiB", jobs]).succeeds();
        hints(["check", &archive, "--max-memory=10MiB", jobs]).exits(1);
    }
}

#[test]
fn a_child_process_gives_the_same_results() {
    // A module this small is read in the process itself, unless memory is short.
    assert!(testdata("wasm/demo.wasm").len() <= 1024);
    for words in [
        "check",
        "list",
        "size",
        "size --by=owner",
        "size --by=retained",
        "size --why=*",
        "size --format=html",
    ] {
        let run = |memory| hints(words.split(' ')).args([DEMO, memory]).succeeds().text();
        assert_eq!(run("--max-memory=1GiB"), run("--max-memory=10MiB"), "{words}");
    }
}
