"""How well the profile of one release carries over to a later one.

The same task is recorded on both releases, without their name sections. The hot bytes are the bodies of the functions
that ran in the later one, and the guess is what `read --with` makes of the earlier profile.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

from inputs import without_names
from measure import Json, Part, for_each, table
from peers import NODE, ROOT, hints, npm_package, output, report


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
PAIRS = {Path(pair.task).name: pair for pair in TUNED_ON + OTHERS}


def record(pair: Pair, version: str) -> tuple[Path, Path]:
    """Installs one release and runs the task on it. Gives its module, without names, and the profile."""
    folder = npm_package(f"{pair.package}@{version}")
    for tasks in ("releases", "workloads"):
        shutil.copytree(ROOT / "benches" / tasks, folder / tasks, dirs_exist_ok=True)
    [module] = (folder / "node_modules").rglob(pair.module)
    module.write_bytes(without_names(module.read_bytes()))
    profile = folder / "task.profile"
    output(hints(), "record", module, "-o", profile, "--", NODE, folder / f"{pair.task}.mjs", module)
    return module, profile


def carried(name: str, scratch: Path) -> Json:
    pair = PAIRS[name]
    (_, old), (module, new) = record(pair, pair.old), record(pair, pair.new)
    sizes = {it["function"]: it["bytes"] for it in report("list", module, "--kind=function")["items"]}
    guess, hot = ({it["function"] for it in report("read", path, "--with", module)["called"]} for path in (old, new))
    sets = {"hot": hot, "found": guess & hot, "guess": guess}
    return {key: sum(sizes.get(index, 0) for index in indices) for key, indices in sets.items()}


def render(results: Json) -> str:
    def cells(name: str, sizes: Json) -> list[str]:
        pair = PAIRS[name]
        shares = (f"{sizes[key] / sizes['hot']:.2f}" for key in ("found", "guess"))
        return [f"{name} {pair.old} to {pair.new}", "yes" if pair in TUNED_ON else "no", *shares]

    return table("releases | tuned on | found | guess", (cells(*it) for it in results.items()))


PARTS = {"rebuilds": Part(for_each(PAIRS, carried), render)}
