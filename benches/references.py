"""What following references costs, beside the same command without them and beside `jdeps`."""

from pathlib import Path

from dex import repeated
from measure import Command, in_turn
from peers import TOOLS, framework, hints
from questions import spark_jars
from table import row

SEARCH = ["--uses=*JndiLookup*", "--uses=java.lang.Runtime.exec*"]
# `jdeps` takes minutes for all of them, so the row beside it has every eighth jar.
JDEPS_SHARE = 8


def references(scratch: Path) -> None:
    jars, app = spark_jars(), TOOLS / "android/server.apk"
    searches: dict[str, tuple[list[Path], list[str]]] = {
        "pyspark's 252 jars": ([jars], SEARCH),
        "Appium's server, an APK of 18 MB": ([app], SEARCH),
        ".NET's shared framework": (framework(), ["--uses=System.Diagnostics.Process.Start*"]),
    }
    for title, (paths, flags) in searches.items():
        plain: Command = [hints(), "batch", *paths]
        row(f"`batch --uses`, {title}", "`batch`", *in_turn([*plain, *flags], plain))

    some = sorted(jars.iterdir())[::JDEPS_SHARE]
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

    def why(path: Path) -> Command:
        return [hints(), "size", path, "--why=kotlin.*"]

    ways, sizes, larger = in_turn(
        why(app), [hints(), "size", app, "--by=owner"], why(repeated(app, 4, scratch / "a.apk"))
    )
    row("`size --why`, that APK", "`size --by owner`", ways, sizes)
    row("the same with each dex file four times", "the usual size", larger, ways)
