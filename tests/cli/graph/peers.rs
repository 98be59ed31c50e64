//! References beside `jdeps`, the JVM, `dexdump`, `aapt`, System.Reflection.Metadata, `nm` and `objdump`.

use super::{APP, LIB, all, json, names, not_reached};
use crate::support::{Run, Scratch, hints, jdk, own, tool};
use std::collections::BTreeSet;
use std::process::Command;

fn users(path: &str, kind: &str, glob: &str, field: &str) -> BTreeSet<String> {
    let listed = json(&["list", path, "--kind", kind, "--uses", glob]);
    all(&listed["items"]).iter().map(|item| item[field].as_str().unwrap().into()).collect()
}

#[test]
#[ignore = "needs a JDK"]
fn each_class_that_jdeps_finds_to_use_another_is_listed() {
    let scratch = Scratch::new();
    let classes = scratch.path("out/classes");
    let jmod = jdk("jmods/java.net.http.jmod");
    Command::new(jdk("bin/jmod"))
        .args(["extract", "--dir", &scratch.path("out"), &jmod])
        .succeeds();
    std::fs::remove_file(format!("{classes}/module-info.class")).unwrap();
    let theirs =
        Command::new(jdk("bin/jdeps")).args(["-v", "-filter:none", &classes]).succeeds().text();
    let pairs = theirs.lines().filter(|line| line.starts_with(' ')).map(|line| {
        let words = Vec::from_iter(line.split_whitespace());
        (words[0], words[2])
    });
    let pairs = Vec::from_iter(pairs.filter(|(from, to)| from != to));
    let targets = BTreeSet::from_iter(pairs.iter().map(|pair| pair.1));
    assert!(targets.len() > 500);
    for target in targets.into_iter().step_by(40).chain(["java.nio.ByteBuffer", "java.util.List"]) {
        let expected =
            BTreeSet::from_iter(pairs.iter().filter(|it| it.1 == target).map(|it| it.0.to_owned()));
        assert_eq!(users(&classes, "class", target, "name"), expected, "{target}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn each_class_that_a_run_loads_is_reached() {
    let path = std::env::join_paths([own(APP), own(LIB)]).unwrap();
    let mut java = Command::new(jdk("bin/java"));
    let log = java.args(["-verbose:class", "-cp"]).arg(path).arg("app.Main").succeeds().text();
    let loaded = log.lines().filter(|line| line.ends_with(".jar"));
    let loaded = Vec::from_iter(loaded.filter_map(|line| line.split_whitespace().rev().nth(2)));
    let unreached = not_reached(&[APP, LIB], &["section"]);
    assert!(
        loaded.len() > 6 && unreached.contains("app.Named (constant pool)"),
        "{loaded:?} {unreached:?}"
    );
    assert!(loaded.iter().all(|class| !unreached.contains(&format!("{class} (constant pool)"))));
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn the_callers_of_a_method_are_those_of_the_metadata_reader() {
    let framework =
        std::fs::read_dir(tool("dotnet/lib/dotnet/shared/Microsoft.NETCore.App")).unwrap();
    let assembly =
        framework.map(|it| it.unwrap().path().join("System.Text.Json.dll")).next().unwrap();
    let assembly = assembly.to_str().unwrap();
    for member in [
        "TryGetValue",
        "Concat",
        "ThrowArgumentNullException",
        "get_Value",
        "op_Implicit",
        "_buffer",
    ] {
        let mut oracle = Command::new(tool("dotnet/lib/dotnet/dotnet"));
        let theirs = oracle
            .args([&tool("dotnet-oracle/oracle.dll"), "users", assembly, member])
            .succeeds()
            .json();
        let theirs = BTreeSet::from_iter(
            all(&theirs["users"]).iter().map(|it| it.as_str().unwrap().to_owned()),
        );
        assert!(!theirs.is_empty(), "{member}");
        assert_eq!(users(assembly, "method", &format!("*::{member}"), "token"), theirs, "{member}");
    }
}

#[test]
#[ignore = "needs nm and Node's library"]
fn the_imports_of_a_library_are_those_of_nm() {
    let node = tool("node24/bin/node");
    let theirs = Command::new("nm")
        .args(["-D", "--undefined-only", "--format=just-symbols", &node])
        .succeeds()
        .text();
    let theirs = BTreeSet::from_iter(theirs.lines().map(|line| line.split('@').next().unwrap()));
    let listed = json(&["list", &node, "--uses=*"]);
    let symbols = all(&listed["items"])
        .iter()
        .map(|it| it.get("symbol").unwrap_or(&it["name"]).as_str().unwrap());
    assert!(!theirs.is_empty());
    assert_eq!(BTreeSet::from_iter(symbols), theirs);
}

/// pip carries the launchers that it puts before scripts on Windows.
#[test]
#[ignore = "needs objdump and Python's pip"]
fn the_imports_of_a_windows_program_are_those_of_objdump() {
    let script = "import pip; print(pip.__path__[0], end='')";
    let pip = Command::new(tool("python/bin/python")).args(["-c", script]).succeeds().text();
    for program in ["t32.exe", "t64.exe"].map(|name| format!("{pip}/_vendor/distlib/{name}")) {
        let dump = Command::new("objdump").args(["-p", &program]).succeeds().text();
        let tables = dump.split("Member-Name").skip(1);
        let rows = tables.flat_map(|table| table.lines().skip(1).take_while(|it| !it.is_empty()));
        let theirs = Vec::from_iter(rows.map(|row| row.split_whitespace().last().unwrap()));
        assert!(theirs.len() > 20);
        assert_eq!(names(&json(&["list", &program, "--uses=*"])["items"]), theirs);
    }
}

#[test]
#[ignore = "needs dexdump, aapt and real apps"]
fn long_real_apps_are_as_dexdump_and_aapt_have_them() {
    for name in ["settings-5", "settings-8", "server"] {
        let app = tool(&format!("android/{name}.apk"));
        let facts = json(&["inspect", &app])["facts"]["android"].take();
        let badging = Command::new("aapt").args(["dump", "badging", &app]).run().text();
        let [id, code, version, min, target] =
            ["id", "version_code", "version_name", "min_sdk", "target_sdk"]
                .map(|key| facts[key].to_string().replace('"', ""));
        let head = format!("package: name='{id}' versionCode='{code}' versionName='{version}'");
        for text in [head, format!("\nsdkVersion:'{min}'"), format!("targetSdkVersion:'{target}'")]
        {
            assert!(badging.contains(&text), "{text} in {badging}");
        }
        let listed = Command::new("aapt").args(["dump", "permissions", &app]).succeeds().text();
        let asked = listed.lines().filter(|line| line.starts_with("uses-permission"));
        let asked = BTreeSet::from_iter(asked.map(|line| line.split('\'').nth(1).unwrap()));
        assert_eq!(facts["permissions"], Vec::from_iter(asked).join(","));

        let dump = Command::new("dexdump").args(["-d", &app]).succeeds();
        let dump = String::from_utf8_lossy(&dump.stdout);
        for member in ["Ljava/lang/StringBuilder;.append:", "Landroid/os/Build$VERSION;.SDK_INT:"] {
            // The listing of each method starts with its name, after an offset in brackets.
            let methods = dump.split(" |[").skip(1).filter(|code| code.contains(member));
            let glob = member[1..member.len() - 1].replace('/', ".").replace(';', "");
            let ours = hints(["list", &app, "--kind=method", "--format=csv", "--uses", &glob])
                .succeeds()
                .text();
            assert_eq!(ours.lines().count() - 1, methods.count(), "{glob} in {name}");
        }
    }
}
