//! Every JSON output against its schema, as an independent validator judges.

use crate::support::{ROOT, Ran, Run, Scratch, hints, testdata, tool};
use std::process::Command;

fn validate(schema: &str, documents: &[u8]) -> Ran {
    let mut python = Command::new(tool("python/bin/python"));
    python.args(["tests/oracles/validate.py", schema]).current_dir(ROOT).feed(documents)
}

#[track_caller]
pub fn assert_fits(schema: &str, documents: &[u8]) {
    let verdict = validate(schema, documents);
    assert_eq!(verdict.code, 0, "{schema}: {}", verdict.stderr);
}

const BUDGET: &str = "--budget size/budget.toml";
const FILES: &str = "jvm/shop.jar wasm/demo.wasm dotnet/Shop.bundle jit-profile/with-nul.profile il2cpp/Build \
                     pgo/filter.profile containers/Cart.class.gz make.sh missing";

#[test]
#[ignore = "needs Python's jsonschema, and Node"]
fn every_output_fits_its_schema() {
    let scratch = Scratch::new();
    let (out, il) = (scratch.path("out"), scratch.file("body.il", "ldnull\nthrow\n"));
    let node = tool("node24/bin/node");
    let each = |command: &str| FILES.split(' ').map(|file| format!("{command} {file}")).collect();
    let these = |lines: &[&str]| lines.iter().map(|line| line.to_string()).collect::<Vec<_>>();
    let cases = [
        (
            "inspect",
            [each("check"), these(&["batch . --entries", "batch . --uses=*a*", "inspect jvm"])]
                .concat(),
        ),
        (
            "list",
            [each("list"), these(&["size size/new.wasm --why=*char*", "size graph --why=lib"])]
                .concat(),
        ),
        (
            "size",
            [
                each("size"),
                each("size --by=type"),
                these(&["size graph --by=retained"]),
                vec![format!("size size/new.jar {BUDGET}")],
            ]
            .concat(),
        ),
        ("diff", each(&format!("diff {BUDGET} wasm/plain.wasm"))),
        ("read", these(&["read wasm/demo.wasm", "read wasm/plain.wasm"])),
        ("profile", these(&["read pgo/filter.profile --with pgo/filter.wasm"])),
        ("plugins", these(&["plugins --plugin plugin/png.wasm"])),
        (
            "bench",
            vec![format!(
                "bench pgo/filter.wasm pgo/filter.wasm --runs=8 -- {node} pgo/filter.mjs {{}}"
            )],
        ),
        (
            "edit",
            vec![
                format!("patch dotnet/Shop.dll --method=0x06000002 --il {il} -o {out}"),
                format!("profile repair jit-profile/with-nul.profile -o {out}"),
            ],
        ),
    ];
    for (schema, commands) in cases {
        let mut documents = Vec::new();
        for command in commands {
            let mut words: Vec<_> = command.split(' ').collect();
            words.insert(
                words.iter().position(|word| *word == "--").unwrap_or(words.len()),
                "--format=json",
            );
            let ran = hints(words).current_dir(format!("{ROOT}/testdata")).run();
            assert!(ran.stdout.starts_with(b"{"), "{command}: {}", ran.stderr);
            documents.extend(ran.stdout);
        }
        assert_fits(schema, &documents);
    }
    assert_eq!(validate("profile", &testdata("pgo/filter.profile")).code, 0);
    let extra = validate("plugins", br#"{"schema": 1, "formats": [], "extra": 1}"#);
    assert!(extra.stderr.contains("'extra' was unexpected"), "{}", extra.stderr);
}
