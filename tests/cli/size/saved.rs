//! The JSON of `size` as the old side of a diff.

use super::{NEW_JAR, NEW_WASM, OLD_JAR, OLD_WASM};
use crate::support::{Run, Scratch, hints};

fn save(path: &str, flags: &[&str]) -> String {
    hints(["size", path, "--format=json"]).args(flags).succeeds().text()
}

#[test]
fn saved_sizes_give_the_diff_that_the_old_build_gives() {
    let scratch = Scratch::new();
    for [old, new] in [[OLD_JAR, NEW_JAR], [OLD_WASM, NEW_WASM]] {
        for (saved_as, flags) in [
            (&["--by=owner"][..], &["--budget=testdata/size/budget.toml"][..]),
            (&["--by=owner", "--compressed=gzip"], &["--by=type"]),
            (&["--by=owner", "--compressed=gzip"], &["--compressed=gzip", "--nest"]),
            (&[], &["--by=structure"]),
        ] {
            let json = format!("\u{feff}{}", save(old, saved_as).replace('\n', "\r\n"));
            let diff = |old: &str| {
                let ran = hints(["diff", old, new, "--format=markdown"]).args(flags).run();
                (ran.code, ran.text())
            };
            assert_eq!(diff(&scratch.file("old.json", json)), diff(old), "{old} {flags:?}");
        }
    }
}

#[test]
fn sizes_by_owner_answer_for_the_growth_of_files_too() {
    let scratch = Scratch::new();
    let [old, new] = [OLD_WASM, NEW_WASM].map(|path| {
        let bytes = crate::support::testdata(path.trim_start_matches("testdata/"));
        let folder = &path[path.len() - 8..path.len() - 5];
        scratch.file(&format!("{folder}/app.wasm"), &bytes);
        (scratch.path(folder), bytes.len())
    });
    let budget = scratch.file(
        "b.toml",
        "[[budget]]\nname = '*.wasm'\ngrowth = '1 MB'\n[[budget]]\nname = 'calc'\ngrowth = 17",
    );
    let diff = |saved: &str, by| {
        hints([
            "diff",
            &scratch.file("old.json", saved),
            &new.0,
            "--format=json",
            "--budget",
            &budget,
            by,
        ])
        .run()
    };
    let saved = save(&old.0, &["--by=owner"]);
    let ran = diff(&saved, "--by=owner");
    assert_eq!(
        (ran.code, &ran.json()["budgets"][0]["actual"]),
        (0, &(new.1 - old.1).into()),
        "{}",
        ran.stderr
    );

    // Without their list of files, nothing is guessed.
    let mut bare: serde_json::Value = serde_json::from_str(&saved).unwrap();
    bare["baseline"].as_object_mut().unwrap().remove("files");
    let ran = diff(&bare.to_string(), "--by=owner");
    assert!(ran.code == 1 && ran.stderr.contains("not saved --by structure"), "{ran:?}");
    assert!(diff(&save(&old.0, &[]), "--by=structure").stderr.contains("not saved --by owner"));
}

#[test]
fn sizes_that_were_saved_in_another_way_are_refused() {
    let (scratch, whole) = (Scratch::new(), save(OLD_WASM, &["--by=owner"]));
    for (json, flag, cause) in [
        (save(OLD_WASM, &["--top=1"]), "--by=structure", "no whole tree"),
        (save(OLD_WASM, &[]), "--by=type", "save it with `--by owner`"),
        (whole.clone(), "--compressed=brotli", "not saved with `--compressed brotli`"),
        (whole.clone(), "--exclude=core", "another --exclude"),
        (whole[..whole.len() / 2].into(), "--by=owner", "malformed"),
        (whole.replacen(r#""bytes":"#, r#""bytes":1"#, 1), "--by=owner", "do not add up"),
        (whole.replace(r#""version":1"#, r#""version":2"#), "--by=owner", "have version 2"),
    ] {
        let ran = hints(["diff", &scratch.file("old.json", json), NEW_WASM, flag]).exits(1);
        assert!(ran.stderr.contains(cause), "{cause}: {}", ran.stderr);
    }
}
