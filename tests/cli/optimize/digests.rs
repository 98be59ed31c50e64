//! The digests that a site holds of its own files are those of the new files.

use super::*;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use md5::Md5;
use sha1::Sha1;
use sha2::{Sha384, Sha512};

fn hex<D: Digest>(text: &str) -> String {
    D::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn base64<D: Digest>(text: &str) -> String {
    BASE64_STANDARD.encode(D::digest(text))
}

/// Optimizes the site, and gives the new texts of its page and its script, which both differ from the old.
#[track_caller]
fn changed(scratch: &Scratch) -> [String; 2] {
    optimized(scratch, &[]);
    ["index.html", "app.js"].map(|name| {
        let new = written(scratch, name);
        assert_ne!(new, fs::read_to_string(scratch.path(&format!("dist/{name}"))).unwrap());
        new
    })
}

#[test]
fn each_algorithm_is_followed_in_hex_and_in_base64() {
    const STYLE: &str = "p { color: red }";
    let list = |page: &str, script: &str| {
        let in_hex = [hex::<Md5>, hex::<Sha1>, hex::<Sha256>];
        let in_base64 = [base64::<Sha256>, base64::<Sha384>, base64::<Sha512>];
        let of =
            |text| json!([in_hex.map(|digest| digest(text)), hex::<Sha256>(text).to_uppercase()]);
        let integrity = in_base64.map(|digest| digest(page));
        json!({"page": of(page), "script": of(script), "style": of(STYLE), "integrity": integrity})
    };
    let scratch = script_site(GLUE);
    scratch.file("dist/style.css", STYLE);
    let places = [("list.json", ""), ("precache.js", "self.list = "), ("app.webmanifest", " ")];
    for (name, head) in places {
        scratch.file(&format!("dist/{name}"), format!("{head}{}", list(PAGE, GLUE)));
    }
    let [page, script] = changed(&scratch);
    for (name, head) in places {
        assert_eq!(written(&scratch, name), format!("{head}{}", list(&page, &script)));
    }
}

#[test]
fn a_digest_with_the_escapes_of_json_is_followed() {
    let has_both = |page: &String| ['+', '/'].iter().all(|it| base64::<Sha256>(page).contains(*it));
    let old = (0..).map(|number| format!("{PAGE}{number}")).find(has_both).unwrap();
    // PHP escapes the one character, and .NET the other.
    for (plain, escaped) in [("/", r"\/"), ("+", r"\u002B")] {
        let scratch = script_site(GLUE);
        scratch.file("dist/index.html", &old);
        let digest = base64::<Sha256>(&old).replace(plain, escaped);
        scratch.file("dist/list.json", format!(r#"{{"hash": "sha256-{digest}"}}"#));
        let [page, _] = changed(&scratch);
        let list: Value = written(&scratch, "list.json").parse().unwrap();
        assert_eq!(
            list,
            json!({"hash": format!("sha256-{}", base64::<Sha256>(&page))}),
            "{escaped}"
        );
    }
}

#[test]
fn a_digest_keeps_its_alphabet_even_if_the_old_one_fits_both() {
    let list = |page: &str| {
        let usual = [base64::<Sha256>(page), format!("sha384-{}", base64::<Sha384>(page))];
        json!([usual, BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(page))]).to_string()
    };
    let pages = (0..).map(|number| format!("{PAGE}{number}"));
    for old in pages.filter(|page| !list(page).contains(['+', '/'])).take(3) {
        let scratch = script_site(GLUE);
        scratch.file("dist/index.html", &old);
        scratch.file("dist/list.json", list(&old));
        let [page, _] = changed(&scratch);
        assert_eq!(written(&scratch, "list.json"), list(&page));
    }
}

#[test]
fn a_list_of_a_list_is_followed_and_so_are_their_compressed_siblings() {
    let inner = |script: &str| format!("app.js {}\n", hex::<Md5>(script));
    let outer =
        |script: &str| json!([format!("sha384-{}", base64::<Sha384>(&inner(script)))]).to_string();
    let scratch = script_site(GLUE);
    // The outer list comes first by its name, so one pass over the files would not do.
    scratch.file("dist/a.json", outer(GLUE));
    scratch.file("dist/b.txt", inner(GLUE));
    let siblings = ["a.json.gz", "a.json.br", "b.txt.br", "app.js.gz"];
    for name in siblings.iter().chain(&["a.json.zst"]) {
        scratch.file(&format!("dist/{name}"), "old");
    }
    let [_, script] = changed(&scratch);
    assert_eq!(written(&scratch, "b.txt"), inner(&script));
    assert_eq!(written(&scratch, "a.json"), outer(&script));
    let files = tree(&scratch.path("fast"));
    for name in siblings {
        let (stem, plain) = unpacked(name, &files[name]).unwrap();
        assert!(plain == files[stem], "{name}");
    }
    assert!(!files.contains_key("a.json.zst"));
}

#[test]
fn the_digest_of_a_compressed_sibling_stays_right() {
    let (scratch, mut packed) = (script_site(GLUE), Vec::new());
    flate2::read::GzEncoder::new(GLUE.as_bytes(), Default::default())
        .read_to_end(&mut packed)
        .unwrap();
    let list = |packed: &[u8]| format!("app.js.gz {:x}\n", Sha256::digest(packed));
    scratch.file("dist/app.js.gz", &packed);
    scratch.file("dist/list.txt", list(&packed));
    optimized(&scratch, &[]);
    named(&scratch, "app.first-", ".wasm");
    assert_eq!(written(&scratch, "list.txt"), list(&tree(&scratch.path("fast"))["app.js.gz"]));
}

#[test]
fn two_pages_that_were_the_same_both_keep_a_right_digest() {
    // Only the recorded page would get the tag of the early start.
    let pages = ["404.html", "index.html"];
    let scratch = script_site(GLUE);
    scratch.file("dist/404.html", PAGE);
    let list = |text: &dyn Fn(&str) -> String| {
        Value::from_iter(pages.map(|name| (name, hex::<Sha1>(&text(name))))).to_string()
    };
    scratch.file("dist/list.json", list(&|_| PAGE.into()));
    changed(&scratch);
    assert_eq!(written(&scratch, "list.json"), list(&|name| written(&scratch, name)));
}

#[test]
fn a_script_whose_integrity_is_checked_stays_as_it_is_and_its_page_takes_the_loader() {
    let tag = format!("<script src=app.js integrity=sha384-{}></script>", base64::<Sha384>(GLUE));
    let scratch = script_site(GLUE);
    scratch.file("dist/index.html", &tag);
    optimized(&scratch, &["--no-early-start"]);
    assert_eq!(written(&scratch, "app.js"), GLUE);
    let page = written(&scratch, "index.html");
    assert!(
        page.contains(&named(&scratch, "hints-loader", ".js")) && page.ends_with(&tag),
        "{page}"
    );
}
