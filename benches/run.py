#!/usr/bin/env python3
"""Measures `hints` beside its peers, and prints the tables of docs/benchmarks.md. Give names to run only some parts."""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

import inputs
import peers
from bundles import assets
from dex import dex
from measure import Command, in_turn
from named import named
from native_code import native
from peers import TOOLS, hints
from questions import questions
from references import references
from table import HEADER, SIZES, row, versus

UNITY = TOOLS / "unity/package"
METADATA = "Il2CppData/Metadata/global-metadata.dat"
HINT_SECTIONS = ("compilationHints", "metadata.code.compilation_priority")


def walk_beside(work: str, files: list[Path], decoder: str, peer: str, walk: Command) -> None:
    """`batch` and a peer that counts the same things, each on one thread. Their counts must agree."""
    ours: Command = [hints(), "batch", "--jobs=1"]
    for path, report, line in zip(files, peers.lines(*ours, *files), peers.lines(*walk, *files), strict=True):
        facts, counts = json.loads(report)["facts"].get(decoder, {}), json.loads(line)
        if any(facts.get(key, 0) != count for key, count in counts.items()):
            raise SystemExit(f"{peer} does other work on {path}: {counts} against {facts}")
    versus(work, peer, lambda n: ([*ours, *files * n], [*walk, *files * n]))


def edits(scratch: Path) -> None:
    out = scratch / "out.wasm"
    plain = {1: UNITY / "unity.wasm", 10: inputs.grown_module(UNITY / "unity.wasm", 10, scratch / "plain.wasm")}
    hinted = {times: scratch / f"hinted{times}.wasm" for times in SIZES}
    for times in SIZES:
        peers.run(hints(), "inject", plain[times], "--set=all=eager", "-o", hinted[times])

    def strip(times: int) -> Command:
        return [hints(), "strip", hinted[times], "-o", out]

    versus(
        "`inject`, 98.6 MB module",
        "`cp`",
        lambda n: ([hints(), "inject", plain[n], "--set=all=eager", "-o", out], ["cp", plain[n], out]),
        out,
    )
    versus("`strip`, that module", "`cp`", lambda n: (strip(n), ["cp", hinted[n], out]), out)
    strippers: dict[str, Command] = {
        "`wasm-tools strip`": [peers.wasm_tools(), "strip", *(f"--delete={name}" for name in HINT_SECTIONS)],
        "`wasm-strip`": [TOOLS / "wabt/bin/wasm-strip", *(f"--remove-section={name}" for name in HINT_SECTIONS)],
    }
    for name, command in strippers.items():
        for times, work in zip(SIZES, ("`strip`, that module", "ten times that"), strict=True):
            row(work, name, *in_turn(strip(times), [*command, hinted[times], "-o", out], remove=out))


def size(scratch: Path) -> None:
    usual = TOOLS / "workloads/node_modules/@electric-sql/pglite/dist/pglite.wasm"
    module = {1: usual, 10: inputs.grown_module(usual, 10, scratch / "large.wasm")}
    twiggy = TOOLS / "twiggy/bin/twiggy"
    # Twiggy always decodes every instruction for its call graph. Only `--by retained` does the same.
    versus(
        "`size --by retained`, PGlite's 9.5 MB module",
        "`twiggy top --retained`",
        lambda n: (
            [hints(), "size", "--by=retained", module[n]],
            [twiggy, "top", "--retained", "-n", "30", module[n]],
        ),
    )
    plain = in_turn([hints(), "size", usual], [twiggy, "top", "-n", "30", usual])
    row("`size`, which decodes no instruction", "`twiggy top`, which decodes all", *plain)


def jvm(scratch: Path) -> None:
    walk_beside("`batch`, the JDK's jmods", peers.jmods(), "jvm", "ASM", peers.asm_walk())


def dotnet(scratch: Path) -> None:
    work = "`batch`, .NET's shared framework"
    walk_beside(work, peers.framework(), "dotnet", "System.Reflection.Metadata", peers.metadata_walk())


def jit_profile(scratch: Path) -> None:
    profile, assemblies = peers.powershell_profile(scratch), peers.POWERSHELL
    ours: Command = [hints(), "list", profile, "--with", assemblies, "--format=json"]
    oracle: Command = [peers.DOTNET / "dotnet", peers.ORACLE, "profile", profile, "--list", assemblies]
    row("`list`, PowerShell's profile with names", "System.Reflection.Metadata", *in_turn(ours, oracle))


def unity(scratch: Path) -> None:
    data, module = UNITY / "unity.data", UNITY / "unity.wasm"
    works: dict[str, Command] = {
        "`list`, a Unity build of 140 MB": ["list", data, "--with", module, "--format=json"],
        "`size --by owner`": ["size", data, "--with", module, "--by=owner"],
        "`inspect`, its 15.9 MB of metadata alone": ["inspect", f"{data}!/{METADATA}"],
    }
    *costs, digest = in_turn(*([hints(), *words] for words in works.values()), ["sha256sum", data, module])
    for work, cost in zip(works, costs, strict=True):
        row(work, "`sha256sum` of both files", cost, digest)


def sandbox(scratch: Path) -> None:
    def beside_native(work: str, files: list[Path]) -> None:
        row(work, "native", *in_turn([hints(), "batch", "--jobs=1", *files], [peers.native(), *files]))

    classes = list(inputs.classes(peers.jmods()))
    beside_native("the JDK's jmods", peers.jmods())
    beside_native("their classes, not compressed", [inputs.archive(classes, 1, zipfile.ZIP_STORED, scratch / "a.jar")])
    beside_native(".NET's shared framework", peers.framework())
    profiles = sorted(peers.ROOT.glob("testdata/dotnet-samples/profiles/*.profile"))
    beside_native("JIT profiles", [*profiles, peers.powershell_profile(scratch)] * 100)
    metadata = inputs.unity_file(UNITY / "unity.data", METADATA, scratch / "metadata.dat")
    beside_native("IL2CPP metadata", [metadata] * 10)
    pair: Command = [UNITY / "unity.data", "--with", UNITY / "unity.wasm"]
    row("IL2CPP with its module", "native", *in_turn([hints(), "inspect", *pair], [peers.native(), *pair]))


def scale(scratch: Path) -> None:
    classes = list(inputs.classes(peers.jmods()))
    contents = [content for _, content in classes]
    few, many = (inputs.folder_of(contents, count, scratch / str(count)) for count in (10_000, 100_000))
    jar = inputs.archive(classes, 2, zipfile.ZIP_DEFLATED, scratch / "large.jar")

    def batch(path: Path, jobs: int) -> Command:
        return [hints(), "batch", f"--jobs={jobs}", path]

    on_few, on_one, on_two = in_turn(batch(few, 1), batch(many, 1), batch(many, 2))
    row("100,000 class files, one core", "10,000", on_one, on_few)
    row("100,000 class files, one core", "two cores", on_one, on_two)
    row(f"one jar of {jar.stat().st_size / 1e6:.0f} MB, one core", "two cores", *in_turn(batch(jar, 1), batch(jar, 2)))
    small = peers.ROOT / "testdata/jvm/Cart.class"
    row("`inspect`, one small class", "`javap`", *in_turn([hints(), "inspect", small], ["javap", small]))


PARTS = {
    part.__name__: part
    for part in (
        edits,
        named,
        size,
        jvm,
        dotnet,
        jit_profile,
        unity,
        dex,
        native,
        assets,
        questions,
        references,
        sandbox,
        scale,
    )
}


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if not PARTS.keys() >= set(names):
        raise SystemExit(f"{__doc__}\nThe parts: {', '.join(PARTS)}")
    hints()
    for name in names:
        print(f"\n## {name}\n\n{HEADER}")
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch))


if __name__ == "__main__":
    main()
