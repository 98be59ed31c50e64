//! Archives and compression, nested in any order.

use crate::pack::{gzip, stored_zip, tar, zip};
use crate::support::{Run, Scratch, assert_sums, hints, testdata};
use serde_json::{Value, json};

fn inspect(bytes: &[u8], flags: &[&str]) -> Value {
    hints(["inspect", "-", "--format=json"]).args(flags).feed(bytes).json()
}

fn classes(report: &Value) -> (&str, u64) {
    (report["status"].as_str().unwrap(), report["facts"]["jvm"]["classes"].as_u64().unwrap_or(0))
}

#[test]
fn any_nesting_keeps_the_classes_and_the_sums() {
    let class = testdata("jvm/Cart.class");
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..12 {
        let (mut name, mut bytes, mut count) =
            ("Cart.class.br".to_owned(), testdata("containers/Cart.class.br"), 1);
        for _ in 0..rng.u8(1..5) {
            let entries = [
                (&*format!("lib/{name}"), &bytes[..]),
                ("a/B.class", &class),
                ("a/notes.txt", b"text"),
            ];
            let (next, packed, more) = match rng.u8(..4) {
                0 => ("x.jar".into(), zip(&entries), 1),
                1 => ("x.WAR".into(), stored_zip(&entries), 1),
                2 => ("x.tar".into(), tar(&entries), 1),
                _ => (format!("{name}.gz"), gzip(&bytes), 0),
            };
            (name, bytes, count) = (next, packed, count + more);
        }
        assert_eq!(classes(&inspect(&bytes, &[])), ("ok", count));
        let tree = &hints(["size", "-", "--format=json"]).feed(&bytes).json()["tree"];
        assert_eq!(tree["stored"], bytes.len());
        assert_sums(tree);
    }
}

#[test]
fn a_path_reaches_into_archives() {
    let scratch = Scratch::new();
    let war = zip(&[("WEB-INF/lib/a.jar", &testdata("jvm/shop.jar"))]);
    let archive = scratch.file("all!/app.tgz", gzip(&tar(&[("app.war", &war)])));
    let items = hints(["list", &archive, "--format=json", "--filter=shop.Cart"]).succeeds().json();
    let entry = items["items"][0]["entry"].as_str().unwrap();
    assert_eq!(entry, "app.war!/WEB-INF/lib/a.jar!/shop/Cart.class");
    let report =
        hints(["inspect", &format!("{archive}!/{entry}"), "--format=json"]).succeeds().json();
    assert_eq!(
        (&report["format"], &report["size"]),
        (&json!("class"), &json!(testdata("jvm/Cart.class").len()))
    );
    let missing = hints(["list", &format!("{archive}!/app.war!/B.class")]).exits(1);
    assert!(missing.stderr.contains("app.war has no entry B.class"), "{}", missing.stderr);
}

#[test]
fn a_damaged_entry_costs_only_itself() {
    let class = testdata("jvm/Cart.class");
    let inner = zip(&[("Cut.class", &class[..200]), ("A.class", &class)]);
    let mut outer = zip(&[
        ("B.class", &class),
        ("a.jar", &inner),
        ("Empty.class", b""),
        ("cut.jar", &inner[..100]),
    ]);
    outer[37..60].fill(0xff);
    let report = inspect(&outer, &[]);
    assert_eq!(classes(&report), ("partial", 1));
    let entries: Vec<_> =
        report["problems"].as_array().unwrap().iter().map(|p| p["entry"].clone()).collect();
    assert_eq!(entries, ["B.class", "a.jar!/Cut.class", "Empty.class", "cut.jar"]);
}

#[test]
fn a_cut_download_keeps_what_came_before_the_cut() {
    let mut noise = vec![0; 300_000];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let whole = gzip(&tar(&[("A.class", &testdata("jvm/Cart.class")), ("noise.bin", &noise)]));
    assert_eq!(classes(&inspect(&whole[..200_000], &[])), ("partial", 1));
    assert_eq!(classes(&inspect(&tar(&[("noise.bin", &noise)])[..1000], &[])), ("partial", 0));
}

#[test]
fn a_cut_zip_is_not_taken_for_the_jar_stored_in_it() {
    let outer = stored_zip(&[("a.jar", &testdata("jvm/shop.jar"))]);
    assert_eq!(classes(&inspect(&outer[..outer.len() - 30], &[])), ("invalid", 0));
}

#[test]
fn facts_go_by_known_names_unless_deep() {
    let archive = zip(&[("plugin.bin", &testdata("jvm/shop.jar")), ("notes.txt", b"text")]);
    assert_eq!(classes(&inspect(&archive, &[])), ("ok", 0));
    assert_eq!(classes(&inspect(&archive, &["--deep"])), ("ok", 3));
}

#[test]
fn a_folder_is_one_container_and_a_module_in_an_archive_is_read() {
    let scratch = Scratch::new();
    scratch.file("a/b/Cart.class", testdata("jvm/Cart.class"));
    scratch.file("pkg.tgz", gzip(&tar(&[("package/m.wasm", &testdata("wasm/plain.wasm"))])));
    let report = hints(["inspect", scratch.root(), "--format=json"]).succeeds().json();
    assert_eq!((classes(&report), &report["facts"]["wasm"]["functions"]), (("ok", 1), &json!(5)));
}

#[test]
fn many_entries_give_the_same_bytes_on_any_number_of_threads() {
    let class = testdata("jvm/Cart.class");
    let names: Vec<String> = (0..5000)
        .map(|i| {
            format!(
                "p{}/{}/C{i}.{}",
                i % 7,
                "x".repeat(120),
                ["class", "txt"][usize::from(i % 10 > 0)]
            )
        })
        .collect();
    let entries: Vec<_> = names
        .iter()
        .map(|name| (&**name, if name.ends_with("txt") { &b"-"[..] } else { &class }))
        .collect();
    for archive in [stored_zip(&entries), tar(&entries)] {
        let report = inspect(&archive, &[]);
        assert_eq!((classes(&report), &report["entries"]), (("ok", 500), &json!(5000)));
        let [one, four] = ["1", "4"]
            .map(|jobs| hints(["list", "-", "--format=csv", "-j", jobs]).feed(&archive).stdout);
        assert!(one == four && one.len() > 500 * 120);
    }
}

#[test]
fn each_limit_on_archives_refuses_the_whole_input_and_names_its_flag() {
    let class = testdata("jvm/Cart.class");
    let inner = zip(&[("A.class", &class), ("B.class", &class)]);
    let archive = zip(&[("C.class", &class), ("a.jar", &inner)]);
    // What comes on standard input counts too.
    let unpacked = archive.len() + 3 * class.len() + inner.len();
    for (flag, enough) in [("--max-entries", 4), ("--max-depth", 2), ("--max-unpacked", unpacked)] {
        assert_eq!(classes(&inspect(&archive, &[flag, &enough.to_string()])), ("ok", 3), "{flag}");
        let refused = inspect(&archive, &[flag, &(enough - 1).to_string()]);
        assert_eq!(
            (&refused["status"], &refused["facts"]),
            (&json!("limit"), &json!({})),
            "{flag}"
        );
        assert!(refused["problems"][0]["message"].as_str().unwrap().ends_with(flag));
    }
}

#[test]
fn endless_nesting_meets_the_default_depth() {
    let onion = (0..40).fold(b"core".to_vec(), |bytes, _| gzip(&bytes));
    assert_eq!(classes(&inspect(&onion, &[])), ("limit", 0));
}

#[test]
fn a_compressed_module_is_read_and_comes_out_plain() {
    let scratch = Scratch::new();
    let plain = hints(["inject", "testdata/wasm/plain.wasm", "--set=all=eager"]).succeeds().stdout;
    let gz = scratch.file("m.wasm.gz", gzip(&testdata("wasm/plain.wasm")));
    for (path, compression) in [(&*gz, "gzip"), ("testdata/containers/plain.wasm.br", "brotli")] {
        let ran = hints(["inject", path, "--set=all=eager"]).succeeds();
        assert_eq!(ran.stdout, plain);
        assert!(
            ran.stderr
                .contains(&format!("compressed with {compression}; standard output is a plain"))
        );
    }
    let cut = hints(["read", "-"]).feed(&gzip(&plain)[..40]);
    assert!(cut.code == 1 && cut.stderr.contains("damaged gzip data"), "{}", cut.stderr);
}

#[test]
fn the_root_stores_a_companion_too() {
    let [data, module] = ["il2cpp/Build/Game.data.gz", "il2cpp/Build/Game.wasm"];
    for by in ["--by=structure", "--by=owner"] {
        let mut size = hints(["size", data, "--with", module, by, "--format=json"]);
        let tree = &size.current_dir("testdata").succeeds().json()["tree"];
        assert_eq!(tree["stored"], testdata(data).len() + testdata(module).len());
        assert_sums(tree);
    }
}

#[test]
fn a_problem_in_a_folder_has_a_path_that_can_be_used() {
    let scratch = Scratch::new();
    let path = scratch.file("a/b.jar", zip(&[("C.class", b"no")]));
    let ran = hints(["check", scratch.root()]).exits(1);
    assert!(ran.text().contains(&format!("{path}!/C.class: ")), "{}", ran.text());
}

#[test]
fn a_folder_in_an_archive_is_not_called_missing() {
    for path in ["testdata/jvm/shop.jar!/shop", "testdata/jvm/shop.jar!/shop/"] {
        let ran = hints(["read", path]).exits(1);
        assert!(ran.stderr.contains("it is a folder, and a file is needed"), "{}", ran.stderr);
    }
}

#[test]
fn bytes_in_no_entry_are_called_headers_only_if_they_are() {
    let size = |bytes: &[u8]| hints(["size", "-", "--depth=1"]).feed(bytes).text();
    let whole = tar(&[("a.txt", &[b'a'; 2000])]);
    assert!(size(&whole).contains("(archive headers)"));
    assert!(size(&whole[..1500]).contains("(headers and unread entries)"));
    assert!(size(&testdata("dotnet/Shop.bundle")).contains("(native host and manifest)"));
}

#[test]
fn a_file_that_came_in_place_of_a_binary_is_named_for_what_it_is() {
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    for (name, content, cause) in [
        ("a.jar", pointer, "Git LFS pointer"),
        ("a.WASM", "<!DOCTYPE html>", "error page"),
        ("a.wasm", "(module)", "text format"),
        ("a.dll", "", "it is empty"),
    ] {
        let scratch = Scratch::new();
        for path in [&scratch.file(name, content), scratch.root()] {
            let ran = hints(["size", path]).exits(1);
            assert!(ran.stderr.contains(cause), "{path}: {}", ran.stderr);
        }
    }
    let scratch = Scratch::new();
    let problems = |name, content| {
        hints(["batch", &scratch.file(name, content)]).succeeds().json()["problems"].to_string()
    };
    assert!(problems("a.wat", "(module)").contains("text format"));
    assert_eq!(problems("index.html", "<!DOCTYPE html>"), "[]");
}

#[test]
fn a_link_in_a_zip_is_no_damage() {
    let plain = zip(&[("Cart.class", &testdata("jvm/Cart.class"))]);
    let mut writer = ::zip::ZipWriter::new_append(std::io::Cursor::new(plain)).unwrap();
    writer
        .add_symlink("Link.class", "Cart.class", ::zip::write::SimpleFileOptions::default())
        .unwrap();
    let report = inspect(&writer.finish().unwrap().into_inner(), &[]);
    assert_eq!(classes(&report), ("ok", 1));
    assert_eq!(report["problems"][0]["message"], "Link.class is a symbolic link, and is not read");
}

#[test]
fn a_module_in_an_archive_is_read_by_the_name_that_other_tools_list() {
    let (scratch, demo) = (Scratch::new(), testdata("wasm/demo.wasm"));
    let archive = scratch.file("a.zip", zip(&[("lib\\a.wasm", &demo), ("b.wasm", &demo)]));
    let stripped = |path: &str| hints(["strip", path]).succeeds().stdout;
    for entry in ["lib/a.wasm", "./b.wasm"] {
        assert_eq!(stripped(&format!("{archive}!/{entry}")), stripped("testdata/wasm/demo.wasm"));
    }
    assert!(hints(["list", &archive]).succeeds().text().contains("entry=b.wasm"));
}
