//! What `merge` and `prune` keep.

use super::{APP, NET10, names};
use crate::support::{Run, Scratch, hints, testdata};
use std::collections::BTreeSet;

const WEIGH: &str = "testdata/jit-profile/weigh.profile";
const PACK: &str = "testdata/jit-profile/pack.profile";

#[test]
fn a_merge_has_each_method_once_and_those_of_the_first_run_first() {
    let scratch = Scratch::new();
    let both = scratch.path("both.profile");
    let report = hints(["profile", "merge", WEIGH, PACK, WEIGH, "-o", &both]).succeeds().text();
    assert!(report.contains("dropped_methods: 0"), "{report}");
    let [merged, weigh, pack] = [&*both, WEIGH, PACK].map(|path| names(path, "method", APP));
    let added = pack.iter().filter(|name| !weigh.contains(name));
    assert_eq!(merged, weigh.iter().chain(added).cloned().collect::<Vec<_>>());
    assert_eq!(hints(["check", &both]).succeeds().text(), format!("{both}: no problems\n"));
}

#[test]
fn profiles_that_do_not_belong_together_are_not_merged() {
    let scratch = Scratch::new();
    let out = scratch.path("out.profile");
    for (other, why) in [
        ("testdata/jit-profile/net3.1.profile", "input 2 (net3.1.profile): its version is 101"),
        ("testdata/jit-profile/net7.profile", "another build of System.Private.CoreLib"),
        ("testdata/jvm/Cart.class", "it is not a jit-profile file"),
    ] {
        let ran = hints(["profile", "merge", NET10, other, "-o", &out]).exits(1);
        assert!(ran.stderr.contains(why), "{}", ran.stderr);
        assert!(!std::fs::exists(&out).unwrap());
    }
}

#[test]
fn the_assemblies_settle_which_of_two_builds_is_stale() {
    let (scratch, mut old) = (Scratch::new(), testdata("jit-profile/weigh.profile"));
    let post = old.windows(8).position(|name| name == b"PostPost").unwrap();
    old[post - 28] ^= 1;
    let (old, out) = (scratch.file("old.profile", old), scratch.path("out.profile"));
    hints(["profile", "merge", PACK, &old, "-o", &out]).exits(1);
    hints(["profile", "merge", PACK, &old, "--with", APP, "-o", &out]).succeeds();
    let merged = names(&out, "method", APP).join("\n");
    assert!(
        merged.contains("Program::Weigh") && merged.contains("Swap") && !merged.contains("Round")
    );
}

/// The methods and the modules that are left.
fn pruned(globs: &[&str]) -> [Vec<String>; 2] {
    let scratch = Scratch::new();
    let out = scratch.path("out.profile");
    hints(["profile", "prune", NET10, "--with", APP, "-o", &out]).args(globs).succeeds();
    assert_eq!(hints(["check", &out]).succeeds().text(), format!("{out}: no problems\n"));
    ["method", "module"].map(|kind| names(&out, kind, APP))
}

#[test]
fn keeping_an_assembly_keeps_the_modules_that_its_signatures_name() {
    let [methods, modules] = pruned(&["--keep=post.DLL"]);
    let mut expected = names(NET10, "method", APP);
    expected.retain(|name| name.starts_with("Post."));
    assert_eq!(methods, expected);
    assert_eq!(
        BTreeSet::from_iter(modules),
        ["App", "Post", "System.Private.CoreLib"].map(String::from).into()
    );
}

#[test]
fn dropping_an_assembly_leaves_no_trace_of_it() {
    let [methods, modules] = pruned(&["--drop=App"]);
    let mut expected = names(NET10, "method", APP);
    expected.retain(|name| !name.starts_with("Program::") && !name.contains("Stamp"));
    assert_eq!(methods, expected);
    let mut expected = names(NET10, "module", APP);
    expected.retain(|name| name != "App");
    assert_eq!(modules, expected);
}

#[test]
fn globs_select_types_methods_and_overloads() {
    let [methods, modules] = pruned(&["--keep=Scale", "--drop=Count", "--drop=Round(int64)"]);
    assert_eq!(
        (methods.join(" "), modules.join(" ")),
        ("Post.Scale::Round(int32) Post.Scale::Größe()".into(), "Post".into())
    );
    for name in names(NET10, "method", APP).iter().filter(|name| name.starts_with('P')) {
        assert!(pruned(&["--keep", name])[0].contains(name), "{name}");
    }
}

#[test]
fn a_glob_that_matches_nothing_is_told() {
    let ran = hints(["profile", "prune", NET10, "--keep=Round", "-o", "-"]).exits(1);
    assert!(ran.stderr.contains(
        "`Round` matches no assembly, type or method; a method has a name only if --with"
    ));
    let ran = hints(["profile", "prune", NET10, "--drop=Absent", "-o", "-"]).succeeds();
    assert!(ran.stderr.contains("`Absent` matches no"), "{}", ran.stderr);
    assert_eq!(ran.stdout, testdata("jit-profile/net10.profile"));
    hints(["profile", "prune", NET10, "-o", "-"]).exits(2);
}
