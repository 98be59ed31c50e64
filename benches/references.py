"""What following references costs, beside the same command without them and beside `jdeps`."""

import zipfile
from pathlib import Path

from dex import repeated
from measure import Command, in_turn
from peers import TOOLS, framework, hints
from questions import spark_jars
from table import row

SEARCH = ["--uses=*JndiLookup*", "--uses=java.lang.Runtime.exec*"]
# `jdeps` takes minutes for all of them, so the row beside it has every eighth jar.
JDEPS_SHARE = 8
APP = TOOLS / "android/server.apk"


def is_module(jar: Path) -> bool:
    """`jdeps` refuses a module without those that it requires."""
    with zipfile.ZipFile(jar) as archive:
        return any(name.endswith("module-info.class") for name in archive.namelist())


def references(scratch: Path) -> None:
    beside_batch()
    beside_jdeps()
    ways_in(scratch)


def beside_batch() -> None:
    jars = spark_jars()
    searches: dict[str, tuple[list[Path], list[str]]] = {
        "pyspark's 252 jars": ([jars], SEARCH),
        "Appium's server, an APK of 18 MB": ([APP], SEARCH),
        ".NET's shared framework": (framework(), ["--uses=System.Diagnostics.Process.Start*"]),
    }
    for title, (paths, flags) in searches.items():
        plain: Command = [hints(), "batch", *paths]
        row(f"`batch --uses`, {title}", "`batch`", *in_turn([*plain, *flags], plain))


def beside_jdeps() -> None:
    some = [jar for jar in sorted(spark_jars().iterdir())[::JDEPS_SHARE] if not is_module(jar)]
    jdeps: Command = [
        "jdeps",
        "--multi-release",
        "base",
        "--ignore-missing-deps",
        "-e",
        r".*JndiLookup|java\.lang\.Runtime",
    ]
    row(
        f"`batch --uses`, {len(some)} of those jars",
        "`jdeps`",
        *in_turn([hints(), "batch", *some, *SEARCH], [*jdeps, *some]),
    )


def ways_in(scratch: Path) -> None:
    def why(path: Path) -> Command:
        return [hints(), "size", path, "--why=kotlin.*"]

    ways, sizes, larger = in_turn(
        why(APP), [hints(), "size", APP, "--by=owner"], why(repeated(APP, 4, scratch / "a.apk"))
    )
    row("`size --why`, that APK", "`size --by owner`", ways, sizes)
    row("the same with each dex file four times", "the usual size", larger, ways)
