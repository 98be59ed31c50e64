//! Patched and damaged assemblies on .NET 10. Unchanged, Shop.dll prints nothing and exits with 48.

use super::{FAULTS, dotnet, framework, oracle, replaced};
use crate::support::{Ran, Run, Scratch, hints, testdata};
use serde_json::json;
use std::fs;

const PRINT: &str = "call void [System.Console]System.Console::WriteLine";

/// A program in a folder of its own.
struct App {
    scratch: Scratch,
    path: String,
}

impl App {
    fn new(name: &str, bytes: &[u8]) -> Self {
        let scratch = Scratch::new();
        scratch.file(
            &format!("{name}.runtimeconfig.json"),
            testdata("dotnet/Shop.runtimeconfig.json"),
        );
        App { path: scratch.file(&format!("{name}.dll"), bytes), scratch }
    }

    fn shop() -> Self {
        App::new("Shop", &testdata("dotnet/Shop.dll"))
    }

    fn disasm(&self, method: &str) -> String {
        hints(["disasm", &self.path, "--method", method]).succeeds().text()
    }

    /// Patches it in place, with each first piece of its listing replaced.
    #[track_caller]
    fn edit(&self, method: &str, changes: &[(&str, &str)]) -> Ran {
        let text = changes.iter().fold(self.disasm(method), |text, (old, new)| {
            assert!(text.contains(old), "{old} is not in {text}");
            text.replacen(old, new, 1)
        });
        let il = self.scratch.file("body.il", text);
        hints(["patch", &self.path, "--method", method, "--il", &il, "-o", &self.path]).succeeds()
    }

    #[track_caller]
    fn exits(&self, code: i32) -> String {
        super::checked(&self.path);
        oracle(&["assembly", &self.path, "--list"]);
        dotnet().arg(&self.path).exits(code).text()
    }
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn a_method_prints_at_its_entry_through_an_assembly_that_was_never_referred_to() {
    let app = App::shop();
    assert_eq!(app.exits(48), "");
    let ran = app.edit(
        "Share",
        &[("IL_0000:", &format!("ldstr \"größe\\t😀\"\n{PRINT}(string)\nIL_0000:"))],
    );
    assert!(ran.text().contains("added: [System.Console]\n"));
    assert_eq!(app.exits(48), "größe\t😀\n".repeat(2));
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn an_insertion_inside_a_try_widens_the_branch_over_it() {
    let app = App::shop();
    assert!(app.disasm("Share").contains("beq.s"));
    let prints = format!("ldarg.0\n{PRINT}(int32)\n").repeat(50);
    app.edit("Share", &[("IL_0004: ldarg.0", &(prints + "IL_0004: ldarg.0"))]);
    assert!(app.disasm("Share").contains("beq "));
    assert_eq!(app.exits(48), "8\n".repeat(50));
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn a_method_gets_locals_generics_and_a_finally_around_its_own_regions() {
    let app = App::shop();
    let list = "class [System.Collections]System.Collections.Generic.List`1<int32>";
    let entry = format!(
        ".assembly extern System.Linq {{ .ver 8:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }}
        .locals init ({list} seen)
        .try start to end finally handler end to done
        newobj instance void {list}::.ctor()
        stloc seen
        start: nop
        IL_0000:"
    );
    let exit = format!(
        "leave done
        end: ldloc seen
        dup
        ldarg.0
        callvirt instance void {list}::Add(!0)
        call !!0 [System.Linq]System.Linq.Enumerable::Last<int32>(class [System.Runtime]System.Collections.Generic.IEnumerable`1<!!0>)
        box int32
        {PRINT}(class [System.Runtime]System.Object)
        endfinally
        done: ldarg.0
        ret"
    );
    app.edit(
        "Share",
        &[("IL_0000:", &entry), ("IL_002e: ldarg.0", "IL_002e:"), ("IL_002f: ret", &exit)],
    );
    assert_eq!(app.exits(48), "8\n-1\n");
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn a_label_on_its_own_line_takes_over_the_jumps_and_the_end_of_a_region() {
    let app = App::shop();
    let print = format!("ldarg.0\n{PRINT}(int32)\nIL_002e: ldarg.0");
    let ran = app.edit("Share", &[("IL_002e: ldarg.0", &format!("IL_002e:\n{print}"))]);
    assert!(ran.text().contains("IL_002e  IL_0034  ldarg.0"));
    assert_eq!(app.exits(48), "8\n-1\n");
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn each_layout_of_tables_runs_after_it_has_grown_wide() {
    let filler: String = (0..2100)
        .map(|n| format!("ldtoken [Other]A.Name.That.Fills.The.Heap{n}.Of.Strings\npop\n"))
        .collect();
    for name in ["Opcodes", "Opcodes.uncompressed", "Opcodes.extradata", "Opcodes.methodptr"] {
        let app = App::new("Opcodes", &testdata(&format!("dotnet-samples/assemblies/{name}.dll")));
        let body = format!("ldstr \"{name}\"\n{PRINT}(string)\nldc.i4.8\nret\n{filler}IL_0000:");
        app.edit("Answer", &[("IL_0000:", &body)]);
        assert_eq!(app.exits(43), format!("{name}\n"));
    }
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn an_edit_of_a_precompiled_and_signed_assembly_takes_effect() {
    let library = App::new("System.Linq", &fs::read(framework() + "/System.Linq.dll").unwrap());
    let ran = library.edit("Enumerable::Range", &[("IL_0000:", "ldc.i4.5\nstarg.s 1\nIL_0000:")]);
    for warning in ["ReadyToRun", "Authenticode", "strong name", "PDB"] {
        assert!(ran.stderr.contains(warning), "{}", ran.stderr);
    }
    // Loaded by its path, it is asked for Range(0, 0), which is empty unless the edit runs.
    let app = App::shop();
    let numbers = "class [System.Runtime]System.Collections.Generic.IEnumerable`1<int32>";
    let sum = format!(
        "ldstr \"{}\"
        call class [System.Runtime]System.Reflection.Assembly [System.Runtime]System.Reflection.Assembly::LoadFile(string)
        ldstr \"System.Linq.Enumerable\"
        callvirt instance class [System.Runtime]System.Type [System.Runtime]System.Reflection.Assembly::GetType(string)
        ldstr \"Range\"
        call instance class [System.Runtime]System.Reflection.MethodInfo [System.Runtime]System.Type::GetMethod(string)
        ldnull
        ldc.i4.2
        newarr object
        callvirt instance object [System.Runtime]System.Reflection.MethodBase::Invoke(object, object[])
        call int32 [System.Linq]System.Linq.Enumerable::Sum({numbers})
        ret
        IL_0000:",
        library.path
    );
    app.edit("Main", &[("IL_0000:", &sum)]);
    app.exits(1 + 2 + 3 + 4);
    // With its version back, the precompiled code hides the edit.
    let original = fs::read(framework() + "/System.Linq.dll").unwrap();
    let header = &original[original.windows(4).position(|magic| magic == b"RTR\0").unwrap()..][..6];
    fs::write(&library.path, replaced(&fs::read(&library.path).unwrap(), b"RTR\0\0\0", header))
        .unwrap();
    app.exits(0);
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn the_jit_refuses_each_fault_that_check_reports() {
    let refused = |bytes: &[u8]| {
        let report = oracle(&["jit", &App::new("Shop", bytes).path]);
        let names =
            report["rejected"].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
        json!(Vec::from_iter(
            names.filter_map(|line| Some(line.strip_prefix("Shop.Cart::")?.split_once(':')?.0))
        ))
    };
    assert_eq!(refused(&testdata("dotnet/Shop.dll")), json!([]));
    for (old, new, method, message) in FAULTS {
        assert_eq!(
            refused(&replaced(&testdata("dotnet/Shop.dll"), old, new)),
            json!([method]),
            "{message}"
        );
    }
}
