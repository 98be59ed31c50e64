//! The generated samples, through every command.

use super::{assert_classes, assert_listed, json};
use crate::il2cpp::node;
use crate::pack::zip;
use crate::support::{Run, Scratch, assert_sums, hints, testdata};
use serde_json::{Value, json};

const GAME: &str = "testdata/unity/game.bundle";
const NEXT: &str = "testdata/unity/game-next.bundle";
const CAB: &str = "CAB-0123456789abcdef0123456789abcdef";
const SHARED: &str = "sharedassets0.assets";

fn listing(name: &str) -> String {
    String::from_utf8(testdata(&format!("unity/{name}.jsonl"))).unwrap()
}

fn player_file(ending: &str) -> Vec<u8> {
    testdata(&format!("unity/Data/{SHARED}{ending}"))
}

/// The only error that `check` finds.
#[track_caller]
fn damage(path: &str) -> Value {
    let report = hints(["check", path, "--format=json"]).exits(1).json();
    let errors = report["problems"].as_array().unwrap().iter().filter(|p| p["severity"] == "error");
    let [problem] = Vec::from_iter(errors)[..] else { panic!("{report}") };
    assert!(problem["offset"].is_u64(), "{problem}");
    problem.clone()
}

#[test]
fn assets_and_classes_are_those_of_unitypy() {
    for (name, expected, count) in [
        ("game.bundle", "game", 10),
        ("game-lzma.bundle", "game", 10),
        ("game-plain.bundle", "game", 10),
        ("game-25.bundle", "game", 10),
        ("game-26.bundle", "game", 10),
        ("Data", "Data", 10),
        ("versions.bundle", "versions", 222),
    ] {
        let (path, expected) = (format!("testdata/unity/{name}"), listing(expected));
        assert_eq!(assert_listed(&path, &expected), count);
        assert_classes(&path, &expected);
        json(&["check", &path]);
    }
}

#[test]
fn the_user_may_tell_a_hidden_release() {
    let (scratch, mut file) = (Scratch::new(), player_file(""));
    file[48..][..11].copy_from_slice(b"0.0.0f00000");
    let path = scratch.file(SHARED, file);
    assert_eq!(assert_listed(&path, &listing("Data")), 10);
    let told = |release| hints(["list", &path, "--unity-version", release]);
    assert_eq!(told("2022.3.35f1").succeeds().stderr, "");
    assert!(told("2019.4.1f1").succeeds().stderr.contains("known for Unity 2019.4.1f1"));
    told("2022").exits(2);
    // With the wrong release, the data of its textures is not found.
    let budget = scratch.file("budget.toml", "[[budget]]\nname = 'Texture2D'\nsize = '2 kB'");
    let ran = hints(["size", &path, "--unity-version=2019.4.1f1", "--budget", &budget]).exits(1);
    assert!((ran.text() + &ran.stderr).contains("whose fields are not known"), "{ran:?}");
}

#[test]
fn the_data_file_of_tuanjie_is_read() {
    let bundle = testdata("unity/game.bundle");
    let directory = [46, 46, bundle.len() as u32, 12].map(u32::to_le_bytes).concat();
    let data = [b"TuanjieWebData1.0\0", &directory[..], b"data.unity3d", &bundle].concat();
    let scratch = Scratch::new();
    assert_eq!(assert_listed(&scratch.file("webgl.data", data), &listing("game")), 10);
}

#[test]
fn streamed_data_is_counted_under_the_file_that_holds_it() {
    let tree = &json(&["size", GAME, "--compressed", "gzip"])["tree"];
    assert_sums(tree);
    assert_eq!(tree["stored"], testdata("unity/game.bundle").len());
    let bytes = |file: &str, class, name| &node(tree, &[file, class, name])["bytes"];
    assert_eq!(bytes(&format!("{CAB}.resS"), "Texture2D", "Hero"), 8192);
    assert_eq!(bytes(&format!("{CAB}.resource"), "AudioClip", "Jump"), 3000);
    assert_eq!(bytes(CAB, "Texture2D", "Hero"), 8408 - 8192);
}

#[test]
fn a_diff_and_a_budget_name_the_asset() {
    let scratch = Scratch::new();
    let limits = "[[budget]]\nname = 'Texture2D.Hero'\ngrowth = '24 KiB'\n\
                  [[budget]]\nname = 'TextAsset'\nsize = 0";
    let budget = scratch.file("budget.toml", limits);
    let diff = hints(["diff", GAME, NEXT, "--format=json", "--budget", &budget]).exits(1).json();
    let credits = json(&["list", NEXT, "--filter", "Credits"]);
    assert_eq!(diff["budgets"][0]["over"], 0);
    assert_eq!(diff["budgets"][1]["over"], credits["items"][0]["bytes"]);
    let text = hints(["diff", GAME, NEXT, "--by=owner"]).succeeds().text();
    assert!(text.lines().any(|line| line.contains("+24.6 kB") && line.contains("Hero")), "{text}");
}

#[test]
fn an_app_is_searched_by_name_and_where_there_is_no_ending() {
    let (scratch, bundle) = (Scratch::new(), testdata("unity/game-lzma.bundle"));
    let file = player_file("");
    let app = zip(&[
        ("assets/bin/Data/data.unity3d", &bundle),
        ("assets/bin/Data/level0", &file),
        ("assets/bin/Data/0123456789abcdef0123456789abcdef", &file),
        ("assets/characters", &bundle),
        ("assets/index.android.bundle", b"console.log(1)"),
        ("assets/levels", b"one, two"),
        ("assets/other.assets", b"of another engine"),
    ]);
    let lines = hints(["batch", &scratch.file("game.apk", app)]).succeeds().json_lines();
    let expected = json!({
        "unity": "2022.3.35f1", "version": "22", "platform": "Android", "assets": 40,
        "textures": 8, "meshes": 4, "shaders": 4, "audio_clips": 4,
    });
    assert_eq!(
        (&lines[0]["status"], &lines[0]["facts"]["unity-assets"]),
        (&json!("ok"), &expected)
    );
}

#[test]
fn another_format_keeps_a_file_that_is_named_like_a_bundle() {
    let scratch = Scratch::new();
    scratch.file("Shop.bundle", testdata("dotnet/Shop.bundle"));
    let report = json(&["inspect", scratch.root(), "--deep"]);
    assert!(report["facts"]["dotnet"].is_object(), "{report}");
}

#[test]
fn a_resource_file_is_taken_only_from_beside_its_file_or_from_the_user() {
    let scratch = Scratch::new();
    let file = scratch.file(&format!("one/{SHARED}"), player_file(""));
    let others = [".resS", ".resource"]
        .map(|ending| scratch.file(&format!("other/{SHARED}{ending}"), player_file(ending)));
    for path in [scratch.root(), &file] {
        let stderr = hints(["size", path]).succeeds().stderr;
        assert!(stderr.contains(&format!("in {SHARED}.resS, which was not found")), "{stderr}");
    }
    let named = ["--with", &others[0], "--with", &others[1]];
    for with in [&named[..], &["--with", &scratch.path("other")]] {
        let tree = &json(&[&["size", &file, "--by=owner"], with].concat())["tree"];
        assert_eq!(node(tree, &["(assets)", "Texture2D", "Hero"])["bytes"], 8348);
    }
}

#[test]
fn check_and_list_say_that_a_piece_without_the_others_is_not_read() {
    let scratch = Scratch::new();
    scratch.file(&format!("Data/{SHARED}.split0"), player_file(""));
    for command in ["check", "list"] {
        let report = hints([command, &scratch.path("Data"), "--format=json"]).succeeds().json();
        let problem = &report["problems"][0];
        assert_eq!(problem["entry"], format!("{SHARED}.split0"));
        assert!(
            problem["message"].as_str().unwrap().ends_with("a piece of a file that was cut up")
        );
    }
}

#[test]
fn a_file_that_is_cut_off_is_invalid() {
    let scratch = Scratch::new();
    for whole in
        [testdata("unity/game.bundle"), testdata("unity/game-lzma.bundle"), player_file("")]
    {
        let path = scratch.file("cut", &whole[..whole.len() - 1]);
        assert_eq!(hints(["inspect", &path, "--format=json"]).exits(1).json()["status"], "invalid");
        assert!(damage(&path)["message"].as_str().unwrap().contains("is cut off"));
    }
}

#[test]
fn check_finds_a_damaged_block_and_a_short_resource_file() {
    let scratch = Scratch::new();
    // The first place is in a block of the serialized file, and the second in one of a resource file.
    for at in [400, testdata("unity/game.bundle").len() - 1000] {
        let mut bundle = testdata("unity/game.bundle");
        bundle[at..][..290].fill(0);
        let problem = damage(&scratch.file("a.bundle", bundle));
        assert!(problem["message"].as_str().unwrap().ends_with("is damaged"), "{problem}");
    }

    scratch.file(&format!("Data/{SHARED}"), player_file(""));
    scratch.file(&format!("Data/{SHARED}.resource"), player_file(".resource"));
    scratch.file(&format!("Data/{SHARED}.resS"), &player_file(".resS")[1..]);
    let expected = format!("Mesh 3: its data runs past the end of {SHARED}.resS");
    assert_eq!(damage(&scratch.path("Data"))["message"], expected);
}
