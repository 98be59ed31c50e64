//! After an edit, nothing in a module or beside it describes the old one.

use crate::hints_fixtures::*;
use crate::pack::{gzip, zip};
use crate::support::{Ran, Run, Scratch, hints, testdata};
use base64::Engine;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use wasmparser::{Parser, Payload};

const URL: &str = "sourceMappingURL";
const INJECT: &str = "inject app.wasm --set=all=eager -o";

fn run(scratch: &Scratch, line: &str) -> Ran {
    hints(line.split(' ')).current_dir(scratch.root()).run()
}

#[track_caller]
fn succeeds(scratch: &Scratch, line: &str) -> String {
    let ran = run(scratch, line);
    assert_eq!(ran.code, 0, "{line}: {}", ran.stderr);
    ran.stderr
}

fn files(scratch: &Scratch) -> BTreeMap<std::path::PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(scratch.root()).into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[track_caller]
fn changes_nothing(scratch: &Scratch, line: &str, code: i32, cause: &str) {
    let before = files(scratch);
    refused(run(scratch, line), code, cause);
    assert!(files(scratch) == before, "{line}");
}

fn load(scratch: &Scratch, name: &str) -> Vec<u8> {
    fs::read(scratch.path(name)).unwrap()
}

fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

fn unbrotli(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    brotli::Decompressor::new(bytes, 4096).read_to_end(&mut plain).unwrap();
    plain
}

fn custom(module: &[u8], name: &str) -> Option<Vec<u8>> {
    Parser::new(0).parse_all(module).find_map(|payload| match payload.unwrap() {
        Payload::CustomSection(section) if section.name() == name => Some(section.data().into()),
        _ => None,
    })
}

fn url_of(module: &[u8]) -> Option<String> {
    Some(wasmparser::BinaryReader::new(&custom(module, URL)?, 0).read_string().unwrap().into())
}

fn linked(url: &str, place: &str) -> Vec<u8> {
    let mut payload = Vec::new();
    wasm_encoder::Encode::encode(url, &mut payload);
    plain_with(&[(URL, place, &payload)])
}

/// The source map that marks the start of each function.
fn map_of(module: &[u8]) -> String {
    let (mut segments, mut last) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(module) {
        let Payload::CodeSectionEntry(body) = payload.unwrap() else { continue };
        let (start, mut column) = (body.range().start as i64, Vec::new());
        vlq::encode(start - std::mem::replace(&mut last, start), &mut column).unwrap();
        segments.push(String::from_utf8(column).unwrap() + "ACA");
    }
    json!({"version": 3, "sources": ["a.c"], "mappings": segments.join(",")}).to_string()
}

#[track_caller]
fn assert_fits(scratch: &Scratch, module: &str, map: &str) {
    assert_eq!(String::from_utf8(load(scratch, map)).unwrap(), map_of(&load(scratch, module)));
}

fn mapped(module: Vec<u8>, map: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.file(map, map_of(&module));
    scratch.file("app.wasm", module);
    scratch
}

#[test]
fn a_map_is_found_and_follows_an_edit_in_place() {
    for (module, map) in [
        (plain(), "app.wasm.map"),
        (linked("app.wasm.map", "after last"), "app.wasm.map"),
        (linked("./maps/a%20b.map?v=2", "before first"), "maps/a b.map"),
        (linked("https://host.test/js/app.map", "after last"), "app.map"),
    ] {
        let scratch = mapped(module.clone(), map);
        scratch.file(&format!("{map}.gz"), "old");
        assert!(succeeds(&scratch, &format!("{INJECT} app.wasm")).contains(map));
        assert_fits(&scratch, "app.wasm", map);
        assert_eq!(gunzip(&load(&scratch, &format!("{map}.gz"))), load(&scratch, map));
        succeeds(&scratch, "strip app.wasm -o app.wasm");
        assert_fits(&scratch, "app.wasm", map);
        assert_eq!(load(&scratch, "app.wasm"), module);
    }
}

#[test]
fn a_new_module_gets_a_map_of_its_own_and_names_it() {
    for place in ["before first", "after last"] {
        let scratch = mapped(linked("app.wasm.map", place), "app.wasm.map");
        scratch.file("dist/app.wasm.map", load(&scratch, "app.wasm.map"));
        fs::copy(scratch.path("app.wasm"), scratch.path("copy.wasm")).unwrap();
        for (line, output, url) in [
            (format!("{INJECT} faster.wasm"), "faster.wasm", "faster.wasm.map"),
            (format!("{INJECT} dist/app.wasm"), "dist/app.wasm", "app.wasm.map"),
            // The code does not move here, but the last map must not stay.
            ("strip app.wasm -o dist/app.wasm".into(), "dist/app.wasm", "app.wasm.map"),
            ("inject copy.wasm --set=1=eager -o copy.wasm".into(), "copy.wasm", "copy.wasm.map"),
        ] {
            succeeds(&scratch, &line);
            assert_eq!(url_of(&load(&scratch, output)).unwrap(), url);
            assert_fits(&scratch, output, &format!("{output}.map"));
            assert_fits(&scratch, "app.wasm", "app.wasm.map");
        }
    }
}

#[test]
fn a_map_is_found_in_an_archive_and_beside_a_compressed_module() {
    let (scratch, module) = (Scratch::new(), plain());
    let map = map_of(&module);
    scratch.file("a.zip", zip(&[("d/app.wasm", &module[..]), ("d/app.wasm.map", map.as_bytes())]));
    scratch.file("app.wasm.gz", gzip(&module));
    scratch.file("app.wasm.map", map);
    for (input, output) in [("a.zip!/d/app.wasm", "one.wasm"), ("app.wasm.gz", "two.wasm")] {
        succeeds(&scratch, &format!("inject {input} --set=all=eager -o {output}"));
        assert_fits(&scratch, output, &format!("{output}.map"));
    }
}

#[test]
fn a_map_inside_the_module_follows() {
    let base64 = base64::engine::general_purpose::STANDARD;
    let url = format!("data:application/json;base64,{}", base64.encode(map_of(&plain())));
    let hinted = inject(&linked(&url, "after last"), &["--set=all=eager"]);
    let map = base64.decode(url_of(&hinted).unwrap().split_once(',').unwrap().1).unwrap();
    assert_eq!(map, map_of(&hinted).as_bytes());
}

#[test]
fn a_file_that_is_not_the_modules_own_map_is_neither_lost_nor_left_stale() {
    let scratch = mapped(linked("out.wasm.map", "after last"), "out.wasm.map");
    changes_nothing(&scratch, &format!("{INJECT} out.wasm"), 2, "is the source map of app.wasm");
    changes_nothing(&scratch, &format!("{INJECT} out.wasm.map"), 2, "both an input");
    scratch.file("linked.wasm.map", "Addr Off Size Out In Symbol");
    changes_nothing(&scratch, &format!("{INJECT} linked.wasm"), 2, "would be lost");
    scratch.file("app.wasm", plain());
    changes_nothing(&scratch, &format!("{INJECT} out.wasm"), 2, "would not fit the output");
    succeeds(&scratch, &format!("{INJECT} linked.wasm"));
    succeeds(&scratch, "strip linked.wasm -o linked.wasm");
    assert!(load(&scratch, "linked.wasm.map").starts_with(b"Addr"));
}

#[test]
fn what_cannot_follow_is_left_out_but_not_from_the_only_copy() {
    let with = |name, place| plain_with(&[(name, place, b"\x01x")]);
    for (module, name, flags) in [
        (linked("https://host.test/a.map", "after last"), URL, ""),
        (linked("../app.wasm.map", "after last"), URL, ""),
        (with("signature", "before first"), "signature", ""),
        (with(".debug_line", "after last"), ".debug_line", " --warmup=w.mjs"),
        (with("external_debug_info", "after last"), "external_debug_info", " --warmup=w.mjs"),
        (with("build_id", "after last"), "build_id", " --warmup=w.mjs"),
    ] {
        let scratch = Scratch::new();
        scratch.file("app.wasm.map", map_of(&module));
        scratch.file("d/app.wasm", &module);
        let line = format!("inject d/app.wasm --set=all=eager{flags} -o");
        changes_nothing(&scratch, &format!("{line} d/app.wasm"), 2, "--drop-stale");
        // An edit that leaves it true leaves it in.
        assert_eq!(strip(&module), module);
        let kept = custom(&inject(&module, &["--set=all=eager"]), name);
        assert_eq!(kept.is_some(), !flags.is_empty(), "{name}");
        assert!(succeeds(&scratch, &format!("{line} out.wasm")).contains("is left out"));
        succeeds(&scratch, &format!("{line} d/app.wasm --drop-stale"));
        for output in ["out.wasm", "d/app.wasm"] {
            assert_eq!(custom(&load(&scratch, output), name), None, "{name} in {output}");
        }
    }
}

#[test]
fn each_command_compresses_the_copies_of_its_outputs_anew() {
    let scratch = Scratch::new();
    scratch.file("app.wasm", demo());
    scratch.file("Shop.dll", testdata("dotnet/Shop.dll"));
    scratch.file("body.il", "ldc.i4.1\nret");
    scratch.file("start.profile", testdata("jit-profile/with-nul.profile"));
    scratch.file("w.mjs", "");
    for (line, output) in [
        ("strip app.wasm -o app.wasm", "app.wasm"),
        ("inject app.wasm --set=all=eager -o app.wasm", "app.wasm"),
        ("inject app.wasm --set=all=eager --warmup w.mjs -o warm.wasm", "w.mjs"),
        ("patch Shop.dll --method=Tax --il body.il -o Shop.dll", "Shop.dll"),
        ("profile repair start.profile -o start.profile", "start.profile"),
    ] {
        let copies = ["gz", "br", "zst"].map(|suffix| format!("{output}.{suffix}"));
        let [.., zstandard] = copies.each_ref().map(|copy| scratch.file(copy, "old"));
        let said = succeeds(&scratch, line);
        assert!(copies.iter().all(|copy| said.contains(copy)), "{said}");
        assert_eq!(gunzip(&load(&scratch, &copies[0])), load(&scratch, output), "{line}");
        assert_eq!(unbrotli(&load(&scratch, &copies[1])), load(&scratch, output), "{line}");
        assert!(!fs::exists(zstandard).unwrap());
    }
}

#[test]
fn a_copy_goes_only_with_its_file_and_with_all_the_outputs() {
    let scratch = mapped(plain(), "in.map");
    scratch.file("out.wasm.gz", gzip(&plain()));
    changes_nothing(&scratch, &format!("{INJECT} out.wasm"), 2, "the only copy");
    scratch.file("out.wasm", plain());
    scratch.file("out.wasm.zst", "old");
    changes_nothing(&scratch, "strip out.wasm.gz -o out.wasm", 2, "is an input");
    changes_nothing(&scratch, &format!("{INJECT} new.wasm.zst"), 2, "not be compressed");
    #[cfg(target_os = "linux")]
    {
        let line = format!("{INJECT} out.wasm --source-map in.map --source-map-output /dev/full");
        changes_nothing(&scratch, &line, 1, "cannot write");
        let link = |to, name| std::os::unix::fs::symlink(to, scratch.path(name)).unwrap();
        link("out.wasm.gz", "app.wasm.gz");
        changes_nothing(&scratch, &format!("{INJECT} app.wasm"), 2, "is a link");
        link("out.wasm", "current.wasm");
        link("out.wasm.gz", "current.wasm.gz");
        succeeds(&scratch, &format!("{INJECT} current.wasm"));
        assert_eq!(gunzip(&load(&scratch, "out.wasm.gz")), load(&scratch, "out.wasm"));
    }
}

#[test]
fn an_output_is_compressed_as_its_name_says_or_as_it_was() {
    let (scratch, hinted) = (Scratch::new(), inject(&plain(), &["--set=all=eager"]));
    scratch.file("app.wasm", plain());
    succeeds(&scratch, &format!("{INJECT} a.wasm.br"));
    assert_eq!(unbrotli(&load(&scratch, "a.wasm.br")), hinted);
    for copy in ["a.wasm.gz", "app.wasm.gz"] {
        changes_nothing(&scratch, &format!("{INJECT} {copy}"), 2, "for one address");
    }
    succeeds(&scratch, &format!("{INJECT} c.wasm.gz"));
    assert_eq!(gunzip(&load(&scratch, "c.wasm.gz")), hinted);
    scratch.file("app.wasm", gzip(&plain()));
    assert!(succeeds(&scratch, &format!("{INJECT} b.wasm")).contains("b.wasm is a plain module"));
    succeeds(&scratch, &format!("{INJECT} app.wasm"));
    assert_eq!(
        (gunzip(&load(&scratch, "app.wasm")), load(&scratch, "b.wasm")),
        (hinted.clone(), hinted)
    );

    // Unity's loader looks for these bytes at the start.
    succeeds(&scratch, "strip a.wasm.br -o br.unityweb");
    succeeds(&scratch, "strip c.wasm.gz -o gz.unityweb");
    let (brotli, gzip) = (load(&scratch, "br.unityweb"), load(&scratch, "gz.unityweb"));
    assert!(brotli.starts_with(b"\x6f\x8d\x00UnityWeb Compressed Content (brotli)"));
    assert!(gzip[3] == 0x10 && gzip[10..].starts_with(b"UnityWeb Compressed Content (gzip)\0"));
    assert_eq!((unbrotli(&brotli), gunzip(&gzip)), (plain(), plain()));
}

#[test]
fn saved_hints_go_by_name_in_another_build_even_from_an_earlier_release() {
    let module = |functions: [&str; 2]| {
        wat::parse_str(format!("(module {})", functions.map(|it| format!("(func {it})")).concat()))
            .unwrap()
    };
    let [a, b] = ["$a i32.const 1 drop", "$b i32.const 2 drop"];
    let listing = read(&inject(&module([a, b]), &["--set=a=eager"]));
    let mut older = listing.clone();
    for key in ["code_sha256", "likenesses"] {
        older["modules"][0].as_object_mut().unwrap().remove(key).unwrap();
    }
    let scratch = Scratch::new();
    let restore = |listing: &Value, functions| {
        let json = scratch.file("hints.json", listing.to_string());
        pipe("inject", &module(functions), &["--from", &json])
    };
    let nameless = [&a[3..], &b[3..]];
    let hinted = |listing, functions| {
        read(&restore(listing, functions).stdout)["modules"][0]["hints"][0]["function"].clone()
    };
    for listing in [&listing, &older] {
        let builds = [[a, b], nameless, [b, a], [b, "$a"]];
        assert_eq!(builds.map(|functions| hinted(listing, functions)), [0, 0, 1, 1]);
    }
    assert_eq!(hinted(&listing, [nameless[1], nameless[0]]), 1);
    refused(restore(&older, ["", nameless[0]]), 1, "function 0 of 5 bytes, not 2");
}
