//! The whole code takes over from the parts in a busy instance, and no program can tell.

use super::browser::visit;
use super::*;
use crate::support::{own, tool};
use std::process::Command;

fn source() -> String {
    fs::read_to_string(own("tests/cli/optimize/handover.wat")).unwrap()
}

fn site(source: &str) -> Scratch {
    let (scratch, modules) =
        (app_site("<script></script>"), [("app.wasm".into(), wat::parse_str(source).unwrap())]);
    scratch.file("dist/app.wasm", &modules[0].1);
    scratch.file("app.profile", profile(&modules, &mut |function| function < 3));
    scratch
}

fn has_whole(scratch: &Scratch) -> bool {
    tree(&scratch.path("fast")).keys().any(|name| name.contains(".whole-"))
}

#[test]
fn the_whole_code_is_written_only_where_it_can_take_over_unseen() {
    let scratch = site(&source());
    let summary = optimized(&scratch, &[]).text();
    let whole = scratch.path(&format!("fast/{}", named(&scratch, "app.whole-", ".wasm")));
    let bytes = fs::metadata(&whole).unwrap().len();
    assert!(summary.contains(&format!("the whole code again: {bytes} B")), "{summary}");
    hints(["check", &whole]).succeeds();
    assert!(hints(["read", &whole]).succeeds().text().contains("one part of a module"));
    for flag in ["--no-handover", "--no-split"] {
        assert!(!optimized(&scratch, &[flag]).text().contains("handover"), "{flag}");
        assert!(!has_whole(&scratch), "{flag}");
    }
    let last = "(i32.load8_u (i32.const 0))";
    for (old, new) in [
        (r#"(table (export "table") 6"#, r#"(table (import "env" "table") 6"#),
        ("(elem (i32.const 5)", "(elem (offset i32.const 2 i32.const 3 i32.add)"),
        (last, "(ref.is_null (table.get (i32.const 1)))"),
        (last, "(ref.is_null (ref.func $later))"),
        (last, "(table.copy (i32.const 0) (i32.const 1) (i32.const 1)) (i32.const 0)"),
    ] {
        // An import must come before the memory.
        let moved = source().replace("(memory 1)", "").replace("(data $", "(memory 1) (data $");
        let scratch = site(&moved.replace(old, new));
        optimized(&scratch, &[]);
        named(&scratch, ".rest-", ".wasm");
        assert!(!has_whole(&scratch), "{new}");
    }
}

#[test]
fn code_that_uses_globals_more_often_than_calls_stays_in_its_parts() {
    for (piece, gains) in [("(drop (call $first))", true), ("(drop (global.get $runs))", false)] {
        let later = r#"(export "later") (type $entry)"#;
        let scratch = site(&source().replace(later, &(later.to_owned() + &piece.repeat(200_000))));
        assert_eq!(optimize(&scratch, &[]).code, 0);
        named(&scratch, ".rest-", ".wasm");
        assert_eq!(has_whole(&scratch), gains, "{piece}");
        optimized(&scratch, &[]);
        assert!(has_whole(&scratch), "{piece}");
    }
}

#[test]
#[ignore = "needs Node 26"]
fn a_busy_instance_runs_in_one_module_until_another_imports_its_table() {
    let scratch = site(&source());
    optimized(&scratch, &[]);
    let run = |folder: &str, mode: &str| {
        let mut node = Command::new(tool("node26/bin/node"));
        node.args([&own("tests/cli/optimize/handover.mjs"), &scratch.path(folder), mode]);
        node.succeeds().json_lines().remove(0)
    };
    let (plain, busy) = (run("dist", "plain"), run("fast", "busy"));
    assert_eq!(busy["seen"], plain["seen"]);
    // The modules are numbered as they first run: a later part, the first part, the whole code.
    assert_eq!(busy["ranIn"], json!([[1, 0], [2, 2], [2, 2], [1, 2]]));
    for mode in ["idle", "saving"] {
        let stayed = run("fast", mode);
        assert_eq!(stayed["seen"], plain["seen"], "{mode}");
        assert_eq!(stayed["ranIn"], json!([[1, 0], [1, 0], [1, 0], [1, 0]]), "{mode}");
    }
}

#[test]
#[ignore = "needs Chromium, Node 24 and playwright-core"]
fn a_page_is_handed_over_under_a_strict_policy_and_stays_with_its_parts_if_that_fails() {
    // Only a large function of the whole code is warmed.
    let large = format!("(func $first (type $entry) {}", "nop ".repeat(600));
    let scratch = site(&source().replace("(func $first (type $entry)", &large));
    scratch.file("dist/index.html", fs::read(own("tests/cli/optimize/site/index.html")).unwrap());
    scratch.file(
        "dist/page.mjs",
        r#"let [now, sum, stack] = [0, 0, ""];
        performance.now = () => (now += 60_000);
        const report = () => ((stack = new Error().stack), 0);
        const { run } = (await WebAssembly.instantiateStreaming(fetch("app.wasm"), { env: { report } })).instance.exports;
        for (let runs = 1; runs < 100 && !stack.includes(".whole-"); runs++) {
            sum += run(2) - 2000 - 7 * runs;
            await new Promise((resume) => setTimeout(resume, 30));
        }
        window.results = { sum, files: [...stack.matchAll(/app\.(first|whole)-/g)].map(([, role]) => role) };"#,
    );
    optimized(&scratch, &[]);
    // A stub is a tail call, and so is the way into the whole code. Neither leaves a frame.
    let (whole, parts) = (json!(["whole", "whole"]), json!(["first"]));
    let failing = [("", &whole), ("hints-warm-up", &whole), (".whole-", &parts)];
    let cases = failing.map(|(failing, _)| json!({"query": "", "failing": failing}));
    let visits = visit(&scratch.path("fast"), "/shop/", "window.results", &cases);
    for (place, (failing, files)) in failing.into_iter().enumerate() {
        assert_eq!(visits[place]["results"], json!({"sum": 0, "files": files}), "{failing}");
        assert_eq!(visits[place]["complaints"], json!([]), "{failing}");
    }
}
