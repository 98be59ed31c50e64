"""The time to the first result of real packages in Node, with hints and with the warm-up.

The workloads time themselves, since `hints bench` would count the idle time as part of a run.
"""

import json
from pathlib import Path

import stats
from measure import Command, Json, Part, for_each, in_turn, table
from peers import PACKAGES, ROOT, TOOLS, hints, output

NODE = TOOLS / "node26/bin/node"
FLAG = "--experimental-wasm-compilation-hints"
MODULES = {
    "esbuild": "esbuild-wasm/esbuild.wasm",
    "swc": "@swc/wasm/wasm_bg.wasm",
    "sqljs": "sql.js/dist/sql-wasm.wasm",
    "pglite": "@electric-sql/pglite/dist/pglite.wasm",
}
# For each column, the variant that runs and the time that counts.
COLUMNS = {
    "flag": ("flag", "first"),
    "flag, with compile": ("flag", "total"),
    "flag, other input": ("other", "first"),
    "warm-up": ("warm", "first"),
    "warm-up, idle": ("idle", "first"),
}


def sample(command: Command) -> dict[str, float]:
    times = json.loads(output(*command))
    return {"first": times["init"] + times["first"], "total": times["total"]}


def first_results(name: str, scratch: Path) -> Json:
    plain, script, loader = PACKAGES / MODULES[name], TOOLS / f"workloads/{name}.mjs", scratch / "warm-up.mjs"

    def hinted(variant: str, program: Command, *flags: str | Path) -> Path:
        profile, module = scratch / f"{variant}.profile", scratch / f"{variant}.wasm"
        output(hints(), "record", plain, "-o", profile, "--", NODE, *program)
        output(hints(), "inject", plain, "--from", profile, "-o", module, *flags)
        return module

    runs: dict[str, Command] = {"plain": [NODE, script, plain]}
    runs["flag"] = [NODE, FLAG, script, hinted("flag", [script, plain])]
    # PGlite's start is too long to repeat for every variant.
    if name != "pglite":
        runs["other"] = [NODE, FLAG, script, hinted("other", [ROOT / "benches/startup/other-input.mjs", name, TOOLS])]
        hook = f"{(ROOT / 'benches/startup/warm-after-compile.mjs').as_uri()}?{loader.as_uri()}"
        runs["warm"] = [NODE, "--import", hook, script, hinted("warm", [script, plain], "--warmup", loader)]
        runs["idle"] = [*runs["warm"], "--idle=500"]
    # The recordings have warmed the caches.
    return dict(zip(runs, in_turn(*runs.values(), sample=sample, uncounted=0), strict=True))


def render(results: Json) -> str:
    def cells(name: str, runs: Json) -> list[str]:
        ratios = (
            stats.shown(stats.ratio(runs[variant][time], runs["plain"][time])) if variant in runs else ""
            for variant, time in COLUMNS.values()
        )
        return [name, f"{stats.median(runs['plain']['first']):,.0f}", *ratios]

    return table(" | ".join(["package", "plain, ms", *COLUMNS]), (cells(*it) for it in results.items()))


PARTS = {"node": Part(for_each(MODULES, first_results), render)}
