//! The manual says what the program does.
//!
//! In a `console` block, each `$` line runs in a scratch folder that holds `testdata/`, and prints the
//! lines below it. A line `...` stands for any lines.

use crate::support::{ROOT, Run, hints};
use std::fs;
use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inside = |path: PathBuf| if path.is_dir() { files(&path) } else { vec![path] };
    entries
        .filter(|path| !path.ends_with("target") && !path.ends_with("node_modules"))
        .flat_map(inside)
        .collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(ROOT);
    let top = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(|name| root.join(name));
    let all = top
        .into_iter()
        .chain(["docs", "examples"].into_iter().flat_map(|name| files(&root.join(name))));
    all.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)).collect()
}

#[cfg(unix)]
fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match expected {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skip| matches(rest, &actual[skip..])),
        [line, rest @ ..] => actual.first() == Some(line) && matches(rest, &actual[1..]),
    }
}

#[cfg(unix)]
#[test]
fn each_command_prints_what_the_manual_shows() {
    let lines = |text| str::lines(str::trim_end(text)).map(str::trim_end).collect::<Vec<_>>();
    let program = hints([""; 0]);
    let folder = Path::new(program.get_program()).parent().unwrap().display();
    let (mut ran, mut wrong) = (0, String::new());
    let pages = pages();
    for (path, page) in &pages {
        let scratch = crate::support::Scratch::new();
        for file in files(&Path::new(ROOT).join("testdata")) {
            scratch
                .file(file.strip_prefix(ROOT).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        for step in blocks(page, "console").iter().flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
            let printed = std::process::Command::new("bash")
                .args(["-c", &format!("PATH='{folder}':$PATH; exec 2>&1; {command}")])
                .envs(program.get_envs().map(|(key, value)| (key, value.unwrap())))
                .current_dir(scratch.root())
                .run()
                .text();
            ran += 1;
            if !matches(
                &lines(expected),
                &printed.trim_end().lines().map(str::trim_end).collect::<Vec<_>>(),
            ) {
                wrong += &format!("{}:\n$ {command}\n{printed}\n", path.display());
            }
        }
    }
    assert!(
        ran > 20 && wrong.is_empty(),
        "of {ran} commands, these print something else:\n{wrong}"
    );
}

/// The commands in `sh` blocks need other files or tools, so only their flags are checked.
#[test]
fn each_flag_in_the_manual_exists() {
    let mut checked = 0;
    for (path, page) in pages() {
        for line in blocks(&page, "sh").iter().flat_map(|block| block.lines()) {
            let code = line.split('#').next().unwrap();
            let words = code.split_whitespace().skip_while(|word| *word != "hints").skip(1);
            let words: Vec<_> =
                words.take_while(|word| !["--", "|", "&&"].contains(word)).collect();
            let Some(&command) = words.first() else { continue };
            let command = &words[..if command == "profile" { 2 } else { 1 }];
            let help = hints(command).arg("--help").succeeds().text();
            for flag in words.iter().filter(|word| word.starts_with("--")) {
                let flag = flag.split('=').next().unwrap();
                assert!(
                    help.split([' ', '\n', '[']).any(|word| word == flag),
                    "{}: {line}",
                    path.display()
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 20);
}

/// The anchors that GitHub gives the headings of a page.
fn anchors(page: &str) -> Vec<String> {
    let lines = page.split("```").step_by(2).flat_map(str::lines);
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    lines.filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn each_link_leads_to_a_file_and_to_a_heading_in_it() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
        let targets = prose.flat_map(|text| text.split("](").skip(1));
        for target in targets.filter_map(|it| it.split(')').next()).filter(|t| !t.contains("://")) {
            let (name, anchor) = target.split_once('#').unzip();
            let file = match name.unwrap_or(target) {
                "" => path.clone(),
                name => path.parent().unwrap().join(name),
            };
            let has = |it: &str| anchors(&fs::read_to_string(&file).unwrap()).contains(&it.into());
            if !file.exists() || !anchor.is_none_or(has) {
                broken.push(format!("{}: {target}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn each_test_that_the_security_page_cites_exists() {
    let page = fs::read_to_string(format!("{ROOT}/docs/security.md")).unwrap();
    let tests = files(&Path::new(ROOT).join("tests/cli"));
    let source: String = tests.iter().filter_map(|path| fs::read_to_string(path).ok()).collect();
    let cited: Vec<_> =
        page.split('`').skip(1).step_by(2).filter(|code| code.matches('_').count() > 3).collect();
    assert!(cited.len() > 15);
    for name in cited {
        assert!(source.contains(&format!("fn {name}(")), "{name}");
    }
}

/// Every option that a built-in decoder reads, and every fact that is meant for the host.
#[test]
fn each_word_that_crosses_the_sandbox_is_in_the_plugin_manual() {
    let page = fs::read_to_string(format!("{ROOT}/docs/plugins.md")).unwrap();
    let mut words = std::collections::BTreeSet::new();
    for path in files(&Path::new(ROOT).join("src")) {
        let source = fs::read_to_string(path).unwrap_or_default();
        let after = |mark| source.split(mark).skip(1).filter_map(|rest| rest.split('"').next());
        for mark in ["options.get(\"", "options.all(\"", ".option(\"", "view == \"", "view != \""] {
            words.extend(after(mark).map(String::from));
        }
        let is_key = |key: &&str| !key.is_empty() && !key.contains([' ', '/', ':']);
        words.extend(after("\"hints:").filter(is_key).map(|key| format!("hints:{key}")));
    }
    assert!(words.len() > 10, "{words:?}");
    words.retain(|word| !page.contains(&format!("`{word}`")));
    assert!(words.is_empty(), "docs/plugins.md lacks {words:?}");
}
