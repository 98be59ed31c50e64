"""Questions that need only a part of a large input, and inputs of very many files."""

import itertools
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import peers
from measure import Command, in_turn
from peers import ROOT, TOOLS, hints
from table import row

ASSEMBLY_BYTES = 246_000_000


def spark_jars() -> Path:
    """The 252 jars of pyspark 3.5.3."""
    folder = TOOLS / "pyspark"
    if not folder.exists():
        peers.run(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "-d", TOOLS, "pyspark==3.5.3")
        with tarfile.open(archive := TOOLS / "pyspark-3.5.3.tar.gz") as package:
            draft = TOOLS / "pyspark.new"
            draft.mkdir(exist_ok=True)
            for member in package:
                if "/deps/jars/" in member.name and (content := package.extractfile(member)):
                    (draft / Path(member.name).name).write_bytes(content.read())
        draft.rename(folder)
        archive.unlink()
    return folder


def copies(file: Path, count: int, folder: Path) -> Path:
    folder.mkdir()
    for number in range(count):
        shutil.copy(file, folder / f"{number}{file.suffix}")
    return folder


def assemblies(folder: Path) -> Path:
    """Those of .NET's own SDK, each name once, up to a fixed size."""
    folder.mkdir()
    distinct = {path.name: path for path in sorted(peers.DOTNET.glob("s*/**/*.dll")) if ".resources." not in path.name}
    sums = itertools.accumulate(path.stat().st_size for path in distinct.values())
    for path, total in zip(distinct.values(), sums, strict=True):
        if total <= ASSEMBLY_BYTES:
            shutil.copy(path, folder)
    return folder


def budgets(jar: Path, count: int, target: Path) -> Command:
    """A limit that is kept, for each of so many packages."""
    with zipfile.ZipFile(jar) as archive:
        classes = (name for name in archive.namelist() if name.endswith(".class") and "META-INF" not in name)
        packages = sorted({name.rpartition("/")[0].replace("/", ".") for name in classes})
    chosen = packages[:: len(packages) // 100][:count]
    target.write_text("".join(f'[[budget]]\nname = "{name}"\nsize = "1GB"\n' for name in chosen))
    return [hints(), "size", jar, "--budget", target]


def questions(scratch: Path) -> None:
    small: Command = [hints(), "inspect", ROOT / "testdata/jvm/Cart.class"]
    library = peers.node_library(26)
    work = f"`size --by section`, Node's library of {library.stat().st_size / 1e6:.0f} MB"
    row(work, "`inspect` of one class", *in_turn([hints(), "size", "--by=section", library], small))

    jars = spark_jars()
    unzip: Command = ["unzip", "-v", jars / "*.jar"]
    sizes, listed = in_turn([hints(), "size", "--depth=1", jars], unzip)
    row("`size --depth 1`, pyspark's 252 jars", "`unzip -v`", sizes, listed)

    for kind, file in (
        ("modules", TOOLS / "workloads/node_modules/@electric-sql/pglite/dist/initdb.wasm"),
        ("libraries", max((TOOLS / "node24/lib").glob("libuv.so*"), key=lambda path: path.lstat().st_size)),
    ):
        many, few = (copies(file, count, scratch / f"{kind}{count}") for count in (1000, 100))
        for command, sides in (("size", 1), ("diff", 2)):
            both: list[Command] = [[hints(), command, *[folder] * sides] for folder in (many, few)]
            costs = in_turn(*both)
            row(f"`{command}`, 1,000 {kind} of {file.stat().st_size / 1e3:.0f} kB", "100", *costs)

    fat = next(jars.glob("hadoop-client-runtime-*.jar"))
    costs = in_turn(*(budgets(fat, count, scratch / f"{count}.toml") for count in (100, 1)))
    row("100 budgets, Hadoop's client jar of 30 MB", "one budget", *costs)

    works: dict[str, Command] = {
        "`disasm`, pyspark's jars": ["disasm", jars],
        "`list`, the JDK's jmods": ["list", peers.jmods()[0].parent],
        "`size --by owner`, 246 MB of assemblies": ["size", "--by=owner", assemblies(scratch / "assemblies")],
    }
    for work, words in works.items():
        row(work, "`inspect` of the same", *in_turn([hints(), *words], [hints(), "inspect", words[-1]]))
