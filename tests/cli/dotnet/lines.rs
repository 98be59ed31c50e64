//! A PDB follows a patch. The runtime's stack traces judge that.

use super::dotnet;
use crate::hints_fixtures::refused;
use crate::support::{Ran, Run, Scratch, hints, testdata};
use std::fs;

/// The lines of the three `throw` statements in `Lines.cs`.
const LINES: &str = "13\n500\n24\n";

fn app(assembly: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.file("Lines.dll", testdata(&format!("dotnet/lines/{assembly}")));
    scratch.file("Lines.pdb", testdata("dotnet/lines/Lines.pdb"));
    for name in ["Lines", "New"] {
        scratch.file(
            &format!("{name}.runtimeconfig.json"),
            testdata("dotnet/Shop.runtimeconfig.json"),
        );
    }
    scratch
}

/// Puts so many `nop` at the entry of a method.
fn patch(app: &Scratch, method: &str, nops: usize, output: &str) -> Ran {
    let assembly = app.path("Lines.dll");
    let text = hints(["disasm", &assembly, "--method", method]).succeeds().text();
    let il =
        app.file("body.il", text.replacen("IL_0000:", &("nop\n".repeat(nops) + "IL_0000:"), 1));
    hints(["patch", &assembly, "--method", method, "--il", &il, "-o", &app.path(output)]).run()
}

#[track_caller]
fn patch_both(app: &Scratch, output: &str) {
    for (method, output) in [("Plain", "Lines.dll"), ("MoveNext", output)] {
        let ran = patch(app, method, 200, output);
        assert!(ran.code == 0 && !ran.stderr.contains("warning"), "{}", ran.stderr);
    }
}

fn lines(app: &Scratch, assembly: &str) -> String {
    dotnet().arg(app.path(assembly)).succeeds().text()
}

#[test]
fn the_new_assembly_asks_for_the_new_pdb_and_the_old_one_stays() {
    let (app, old) = (app("Lines.dll"), testdata("dotnet/lines/Lines.pdb"));
    let has = |file: &str, bytes: &[u8]| {
        fs::read(app.path(file)).unwrap().windows(bytes.len()).any(|it| it == bytes)
    };
    // The stream that starts with the GUID is the first.
    let naming = |pdb: &[u8]| [b"RSDS", &pdb[usize::from(pdb[0x20])..][..16]].concat();
    assert!(has("Lines.dll", &naming(&old)));
    assert!(patch(&app, "Plain", 1, "New.dll").stderr.contains("New.pdb"));
    assert!(has("New.dll", &naming(&fs::read(app.path("New.pdb")).unwrap())));
    assert!(has("New.dll", b"New.pdb\0") && !has("New.dll", &naming(&old)));
    assert_eq!(fs::read(app.path("Lines.pdb")).unwrap(), old);

    assert_eq!(patch(&app, "Plain", 0, "Same.dll").stderr, "");
    assert!(has("Same.dll", &naming(&old)));
    refused(patch(&app, "Plain", 1, "Lines.exe"), 2, "Lines.pdb");
    app.file("Other.pdb", "notes");
    refused(patch(&app, "Plain", 1, "Other.dll"), 2, "Other.pdb");
    app.file("Lines.pdb", "Microsoft C/C++ MSF 7.00");
    assert!(patch(&app, "Plain", 1, "New.dll").stderr.contains("it is no portable PDB"));
    assert!(!has("New.dll", &naming(&old)));
}

#[test]
#[ignore = "needs the .NET 10 SDK"]
fn stack_traces_have_the_same_lines_after_a_patch() {
    for output in ["Lines.dll", "New.dll"] {
        let app = app("Lines.dll");
        assert_eq!(lines(&app, "Lines.dll"), LINES);
        patch_both(&app, output);
        assert_eq!([lines(&app, "Lines.dll"), lines(&app, output)], [LINES; 2]);
    }
    let embedded = app("Embedded.dll");
    fs::remove_file(embedded.path("Lines.pdb")).unwrap();
    patch_both(&embedded, "Lines.dll");
    assert_eq!(lines(&embedded, "Lines.dll"), LINES);
}

#[test]
#[ignore = "needs the .NET 10 SDK"]
fn the_old_pdb_gives_no_lines_rather_than_wrong_ones() {
    let app = app("Lines.dll");
    patch_both(&app, "Lines.dll");
    app.file("Lines.pdb", testdata("dotnet/lines/Lines.pdb"));
    assert_eq!(lines(&app, "Lines.dll"), "0\n0\n0\n");
}
