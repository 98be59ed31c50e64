//! What `optimize` changes in a site's pages: the loader's tag, the early start and the preloads.

use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};

/// The tag of the one loader in `fast`, with this before its name and these attributes after its digest.
#[track_caller]
fn tag(scratch: &Scratch, root: &str, more: &str) -> String {
    ["hints-loader", "hints-early"]
        .map(|it| tag_of(scratch, root, &named(scratch, it, ".js"), more))
        .concat()
}

fn tag_of(scratch: &Scratch, root: &str, loader: &str, more: &str) -> String {
    let digest = BASE64_STANDARD.encode(Sha256::digest(written(scratch, loader)));
    format!(r#"<script src="{root}{loader}" integrity="sha256-{digest}"{more}></script>"#)
}

/// The levers that the first module got.
fn levers(scratch: &Scratch) -> Value {
    optimized(scratch, &["--format=json"]).json()["modules"][0]["levers"].take()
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
        (
            r#"<head>|<base href="https://example.com/shop/"><script src="a.js"></script>"#,
            "https://example.com/shop/",
            " crossorigin",
        ),
        (r#"|<script src="https://example.com/lib/a.js"></script>"#, "", ""),
        (r#"|<script src="/\example.com/lib/a.js"></script>"#, "", ""),
        (r#"|<script src="../a.js"></script>"#, "", ""),
        (r#"|<script src="\my\x\..\app\a.js"></script>"#, "/my/app/", ""),
        (r#"|<script src="/my/b.js?next=/a.js"></script>"#, "", ""),
        (r#"|<base href="/shop/?a/b"><script></script>"#, "/shop/", ""),
        (r#"|<base href="/shop/deep/"><script src="../a.js"></script>"#, "/shop/", ""),
        (r#"|<base href="//example.com"><script></script>"#, "//example.com/", " crossorigin"),
        (r#"|<base href="/${BASE}/"><script src="a.js"></script>"#, "/${BASE}/", ""),
        ("|<script nonce=N0 src=a.js></script>", "", r#" nonce="N0""#),
        (
            r#"|<meta http-equiv=Content-Security-Policy content="script-src 'self'"><script></script>"#,
            "",
            "",
        ),
    ] {
        let scratch = app_site(&html.replace('|', ""));
        scratch.file("dist/a.js", "");
        optimized(&scratch, &[]);
        assert_eq!(written(&scratch, "index.html"), html.replace('|', &tag(&scratch, root, more)));
    }
}

#[test]
fn a_page_that_was_not_recorded_gets_a_tag_with_no_early_start_and_a_fragment_gets_none() {
    const FRAGMENT: &str = "<p><script>1</script>";
    let scratch = app_site(PAGE);
    scratch.file("dist/docs/deep/index.html", PAGE);
    scratch.file("dist/fragment.html", FRAGMENT);
    optimized(&scratch, &[]);
    assert_eq!(written(&scratch, "fragment.html"), FRAGMENT);
    let loader = tag_of(&scratch, "../../", &named(&scratch, "hints-loader", ".js"), "");
    for (page, tags) in [("index.html", tag(&scratch, "", "")), ("docs/deep/index.html", loader)] {
        assert_eq!(written(&scratch, page), PAGE.replace("<script", &format!("{tags}<script")));
    }
}

#[test]
fn the_tag_for_a_server_s_pages_has_the_base_path() {
    let scratch = app_site(PAGE);
    let note = optimized(&scratch, &["--base=a&b"]).stderr;
    assert!(note.contains(&tag(&scratch, "/a&amp;b/", "")), "{note}");
}

#[test]
fn a_policy_that_forbids_workers_rules_out_the_warm_up() {
    for (policy, is_warmed) in [
        ("default-src 'self'", true),
        ("default-src 'none'; worker-src 'self'", true),
        ("default-src 'self'; worker-src 'none'", false),
        ("require-trusted-types-for 'script'", false),
    ] {
        let meta = format!(r#"<meta http-equiv=content-security-policy content="{policy}">"#);
        let levers = levers(&app_site(&format!("{meta}<script></script>")));
        assert_eq!(levers.as_array().unwrap().contains(&json!("warm_up")), is_warmed, "{policy}");
    }
}

#[test]
fn a_preload_of_the_original_is_turned_off_and_any_other_stays() {
    let others = "<link rel=preload href=docs/app.wasm as=fetch><link rel=help href=app.wasm>";
    for (link, turned_off) in [
        (
            r#"<link rel="Preload" href="./app.wasm?v=2" as=fetch crossorigin integrity="sha384-old">"#,
            r#"<link as="fetch" crossorigin href="./app.wasm?v=2" integrity="sha384-old" rel="Preload" media="not all">"#,
        ),
        (
            r"<link rel=preload href=' x\%2e%2e\app.wasm'>",
            r#"<link href=" x\%2e%2e\app.wasm" rel="preload" media="not all">"#,
        ),
        (
            "<link rel=preload href=/app.wasm media=screen>",
            r#"<link href="/app.wasm" rel="preload" media="not all">"#,
        ),
    ] {
        let scratch = script_site(GLUE);
        let page = |link: &str| format!("{link}{others}<script src=app.js></script>");
        scratch.file("dist/index.html", page(link));
        // The loader is then in the script alone.
        optimized(&scratch, &["--no-early-start"]);
        assert_eq!(written(&scratch, "index.html"), page(turned_off));

        edit_use(&scratch, json!({"hazards": ["stored"]}));
        optimized(&scratch, &[]);
        assert_eq!(written(&scratch, "index.html"), page(link));
    }
}

#[test]
fn a_base_holds_for_the_preloads_after_it() {
    let page = |before: &str, after: &str| {
        format!(
            "{before}<base href=docs/><link rel=preload href=app.wasm>{after}<script src=../app.js></script>"
        )
    };
    let on = |href: &str| format!("<link rel=preload href={href}>");
    let off = |href: &str| format!(r#"<link href="{href}" rel="preload" media="not all">"#);
    let scratch = script_site(GLUE);
    scratch.file("dist/index.html", page(&on("app.wasm"), &on("../app.wasm")));
    optimized(&scratch, &["--no-early-start"]);
    assert_eq!(written(&scratch, "index.html"), page(&off("app.wasm"), &off("../app.wasm")));
}

#[test]
fn there_is_no_early_start_where_a_visitor_may_get_another_module() {
    let other = wat::parse_str("(module (func))").unwrap();
    let starts_early = |change: &dyn Fn(&Scratch)| {
        let scratch = script_site(GLUE);
        change(&scratch);
        let levers = levers(&scratch);
        assert_eq!(levers[0], "split");
        let has_lever = levers.as_array().unwrap().contains(&json!("early_start"));
        // The script has the loader, so only an early start would need a tag.
        assert_eq!(written(&scratch, "index.html") != PAGE, has_lever);
        has_lever
    };
    assert!(starts_early(&|_| {}));
    assert!(!starts_early(&|scratch| _ = scratch.file("dist/simd/app.wasm", &other)));
    assert!(!starts_early(&|scratch| {
        scratch.file("dist/other.wasm", &other);
        let second: Value =
            profile(&[("other.wasm".into(), other.clone())], &mut |_| true).parse().unwrap();
        let mut module = second["modules"][0].clone();
        module["uses"][0]["callers"] = json!(["app.js"]);
        edit_profile(scratch, |profile| profile["modules"].as_array_mut().unwrap().push(module));
    }));

    // Neither a module without code nor a compressed sibling is one that a visitor could get instead.
    let empty = wat::parse_str("(module (memory 1))").unwrap();
    assert!(starts_early(&|scratch| _ = scratch.file("dist/data.wasm", &empty)));
    assert!(starts_early(&|scratch| {
        let mut packed = Vec::new();
        flate2::read::GzEncoder::new(&app()[..], Default::default())
            .read_to_end(&mut packed)
            .unwrap();
        scratch.file("dist/app.wasm.gz", packed);
    }));
}
