//! What `optimize --from` writes and refuses. No engine is needed for these.

use super::*;
use base64::Engine;
use std::io::Read;

const PAGE: &str = "<!doctype html><title>App</title><script src=app.js></script>";

fn page(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(&format!("fast/{name}"))).unwrap()
}

#[track_caller]
fn refused(ran: Ran, code: i32, reason: &str) {
    assert!(ran.code == code && ran.stderr.contains(reason), "{}: {}", ran.code, ran.stderr);
}

#[test]
fn the_result_is_the_old_site_plus_files_and_the_same_every_time() {
    let scratch = app_site(PAGE);
    scratch.file("dist/docs/deep/index.html", PAGE);
    scratch.file("dist/fragment.html", "<p><script>1</script>");
    let before = tree(&scratch.path("dist"));
    assert!(optimized(&scratch, &[]).text().contains("(split, data last, warm-up, early start)"));
    let (first, loader) = (tree(&scratch.path("fast")), named(&scratch, "hints-loader", ".js"));
    for (name, old) in &before {
        let tag = match &name[..] {
            "index.html" => format!(r#"<script src="{loader}" data-page="0"></script>"#),
            "docs/deep/index.html" => format!(r#"<script src="../../{loader}"></script>"#),
            _ => String::new(),
        };
        let at = if tag.is_empty() { 0 } else { PAGE.find("<script").unwrap() };
        assert_eq!(first[name], [&old[..at], tag.as_bytes(), &old[at..]].concat(), "{name}");
    }
    for role in ["first", "data", "rest"] {
        let name = named(&scratch, &format!("app.{role}-"), ".wasm");
        assert_eq!(
            name,
            format!("app.{role}-{:.16}.wasm", format!("{:x}", Sha256::digest(&first[&name])))
        );
        hints(["check", &scratch.path(&format!("fast/{name}"))]).succeeds();
    }
    scratch.file("fast/docs/.DS_Store", "");
    optimized(&scratch, &[]);
    assert!(tree(&scratch.path("fast")) == first && tree(&scratch.path("dist")) == before);

    let mut compressed = Vec::new();
    let mut gzip = flate2::read::GzEncoder::new(&first[&loader][..], Default::default());
    gzip.read_to_end(&mut compressed).unwrap();
    assert!(compressed.len() <= 5000, "{}", compressed.len());
}

#[test]
fn each_lever_can_be_turned_off_and_a_small_module_is_left_alone() {
    let scratch = app_site(PAGE);
    for (flag, gone) in
        [("--no-split", ".rest-"), ("--no-data-last", ".data-"), ("--no-warmup", "warm-up")]
    {
        optimized(&scratch, &[flag]);
        assert!(tree(&scratch.path("fast")).keys().all(|name| !name.contains(gone)), "{flag}");
    }
    optimized(&scratch, &["--no-early-start"]);
    assert!(!page(&scratch, "index.html").contains("data-page"));

    assert!(
        optimize(&scratch, &[])
            .text()
            .contains("app.wasm: left alone, since it is too small to gain")
    );
    let mut copy = tree(&scratch.path("fast"));
    copy.remove(".hints-optimize.json").unwrap();
    assert!(copy == tree(&scratch.path("dist")));
}

#[test]
fn a_module_that_is_no_file_is_left_alone_with_the_cause() {
    let scratch = app_site(PAGE);
    let recorded = fs::read_to_string(scratch.path("app.profile")).unwrap();
    for (source, cause) in
        [(r#""base64_in":"index.html","#, "no file of its own"), ("", "Decompression Fallback")]
    {
        let changed = recorded.replace(r#"{"file":"app.wasm","#, &format!("{{{source}"));
        scratch.file("app.profile", changed);
        assert!(optimized(&scratch, &[]).text().contains(cause), "{cause}");
    }
}

#[test]
fn a_stale_profile_is_refused() {
    let scratch = app_site(PAGE);
    // The code is the same, and only the data differs.
    scratch.file("dist/app.wasm", wat::parse_str(APP.replace("2a", "2b")).unwrap());
    refused(optimize(&scratch, &[]), 1, "stale: app.wasm has changed");
    fs::rename(scratch.path("dist/app.wasm"), scratch.path("dist/app-2.wasm")).unwrap();
    refused(optimize(&scratch, &[]), 1, "stale: app.wasm is not in the site");
    scratch.file("app.profile", crate::support::testdata("pgo/filter.profile"));
    refused(optimize(&scratch, &[]), 1, "hints record SITE");
    assert_eq!(fs::read_dir(scratch.root()).unwrap().count(), 2);
}

#[test]
fn no_folder_or_file_of_the_user_is_replaced() {
    let scratch = app_site(PAGE);
    let to = |site: &str, output: &str| {
        hints(["optimize", site, "--from", "app.profile", "-o", output])
            .current_dir(scratch.root())
            .run()
    };
    optimized(&scratch, &[]);
    refused(to("fast", "faster"), 1, "optimized already");
    scratch.file("fast/mine.txt", "");
    scratch.file("other/mine.txt", "");
    let before = tree(scratch.root());
    for output in ["dist", "dist/fast", ".", "fast", "other", "app.profile"] {
        assert_ne!(to("dist", output).code, 0, "{output}");
    }
    assert!(to("dist", "fast").stderr.contains("fast has a file, mine.txt, that hints did not"));
    assert!(tree(scratch.root()) == before);
}

#[test]
fn an_option_that_is_likely_a_slip_gets_a_warning() {
    let scratch = app_site(PAGE);
    for (option, warning) in [
        ("--max-part=3", "parts of 3 B make very many files"),
        ("--max-part=100MB", "--max-part is taken as 6.5 MB"),
        ("--header=Cache-Control: no-store", "--header has no effect"),
    ] {
        assert!(optimized(&scratch, &[option]).stderr.contains(warning), "{option}");
    }
    assert!(!optimized(&scratch, &["--max-part=500kB"]).stderr.contains("warning"));
}

#[test]
fn the_tag_for_a_server_s_pages_has_the_base_path() {
    let scratch = app_site(PAGE);
    let note = optimized(&scratch, &["--base=a&b"]).stderr;
    let loader = named(&scratch, "hints-loader", ".js");
    assert!(note.contains(&format!(r#"<script src="/a&amp;b/{loader}" data-page="0">"#)), "{note}");
}

#[test]
fn a_recording_without_a_module_is_named_as_the_cause_of_a_plain_copy() {
    let scratch = app_site(PAGE);
    let recorded = fs::read(scratch.path("app.profile")).unwrap();
    let mut profile: serde_json::Value = serde_json::from_slice(&recorded).unwrap();
    profile["modules"] = serde_json::json!([]);
    scratch.file("app.profile", profile.to_string());
    assert!(optimized(&scratch, &[]).stderr.contains("ended before any Wasm module ran"));
}

#[test]
fn compressed_siblings_stay_right() {
    let scratch = app_site(PAGE);
    for name in ["app.wasm.br", "index.html.gz", "index.html.br", "index.html.zst"] {
        scratch.file(&format!("dist/{name}"), "old");
    }
    optimized(&scratch, &[]);
    let (files, mut checked) = (tree(&scratch.path("fast")), 0);
    for (name, bytes) in files.iter().filter(|(name, _)| *name != "app.wasm.br") {
        let mut plain = Vec::new();
        let (stem, _) = match name.rsplit_once('.').unwrap() {
            (stem, "gz") => {
                (stem, flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut plain).unwrap())
            }
            (stem, "br") => {
                (stem, brotli::Decompressor::new(&bytes[..], 4096).read_to_end(&mut plain).unwrap())
            }
            _ => continue,
        };
        assert!(plain == files[stem], "{name}");
        checked += 1;
    }
    // The three parts have one each, and the page and the two scripts have both.
    assert!(checked == 9 && !files.contains_key("index.html.zst"), "{:?}", files.keys());
}

#[test]
fn the_tag_fits_the_page_however_that_is_written() {
    for (html, root, more) in [
        (
            "\u{feff}<!DOCTYPE html>\r\n<HTML><HEAD><META charset=utf-8>\r\n|<SCRIPT SRC=a.js></SCRIPT>",
            "",
            "",
        ),
        ("<!-- <script> --><title><script></title>|<body><script>1</script>", "", ""),
        (r#"<head>|<script type="module" src="/my/app/a.js?v=1"></script>"#, "/my/app/", ""),
        (r#"<head>|<base href="/shop/"><script src="a.js"></script>"#, "/shop/", ""),
        (r#"|<script src="https://example.com/lib/a.js"></script>"#, "", ""),
        (
            r#"|<meta http-equiv=Content-Security-Policy content="script-src 'self'"><script></script>"#,
            "",
            "",
        ),
        (
            r#"|<meta http-equiv=content-security-policy content="default-src 'self'; worker-src 'none'"><script></script>"#,
            "",
            " data-no-workers",
        ),
    ] {
        let scratch = app_site(&html.replace('|', ""));
        scratch.file("dist/a.js", "");
        optimized(&scratch, &[]);
        let loader = named(&scratch, "hints-loader", ".js");
        let tag = format!(r#"<script src="{root}{loader}" data-page="0"{more}></script>"#);
        assert_eq!(page(&scratch, "index.html"), html.replace('|', &tag));
    }
}

#[test]
fn a_preload_names_the_first_part_with_its_own_digest() {
    let link =
        r#"<link rel="Preload" href="./app.wasm?v=2" as=fetch crossorigin integrity="sha384-old">"#;
    let scratch = app_site(&format!("{link}<script nonce=N0 src=a.js></script>"));
    optimized(&scratch, &[]);
    let [loader, first] = [("hints-loader", ".js"), (".first-", ".wasm")].map(|(part, end)| {
        let name = named(&scratch, part, end);
        let digest = Sha256::digest(fs::read(scratch.path(&format!("fast/{name}"))).unwrap());
        (name, format!("sha256-{}", base64::prelude::BASE64_STANDARD.encode(digest)))
    });
    let expected = format!(
        r#"<script src="{}" integrity="{}" crossorigin nonce="N0" data-page="0"></script><link as="fetch" crossorigin href="./{}" integrity="{}" rel="Preload"><script"#,
        loader.0, loader.1, first.0, first.1
    );
    assert!(
        page(&scratch, "index.html").starts_with(&expected),
        "{}",
        page(&scratch, "index.html")
    );
}
