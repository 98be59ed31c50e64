"""The commands that read files: beside their peers, beside each other, and beside the same decoders with no sandbox."""

import csv
import json
import zipfile
from functools import partial
from pathlib import Path

import inputs
import peers
from measure import Command, Row, cost, costs, in_turn
from peers import PACKAGES, ROOT, TOOLS, hints

UNITY_MODULE, UNITY_DATA = TOOLS / "unity/package/unity.wasm", TOOLS / "unity/package/unity.data"
APP = TOOLS / "android/server.apk"
CLASS = ROOT / "testdata/jvm/Cart.class"
HINT_SECTIONS = ("compilationHints", "metadata.code.compilation_priority")
NM = ["nm", "--defined-only", "--print-size"]
SLOW_ROUNDS = 3
# `jdeps` takes minutes for all of pyspark's jars, so it gets every eighth.
JDEPS_SHARE = 8


def row(work: str, beside: str, words: Command, theirs: Command, remove: Path | None = None) -> Row:
    return Row(work, beside, *in_turn([hints(), *words], theirs, sample=partial(cost, remove=remove)))


def slow(work: str, beside: str, words: Command, theirs: Command) -> Row:
    """An earlier row has warmed the caches."""
    return Row(work, beside, *in_turn([hints(), *words], theirs, rounds=SLOW_ROUNDS, uncounted=0))


tenfold = partial(slow, "ten times that")


def wasm(scratch: Path) -> list[Row]:
    module, duckdb = PACKAGES / "@electric-sql/pglite/dist/pglite.wasm", peers.duckdb()
    twiggy: Command = [TOOLS / "twiggy/bin/twiggy", "top", "--retained", "-n", "30", module]
    validate: Command = [peers.wasm_tools(), "validate", "--features=all", duckdb]
    return [
        row("`size --by retained`, PGlite", "twiggy", ["size", "--by=retained", module], twiggy),
        row("`check`, DuckDB", "`wasm-tools validate`", ["check", duckdb], validate),
    ]


def edits(scratch: Path) -> list[Row]:
    out, hinted = scratch / "out.wasm", scratch / "hinted.wasm"
    peers.output(hints(), "inject", UNITY_MODULE, "--set=all=eager", "-o", hinted)

    def inject(name: str, module: Path, glob: str) -> Row:
        words: Command = ["inject", module, f"--set={glob}=eager", "-o", out]
        return row(f"`inject` of `{glob}`, {name}", "`cp`", words, ["cp", module, out], out)

    strip: Command = [peers.wasm_tools(), "strip", *(f"--delete={name}" for name in HINT_SECTIONS), hinted, "-o", out]
    return [
        row("`strip`, Unity's module", "`wasm-tools strip`", ["strip", hinted, "-o", out], strip, out),
        inject("Unity's module", UNITY_MODULE, "all"),
        *(inject("DuckDB", peers.duckdb(), glob) for glob in ("duckdb::Parser::*", "duckdb::*", "std::*")),
    ]


def walks(work: str, files: list[Path], decoder: str, peer: str, walk: Command) -> list[Row]:
    """`batch` and a peer that counts the same things, each on one thread. Their counts must agree."""
    batch = ["batch", "--jobs=1"]
    for path, report, line in zip(files, peers.lines(hints(), *batch, *files), peers.lines(*walk, *files), strict=True):
        facts, counts = json.loads(report)["facts"].get(decoder, {}), json.loads(line)
        if any(facts.get(key, 0) != count for key, count in counts.items()):
            raise RuntimeError(f"{peer} does other work on {path}: {counts} against {facts}")
    usual = row(work, peer, [*batch, *files], [*walk, *files])
    return [usual, tenfold(peer, [*batch, *files * 10], [*walk, *files * 10])]


def jvm(scratch: Path) -> list[Row]:
    small = row("`inspect`, one class", "`javap`", ["inspect", CLASS], ["javap", CLASS])
    return [small, *walks("`batch`, the JDK's jmods", peers.jmods(), "jvm", "ASM", peers.asm_walk())]


def dotnet(scratch: Path) -> list[Row]:
    return walks("`batch`, .NET's framework", peers.framework(), "dotnet", "SRM", peers.metadata_walk())


def dex(scratch: Path) -> list[Row]:
    """Both sides on one thread. `dexlist` leaves out the methods without code, and the rest must agree."""
    words = ["list", "--kind=method", "--format=csv", "--jobs=1"]
    ours = sorted(int(it["bytecode"]) for it in csv.DictReader(peers.lines(hints(), *words, APP)) if it["bytecode"])
    if ours != sorted(int(line.split()[1]) for line in peers.lines("dexlist", APP) if not line.startswith("#")):
        raise RuntimeError(f"dexlist does other work on {APP}")
    large = inputs.repeated_app(APP, 10, scratch / "large.apk")
    usual = row("`list --kind method`, the APK", "`dexlist`", [*words, APP], ["dexlist", APP])
    return [usual, tenfold("`dexlist`", [*words, large], ["dexlist", large])]


def functions(library: Path, *flags: str) -> dict[str, int]:
    """The size of each function, by one of its names."""
    symbols = (line.split() for line in peers.lines(*NM, *flags, library))
    by_address = {it[0]: (it[3].split("@")[0], int(it[1], 16)) for it in symbols if it[3:] and it[2] in "TtWi"}
    return dict(by_address.values())


def native(scratch: Path) -> list[Row]:
    """The larger library has each function of Node's ten times, with a suffix like that of a compiler's clones."""
    node, source, large = peers.node_library(24), scratch / "large.s", scratch / "large.so"
    flags = [] if functions(node) else ["--dynamic"]
    real = functions(node, *flags)
    clones = ((name + f".{copy}" * (copy > 0), size) for copy in range(10) for name, size in real.items())
    source.write_text(
        "".join(f".type {it}, @function\n{it}: .skip {size}\n.size {it}, {size}\n" for it, size in clones)
    )
    peers.run("cc", "-shared", "-nostdlib", "-o", large, source)
    if peers.report("inspect", large)["facts"]["native"]["functions"] != len(real) * 10:
        raise RuntimeError(f"hints and nm count other functions in {large}")
    words, nm = ["list", "--format=csv"], [*NM, "--size-sort", "--demangle"]
    usual = row("`list`, Node's library", "`nm`", [*words, node], [*nm, *flags, node])
    return [usual, tenfold("`nm`", [*words, large], [*nm, large])]


def assets(scratch: Path) -> list[Row]:
    bundle = inputs.unity_file(UNITY_DATA, "data.unity3d", scratch / "data.unity3d")
    words: Command = ["list", bundle, "--kind=asset", "--format=csv", "--jobs=1"]
    unitypy: Command = [TOOLS / "unitypy/bin/python", "-B", ROOT / "tests/oracles/unity_assets.py", bundle]
    return [row("`list --kind asset`, Unity's bundle", "UnityPy", words, unitypy)]


def narrow(scratch: Path) -> list[Row]:
    sections: Command = ["size", "--by=section", peers.node_library(24)]
    jars = peers.spark_jars()
    return [
        row("`size --by section`, Node's library", "`inspect`, one class", sections, [hints(), "inspect", CLASS]),
        row(
            "`size --depth 1`, pyspark's jars",
            "`unzip -v`",
            ["size", "--depth=1", jars],
            ["unzip", "-v", jars / "*.jar"],
        ),
    ]


def large(scratch: Path) -> list[Row]:
    module = PACKAGES / "@electric-sql/pglite/dist/initdb.wasm"
    many, few = (inputs.copies(module, count, scratch / str(count)) for count in (1000, 100))
    owners: Command = ["size", UNITY_DATA, "--with", UNITY_MODULE, "--by=owner"]
    jar = next(peers.spark_jars().glob("hadoop-client-runtime-*.jar"))
    rules, rule = (f"--budget={inputs.budgets(jar, count, scratch / f'{count}.toml')}" for count in (100, 1))
    return [
        row("`diff`, 1,000 modules", "100 modules", ["diff", many, many], [hints(), "diff", few, few]),
        row("100 budgets, Hadoop's client jar", "one budget", ["size", jar, rules], [hints(), "size", jar, rule]),
        row("`size --by owner`, Unity's build", "`sha256sum`", owners, ["sha256sum", UNITY_DATA, UNITY_MODULE]),
    ]


def memory(scratch: Path) -> list[Row]:
    works: dict[str, Command] = {
        "`disasm`, pyspark's jars": ["disasm", peers.spark_jars()],
        "`list`, the JDK's jmods": ["list", peers.jmods()[0].parent],
        "`size --by owner`, 246 MB of assemblies": [
            "size",
            "--by=owner",
            inputs.assemblies(peers.DOTNET, 246_000_000, scratch / "assemblies"),
        ],
    }
    return [slow(work, "`inspect`", words, [hints(), "inspect", words[-1]]) for work, words in works.items()]


def is_module(jar: Path) -> bool:
    """`jdeps` refuses a module without those that it requires."""
    with zipfile.ZipFile(jar) as archive:
        return any(name.endswith("module-info.class") for name in archive.namelist())


def references(scratch: Path) -> list[Row]:
    def uses(name: str, files: list[Path], search: list[str]) -> Row:
        return row(f"`batch --uses`, {name}", "`batch`", ["batch", *files, *search], [hints(), "batch", *files])

    jars = [jar for jar in sorted(peers.spark_jars().iterdir())[::JDEPS_SHARE] if not is_module(jar)]
    search = ["--uses=*JndiLookup*", "--uses=java.lang.Runtime.exec*"]
    jdeps = ["jdeps", "--multi-release", "base", "--ignore-missing-deps", "-e", r".*JndiLookup|java\.lang\.Runtime"]
    owners: Command = [hints(), "size", APP, "--by=owner"]
    return [
        row(f"`batch --uses`, {len(jars)} jars", "`jdeps`", ["batch", *jars, *search], [*jdeps, *jars]),
        uses(f"{len(jars)} jars", jars, search),
        uses("the APK", [APP], search),
        uses(".NET's framework", peers.framework(), ["--uses=System.Diagnostics.Process.Start*"]),
        row("`size --why 'kotlin.*'`, the APK", "`size --by owner`", ["size", APP, "--why=kotlin.*"], owners),
    ]


def sandbox(scratch: Path) -> list[Row]:
    profiles = [*sorted(ROOT.glob("testdata/dotnet-samples/profiles/*.profile")), peers.powershell_profile(scratch)]
    works = {
        "the JDK's jmods": peers.jmods(),
        "their classes, not compressed": [inputs.stored_classes(peers.jmods(), scratch / "a.jar")],
        ".NET's framework": peers.framework(),
        "JIT profiles": profiles * 100,
    }
    rows = [row(work, "native", ["batch", "--jobs=1", *it], [peers.native(), *it]) for work, it in works.items()]
    pair: Command = [UNITY_DATA, "--with", UNITY_MODULE]
    return [*rows, row("Unity's build", "native", ["inspect", *pair], [peers.native(), *pair])]


PARTS = {
    "peers": costs(wasm, edits, jvm, dotnet, dex, native, assets),
    "questions": costs(narrow, large, memory),
    "references": costs(references),
    "sandbox": costs(sandbox),
}
