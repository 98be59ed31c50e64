//! The library gives what the commands give.

use crate::support::{Run, Scratch, hints, own, testdata};
use hints::{Dialect, Injection, InstructionHint, Profile, Rules};
use std::fs;

fn example() -> (Vec<u8>, String, Profile) {
    let path = own("examples/build-script/app.profile");
    let profile = Profile::parse(fs::read(&path).unwrap()).unwrap();
    (wat::parse_file(own("examples/build-script/app.wat")).unwrap(), path, profile)
}

#[test]
fn a_profile_gives_the_same_bytes_with_each_choice() {
    let ((plain, path, profile), scratch) = (example(), Scratch::new());
    let (base, loader) = (|| Injection::new().profile(profile.clone()), scratch.path("warm.mjs"));
    let rules = Rules::new().set("price", "lazy").unwrap();
    for (flags, injection) in [
        (&[][..], base()),
        (&["--optimize-hot"], base().optimize_hot(true)),
        (&["--call-hints"], base().call_hints(true)),
        (&["--no-branch-hints"], base().branch_hints(false)),
        (&["--for=legacy"], base().dialect(Dialect::Legacy)),
        (&["--set=price=lazy"], base().rules(rules)),
        (&["--from", &path], base().profile(profile.clone())),
        (&["--warmup", &loader], base().warm_up(true)),
    ] {
        let ran = hints(["inject", "--from", &path]).args(flags).feed(&plain);
        assert_eq!(injection.apply(&plain).unwrap().bytes, ran.stdout, "{flags:?} {}", ran.stderr);
    }
    assert_eq!(fs::read_to_string(loader).unwrap(), hints::WARM_UP_SCRIPT);
}

#[test]
fn profiles_merge_and_keep_their_counts_in_a_file() {
    let (plain, _, profile) = example();
    let twice = Profile::parse(profile.clone().merge(profile).unwrap().to_json()).unwrap();
    let called = twice.called(&plain).unwrap().into_iter().map(|it| (it.name.unwrap(), it.calls));
    assert_eq!(Vec::from_iter(called), [("total".into(), 2), ("price".into(), 2000)]);
    assert!(twice.called(&testdata("wasm/plain.wasm")).is_err());
    assert!(Profile::parse(&twice.to_json()[..60]).unwrap_err().offset().is_some());
}

#[test]
fn the_json_and_the_findings_are_those_of_the_commands() {
    let demo = testdata("wasm/demo.wasm");
    let printed = hints(["read", "-", "--format=json"]).feed(&demo).text();
    assert_eq!(hints::read_json(&demo).unwrap(), printed);
    let plain = hints::strip(&demo).unwrap().bytes;
    let again = Injection::new().json(&printed).apply(&plain).unwrap().bytes;
    assert_eq!(hints::read(&again).unwrap(), hints::read(&demo).unwrap());

    let invalid = wat::parse_str("(module (func drop))").unwrap();
    for wasm in [&demo[..], &demo[..demo.len() - 1], &invalid] {
        let report = hints(["check", "-", "--format=json"]).feed(wasm).json();
        let problems = report["problems"].as_array().into_iter().flatten();
        let printed = problems.map(|it| (it["severity"] == "error", it["offset"].as_u64()));
        let found = hints::check(wasm).into_iter().map(|it| (it.is_error(), it.offset()));
        assert_eq!(Vec::from_iter(found), Vec::from_iter(printed));
    }
}

#[test]
fn hints_on_instructions_join_those_of_the_compiler() {
    use InstructionHint::{Frequency, Likely, Targets, Unlikely};
    let module = |hint: &str| {
        wat::parse_str(format!(
            r#"(module (table 1 funcref) (func (param i32)
                local.get 0 (@metadata.code.branch_hint "\01") br_if 0
                local.get 0 {hint} br_if 0
                local.get 0 call_indirect))"#
        ))
        .unwrap()
    };
    let (plain, with) = (module(""), |at, hint| Injection::new().instruction(0, at, hint));
    let by_assembler = module(r#"(@metadata.code.branch_hint "\00")"#);
    assert_eq!(with(7, Unlikely).apply(&plain).unwrap().bytes, by_assembler);

    let call = with(11, Frequency(32)).instruction(0, 11, Targets(vec![(0, 90)]));
    let read = hints::read(&call.apply(&plain).unwrap().bytes).unwrap();
    assert_eq!(
        read[0].instructions,
        [(3, Likely), (11, Frequency(32)), (11, Targets(vec![(0, 90)]))]
    );
    for (wrong, flaw) in [
        (with(8, Likely), "no instruction starts there"),
        (with(11, Frequency(99)), "0 to 64 or 127"),
        (with(11, Targets(vec![(0, 101)])), "add up to 101%"),
        (with(11, Targets(vec![(1, 50)])), "not a function of the module"),
        (Injection::new().instruction(1, 3, Likely), "declares functions 0-0"),
    ] {
        let error = wrong.apply(&plain).unwrap_err().to_string();
        assert!(error.contains(flaw), "{error}");
    }
}

#[test]
fn symbols_name_the_functions_of_a_stripped_module() {
    let stripped = wat::parse_str("(module (func) (func nop))").unwrap();
    let unstripped = wat::parse_str("(module (func $main) (func $parse nop))").unwrap();
    let by_name = Injection::new().rules(Rules::new().set("parse", "eager").unwrap());
    assert!(by_name.apply(&stripped).is_err());
    for file in [&b"0:main\n1:parse\n"[..], &unstripped] {
        let hinted = by_name.clone().symbols(hints::Symbols::parse(file).unwrap()).apply(&stripped);
        let read = hints::read(&hinted.unwrap().bytes).unwrap();
        assert_eq!(Vec::from_iter(read.iter().map(|it| it.index)), [1]);
    }
}
