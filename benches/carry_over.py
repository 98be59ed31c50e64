#!/usr/bin/env python3
"""Measures how well the profile of one release carries over to a later one: [HINTS [TASK ...]].

The same task is recorded on both releases, without their name sections. The hot bytes are the bodies of the functions
that ran in the later one, and the guess is what `read --with` makes of the earlier profile.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import peers
from inputs import without_names
from measure import Command, in_turn
from peers import ROOT, TOOLS, output

HEADER = "| package | releases | tuned on | hot bytes | found | guess / hot | clock / `check` | CPU / `check` |"


class Pair(NamedTuple):
    task: str
    package: str
    old: str
    new: str
    # The end of the module's path. It is in the package or in one that it depends on.
    module: str


TUNED_ON = (
    Pair("releases/swc", "@swc/wasm-web", "1.16.13", "1.16.22", "wasm_bg.wasm"),
    Pair("releases/canvaskit", "canvaskit-wasm", "0.41.1", "0.42.0", "bin/canvaskit.wasm"),
    Pair("workloads/esbuild", "esbuild-wasm", "0.27.4", "0.28.2", "esbuild.wasm"),
    Pair("workloads/sqljs", "sql.js", "1.14.2", "1.17.0", "sql-wasm.wasm"),
    Pair("releases/biome", "@biomejs/wasm-nodejs", "2.4.10", "2.4.15", "biome_wasm_bg.wasm"),
)
OTHERS = (
    Pair("workloads/pyodide", "pyodide", "314.0.0", "314.0.8", "pyodide.asm.wasm"),
    Pair("workloads/pglite", "@electric-sql/pglite", "0.5.11", "0.6.4", "pglite.wasm"),
    Pair("releases/quickjs", "quickjs-emscripten", "0.31.0", "0.32.0", "*-release-sync/dist/emscripten-module.wasm"),
    Pair("releases/lightningcss", "lightningcss-wasm", "1.32.0", "1.33.0", "lightningcss_node.wasm"),
    Pair("releases/resvg", "@resvg/resvg-wasm", "2.6.0", "2.6.2", "index_bg.wasm"),
    Pair("releases/loro", "loro-crdt", "1.17.0", "1.20.0", "nodejs/loro_wasm_bg.wasm"),
)


def record(hints: Path, pair: Pair, version: str) -> tuple[Path, Path]:
    """Installs one release and runs the task on it. Gives its module, without names, and the profile."""
    folder = TOOLS.resolve() / "releases" / f"{Path(pair.task).name}-{version}"
    # npm writes this file last.
    if not (folder / "package-lock.json").exists():
        flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        peers.run("npm", "install", *flags, "--prefix", folder, f"{pair.package}@{version}")
    for tasks in ("releases", "workloads"):
        shutil.copytree(ROOT / "benches" / tasks, folder / tasks, dirs_exist_ok=True)
    [module] = (folder / "node_modules").rglob(pair.module)
    module.write_bytes(without_names(module.read_bytes()))
    profile = folder / "task.profile"
    output(hints, "record", module, "-o", profile, "--", "node", folder / f"{pair.task}.mjs", module)
    return module, profile


def called(profile: bytes) -> set[int]:
    return {function["function"] for function in json.loads(profile)["called"]}


def figures(hints: Path, pair: Pair) -> list[str]:
    _, old_profile = record(hints, pair, pair.old)
    module, profile = record(hints, pair, pair.new)
    functions = json.loads(output(hints, "list", module, "--kind=function", "--format=json"))["items"]

    def size(indices: set[int]) -> int:
        return sum(function["bytes"] for function in functions if function["function"] in indices)

    hot = called(output(hints, "read", profile, "--with", module, "--format=json"))
    carry: Command = [hints, "read", old_profile, "--with", module, "--format=json"]
    answer = subprocess.run(carry, stdout=subprocess.PIPE)
    if answer.returncode == 1:
        return [f"{size(hot):,}", "refused", "", "", ""]
    answer.check_returncode()
    guess = called(answer.stdout)
    ours, check = in_turn(carry, [hints, "check", module])
    shares = (f"{size(indices) / size(hot):.3f}" for indices in (guess & hot, guess))
    return [f"{size(hot):,}", *shares, *ours.over(check)[:2]]


def main() -> None:
    hints = Path(sys.argv[1]) if sys.argv[1:] else peers.hints()
    pairs = {Path(pair.task).name: pair for pair in TUNED_ON + OTHERS}
    if unknown := set(sys.argv[2:]) - set(pairs):
        raise SystemExit(f"There is no task {min(unknown)}. The tasks are {', '.join(pairs)}.")
    os.environ["PATH"] = f"{TOOLS.resolve() / 'node24/bin'}{os.pathsep}{os.environ['PATH']}"
    rows = [HEADER, "|---" * 8 + "|"]
    for pair in (pairs[name] for name in sys.argv[2:] or pairs):
        cells = [f"`{pair.package}`", f"{pair.old} to {pair.new}", "yes" if pair in TUNED_ON else "no"]
        rows.append(f"| {' | '.join(cells + figures(hints, pair))} |")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
