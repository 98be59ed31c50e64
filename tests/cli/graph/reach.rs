//! What the entry points reach. The expected names follow from the sources in `testdata/graph`.

use super::{APP, LIB, all, json, names, not_reached};
use crate::pack::zip;
use crate::support::{Run, Scratch, assert_sums, hints, testdata};
use serde_json::{Value, json};

const MAIN: &str = "app.Main.main(java.lang.String[])";

fn why(glob: &str) -> Value {
    json(&["size", APP, LIB, "--why", glob])["why"][0].take()
}

#[test]
fn a_method_is_reached_by_a_call_a_lambda_an_override_or_a_service() {
    let expected = [
        "app.Main.<init>()",
        "app.Named.<init>()",
        "app.Named.start(java.util.List)",
        "app.Task.spare()",
        "lib.deep.Digits.<init>()",
        "lib.shapes.Circle.<init>()",
        "lib.shapes.Circle.area()",
        "lib.shapes.Circle.edge()",
        "lib.shapes.Shape.edge()",
        "lib.shapes.Square.edge()",
        "lib.text.Format.<init>()",
    ];
    assert_eq!(Vec::from_iter(not_reached(&[APP, LIB], &["method"])), expected);
    let rooted = not_reached(&[APP, LIB, "--root=app.Named"], &["method"]);
    assert!(!rooted.contains(expected[2]) && rooted.contains(expected[3]));
    let missed = hints(["size", APP, "--by=retained", "--root=app.Nmed"]).exits(1);
    assert!(missed.stderr.contains("--root app.Nmed matches no"), "{missed:?}");
}

#[test]
fn without_a_program_around_it_all_that_is_public_is_reached() {
    assert!(not_reached(&[LIB], &["method"]).is_empty());
    // The classes of a web application are not those of a tool among its libraries.
    let class = testdata("jvm/Cart.class");
    let war = zip(&[
        ("WEB-INF/classes/Cart.class", &class),
        ("WEB-INF/lib/a.jar", &testdata("graph/app.jar")),
    ]);
    let scratch = Scratch::new();
    let left = not_reached(&[&scratch.file("a.war", war)], &["method"]);
    assert!(left.iter().all(|name| name.starts_with("app.")) && !left.is_empty(), "{left:?}");
}

#[test]
fn a_way_leads_into_a_package_and_says_what_would_go() {
    let deep = why("lib.deep");
    let ways = Vec::from_iter(all(&deep["ways"]).iter().map(|way| names(&way["steps"])));
    let lambda = "app.Main.lambda$main$0(lib.shapes.Shape)";
    assert_eq!(ways, [[MAIN, lambda, "lib.text.Format.of(int)", "lib.deep.Digits.of(int)"]]);
    assert_eq!([&deep["ways"][0]["start"], &deep["more"]], [&json!("Main-Class"), &json!(1)]);

    let bytes = |why: &Value, key: &str| why[key].as_u64().unwrap();
    assert_eq!(
        bytes(&deep, "bytes"),
        json(&["list", LIB, "--kind=class", "--filter=Digits"])["items"][0]["bytes"]
    );
    let text = why("lib.text");
    let reached = |why: &Value| bytes(why, "bytes") - bytes(why, "not_reached");
    assert_eq!(bytes(&text, "retained"), reached(&text) + reached(&deep));

    let inherited = &why("lib.shapes.Base.area")["ways"][0]["steps"];
    assert_eq!(all(inherited).last().unwrap()["note"], "overrides lib.shapes.Shape.area()");
    let text = hints(["size", APP, LIB, "--why=Circle"]).succeeds().text();
    assert!(text.contains("not reached") && !text.contains("unused"), "{text}");
    assert_eq!(why("java.lang.Thread.start")["ways"][0]["steps"][0]["name"], MAIN);
    assert_eq!(why("lib.shapes.Square.sides")["name"], "lib.shapes.Base.sides()");
    hints(["size", APP, "--why=nothing.*"]).exits(1);
}

/// The size of a method in the tree comes from its dominators, and that of `--why` from a search without it.
#[test]
fn the_tree_sums_and_agrees_with_why() {
    let dex =
        ["testdata/mapping/new.dex", "--symbols=testdata/mapping/new.dex.txt", "--root=*.main"];
    for input in [&[APP, LIB][..], &["testdata/dotnet/Shop.dll"], &dex] {
        let size = |flags: &[&str]| json(&[&["size"], input, flags].concat());
        let tree = size(&["--by=retained", "--compressed=gzip"])["tree"].take();
        assert_sums(&tree);
        let text = hints(["size", "--by=retained", "--format=csv"]).args(input).succeeds().text();
        let rows = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap);
        let branches = Vec::from_iter(rows.filter(|row| (&row[1], &row[2]) == ("false", "method")));
        assert!(branches.len() > 1, "{input:?}");
        for row in branches {
            let retained = size(&["--why", &row[3]])["why"][0]["retained"].as_u64().unwrap();
            assert!(row[4].parse::<u64>().unwrap() <= retained, "{row:?}: {retained}");
            assert!(
                row[3].to_lowercase().contains(".main(")
                    <= (row[4].parse::<u64>().unwrap() * 2 > retained)
            );
        }
    }
}

#[test]
fn a_mapping_gives_the_graph_its_names_back() {
    let unreached = |args: &[&str]| {
        not_reached(&[args, &["--root=shop.Main.main"]].concat(), &["method", "field"])
    };
    let restored =
        unreached(&["testdata/mapping/new.jar", "--symbols=testdata/mapping/new.jar.txt"]);
    assert_eq!(restored, unreached(&["testdata/mapping/plain.jar"]));
    let users = |args: &[&str]| {
        let listed = json(&[&["list", "--uses=shop.Cart.total", "--kind=method"], args].concat());
        Vec::from_iter(names(&listed["items"]).into_iter().map(String::from))
    };
    let plain = users(&["testdata/mapping/plain.jar"]);
    assert!(!plain.is_empty());
    assert_eq!(
        users(&["testdata/mapping/new.jar", "--symbols=testdata/mapping/new.jar.txt"]),
        plain
    );
}

#[test]
fn a_diff_says_which_old_code_refers_to_what_is_new() {
    let scratch = Scratch::new();
    for (build, jars) in [("old", &["app.jar"][..]), ("new", &["app.jar", "lib.jar"])] {
        jars.iter().for_each(|jar| {
            _ = scratch.file(&format!("{build}/{jar}"), testdata(&format!("graph/{jar}")))
        });
    }
    let (old, new) = (scratch.path("old"), scratch.path("new"));
    let added = json(&["diff", &old, &new])["added"]["names"].take();
    let why = |name: &str| &all(&added).iter().find(|it| it["name"] == name).unwrap()["why"];
    assert_eq!(why("lib.shapes")[0], MAIN);
    let lambda = "app.Main.lambda$main$0(lib.shapes.Shape)";
    assert_eq!(
        *why("lib.deep"),
        json!([lambda, "lib.text.Format.of(int)", "lib.deep.Digits.of(int)"])
    );
    for format in ["text", "markdown", "html"] {
        assert!(
            hints(["diff", &old, &new, "--format", format]).succeeds().text().contains(lambda),
            "{format}"
        );
    }
}

#[test]
fn a_function_in_a_table_is_told_with_who_takes_its_address() {
    let found = json(&["size", "testdata/size/new.wasm", "--why=<u32 as core::fmt::Display>::fmt"]);
    let last = all(&found["why"][0]["ways"][0]["steps"]).last().unwrap();
    assert_eq!(last["note"], "its address is taken by width");
    let whole = json(&["size", "testdata/size/new.wasm", "--why=core"]);
    assert_eq!(names(&whole["why"][0]["ways"][0]["steps"]), ["width", "core::fmt::write"]);
}
