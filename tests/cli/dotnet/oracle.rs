//! Counts, instructions and stack depths, beside those of System.Reflection.Metadata.

use super::{framework, oracle};
use crate::support::{Run, assert_sums, hints, own, shared, testdata};
use serde_json::{Map, Value, json};

const COUNTS: [&str; 7] = [
    "mvid",
    "types",
    "methods",
    "methods_with_body",
    "il_bytes",
    "instructions",
    "exception_clauses",
];

#[track_caller]
fn assert_counts(report: &Value, expected: &Value) {
    for key in COUNTS {
        assert_eq!(report["facts"]["dotnet"][key], expected[key], "{key} of {}", report["path"]);
    }
}

#[track_caller]
fn is_sound_and_has(path: &str, counts: &Value) {
    assert_counts(&super::checked(path), counts);
    assert_sums(&hints(["size", path, "--format=json"]).succeeds().json()["tree"]);
}

/// What the oracle counted in each of our assemblies. It cannot read Webcil, whose counts are those of its source.
fn recorded_counts() -> Map<String, Value> {
    serde_json::from_slice(&testdata("dotnet-samples/counts.json")).unwrap()
}

#[test]
fn each_sample_has_the_counts_of_the_oracle_and_no_error() {
    assert_eq!(recorded_counts().len(), 10);
    for (name, counts) in recorded_counts() {
        is_sound_and_has(&format!("testdata/dotnet-samples/assemblies/{name}"), &counts);
    }
}

#[test]
#[ignore = "needs the .NET 10 SDK, the oracle and the outside samples"]
fn outside_bundles_and_precompiled_code_have_the_counts_of_the_oracle() {
    let sample = |name: &str| shared(&format!("dotnet/samples/with-microsoft-code/{name}"));
    let precompiled = sample("System.Web.HttpUtility.dll");
    is_sound_and_has(&precompiled, &oracle(&["assembly", &precompiled]));
    for bundle in ["Demo.bundle", "Demo.compressed.bundle"] {
        is_sound_and_has(&(sample(bundle) + "!/Shapes.dll"), &recorded_counts()["Shapes.dll"]);
    }
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn names_instructions_and_depths_are_those_of_the_oracle() {
    let samples = ["Opcodes.dll", "Opcodes.methodptr.dll"]
        .map(|name| own(&format!("testdata/dotnet-samples/assemblies/{name}")));
    for path in samples.into_iter().chain([framework() + "/System.Text.Json.dll"]) {
        let text = hints(["disasm", &path, "--stack"]).succeeds().text();
        let items = hints(["list", &path, "--format=json", "--kind=method"]).succeeds().json();
        let token = |method: &str| method.split_once("// token ").unwrap().1[..10].to_owned();
        let methods = text.split_terminator("\n}\n\n").zip(items["items"].as_array().unwrap());
        let methods: std::collections::HashMap<_, _> =
            methods.map(|pair| (token(pair.0), pair)).collect();
        let start = |line: &str| line.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
        for body in oracle(&["assembly", &path, "--list"])["bodies"].as_array().unwrap() {
            let ((method, item), name) =
                (methods[body["token"].as_str().unwrap()], body["name"].as_str().unwrap());
            assert!(
                item["name"].as_str().unwrap().strip_prefix(name).unwrap().starts_with(['(', '`']),
                "{name}"
            );
            let ours = method
                .lines()
                .filter_map(|line| line.strip_prefix("  IL_"))
                .filter(|line| !line.ends_with(':'));
            let theirs =
                body["code"].as_array().unwrap().iter().map(|line| start(line.as_str().unwrap()));
            assert!(ours.map(|line| start(&line.replacen(':', "", 1))).eq(theirs), "{method}");
        }
    }
}

#[test]
#[ignore = "needs the .NET 10 SDK and the oracle"]
fn long_the_shared_framework_has_the_counts_of_the_oracle_and_no_problem() {
    let reports = hints(["batch", &framework()]).succeeds().json_lines();
    let mut bodies = 0;
    for report in reports.iter().filter(|report| report["path"].as_str().unwrap().ends_with(".dll"))
    {
        let expected = oracle(&["assembly", report["path"].as_str().unwrap()]);
        assert_counts(report, &expected);
        bodies += expected["methods_with_body"].as_u64().unwrap();
    }
    let checked = hints(["check", &framework(), "--format=json"]).succeeds().json();
    assert_eq!(
        (&checked["problems"], &checked["facts"]["dotnet"]["methods_with_body"]),
        (&json!([]), &json!(bodies))
    );
    assert!(bodies > 120_000);
}
