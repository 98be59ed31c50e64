//! A flag that changes nothing says so, and a flag that counts does not.

use crate::support::{Run, Scratch, hints, own};

/// The flags that a command warns of. It runs in `testdata`, and `@` stands for a scratch folder.
fn idle_flags(words: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let words = words.split(' ').map(|word| word.replace('@', scratch.root()));
    let stderr = hints(words).current_dir(own("testdata")).succeeds().stderr;
    let flags = stderr.lines().filter_map(|line| {
        Some(line.strip_prefix("warning: ")?.split_once(" has no effect, since ")?.0.into())
    });
    flags.collect()
}

#[test]
fn each_idle_flag_gets_one_warning() {
    let optimize = "optimize ../tests/released/stored/site --from ../tests/released/stored/site.profile -o @/fast";
    for (command, flags) in [
        (
            "size jvm/shop.jar",
            "--exclude=nope --with=dotnet/Shop.dll --unity-version=2022.3.1f1 --follow-links",
        ),
        ("size jvm/shop.jar --by=method", "--nest"),
        ("size jvm/shop.jar --format=r8", "--symbols=size/stripped.wasm.symbols"),
        ("list jvm/shop.jar", "--symbols=size/stripped.wasm.symbols"),
        ("diff size/old.jar size/new.jar", "--exclude=nope --old-with=dotnet"),
        ("inspect wasm/demo.wasm", "--with=il2cpp/Build --deep"),
        ("read wasm/demo.wasm", "--with=pgo/filter.wasm --follow-links"),
        ("disasm il2cpp/Build", "--stack"),
        ("batch jvm/Cart.class", "--exclude=cart.* --entries"),
        ("batch jvm/Cart.class --format=html", "--sha256"),
        ("strip wasm/demo.wasm -o @/a", "--drop-stale"),
        (
            "inject size/stripped.wasm --set=all=eager",
            "--module=0 --symbols=size/stripped.wasm.symbols",
        ),
        ("profile repair jit-profile/net10.profile -o -", "--format=json"),
        (optimize, "--header=a:b --timeout=1s --entry=a.html --runs=3 --link=slow"),
        (&format!("{optimize} --no-split"), "--max-part=1MB --no-handover"),
    ] {
        assert_eq!(idle_flags(command), [""; 0], "{command}");
        let names = Vec::from_iter(flags.split(' ').filter_map(|flag| flag.split('=').next()));
        assert_eq!(idle_flags(&format!("{command} {flags}")), names, "{command}");
    }
}

#[test]
fn a_flag_that_counts_gets_no_warning() {
    for words in [
        "list jit-profile/net10.profile --with=jit-profile/app",
        "batch jit-profile/net10.profile --with=jit-profile/app",
        "profile repair jit-profile/net10.profile --with=jit-profile/app -o @/a",
        "read pgo/filter.profile --with=pgo/filter.wasm",
        "diff jvm size --exclude=jvm/Cart.class",
        "size jvm --deep --follow-links --nest",
        "list unity/Data --unity-version=2022.3.35f1",
        "batch jvm --entries --sha256 --exclude=*.class",
        "disasm jvm/shop.jar --stack",
        "disasm dotnet/Shop.dll --stack",
        "disasm wasm/demo.wasm --stack",
        "inject size/stripped.wasm --set=evaluate=eager --symbols=size/stripped.wasm.symbols",
    ] {
        assert_eq!(idle_flags(words), [""; 0], "{words}");
    }
}
