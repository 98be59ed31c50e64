#!/usr/bin/env python3
"""Optimizes the sites of benches/sites.mjs, and prints the tables of docs/optimize.md. Names choose the parts to run.

Every cell has the same number of visits, which is fixed here.
"""

import gzip
import json
import statistics
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from measure import in_turn
from peers import TOOLS, hints, output

LARGE = ("swc", "biome", "canvaskit", "ffmpeg", "esbuild")
OTHERS = ("sqljs", "pyodide", "pglite")
VISITS = 8
UNTIL = "--until=window.ready"
NODE = TOOLS / "node24/bin/node"
SCRATCH = tempfile.TemporaryDirectory()


@cache
def profile(site: str) -> Path:
    path = Path(SCRATCH.name, f"{site}.profile")
    output(hints(), "record", TOOLS / "sites" / site, UNTIL, "-o", path)
    return path


@cache
def optimized(site: str, *flags: str) -> Path:
    path = Path(SCRATCH.name, site + "".join(flags))
    output(hints(), "optimize", TOOLS / "sites" / site, "--from", profile(site), "-o", path, *flags)
    return path


def bench(site: str, *flags: str, levers: tuple[str, ...] = ()) -> Any:  # noqa: ANN401
    sites = (TOOLS / "sites" / site, optimized(site, *levers))
    return json.loads(output(hints(), "bench", *sites, UNTIL, f"--runs={VISITS}", "--format=json", *flags))


def cells(comparison: dict[str, dict[str, float]]) -> str:
    times = " | ".join(f"{comparison[side]['median']:,.0f} ms" for side in "ab")
    return "{} | {median:.2f} ({low:.2f} to {high:.2f})".format(times, **comparison["ratio"])


def first() -> None:
    ratios = []
    for site in LARGE + OTHERS:
        result = bench(site, *([] if site in LARGE else ["--no-repeat"]))
        sent = " | ".join(f"{result[side]['first_visit']['bytes'] / 1e6:.2f} MB" for side in "ab")
        print(f"| {site} | {sent} | {cells(result['first_visit'])} |")
        if site in LARGE:
            print(f"| {site}, a repeat visit | {cells(result['repeat_visit'])} |")
            ratios.append(result["first_visit"]["ratio"]["median"])
    print(f"geometric mean of {', '.join(LARGE)}: {statistics.geometric_mean(ratios):.2f}")


def unseen() -> None:
    for site in LARGE:
        print(
            f"| {site}, another task at once | {cells(bench(site, '--no-repeat', '--entry=?other')['first_visit'])} |"
        )


def steady() -> None:
    def ratio(site: str, query: str, *flags: str) -> str:
        script = Path(__file__).with_name("steady.mjs")
        ratios = sorted(json.loads(output(NODE, script, TOOLS / "sites" / site, optimized(site, *flags), query)))
        # Of 21 rounds, the 5th and the 17th bound the median with 99% confidence.
        return f"{statistics.median(ratios):.2f} ({ratios[4]:.2f} to {ratios[-5]:.2f})"

    print("| site | another input | another task | another input, with --no-handover | the recorded task |")
    # The plain ffmpeg traps when its task is repeated so often.
    for site in (site for site in LARGE if site != "ffmpeg"):
        cases = (("?input",), ("?other",), ("?input", "--no-handover"), ("",))
        print(f"| {site} | {' | '.join(ratio(site, *case) for case in cases)} |")


def conditions() -> None:
    for name, flag in ("5 Mbit/s", "--mbit=5"), ("100 Mbit/s", "--mbit=100"):
        print(f"| swc, {name} | {cells(bench('swc', '--no-repeat', flag)['first_visit'])} |")
    # Firefox gets the parts only in a worker.
    for site in "swc", "ffmpeg":
        print(f"| {site}, Firefox | {cells(bench(site, '--no-repeat', '--browser=firefox-esr')['first_visit'])} |")
    alone = bench("swc", "--no-repeat", levers=("--no-split", "--no-data-last", "--no-warmup"))
    print(f"| swc, the early start alone | {cells(alone['first_visit'])} |")


def brotli_size(path: Path) -> int:
    script = "console.log(zlib.brotliCompressSync(fs.readFileSync(process.argv[1])).length.toString())"
    return int(output(NODE, "-e", script, path))


def loaders(site: Path) -> list[bytes]:
    """Each is the file of a tag, which may only start early, or the first line of one of the site's scripts."""
    first_lines = (path.read_bytes().partition(b"\n")[0] for path in site.rglob("*js") if path.is_file())
    in_scripts = [line for line in first_lines if b"/* hints optimize */" in line]
    return in_scripts + [path.read_bytes() for path in site.glob("hints-loader.*.js")]


def peer() -> None:
    site, scratch = TOOLS / "sites/swc", Path(SCRATCH.name)
    module = json.loads(profile("swc").read_text())["modules"][0]
    # Binaryen names a function that has no name by its place among the declared ones.
    kept = (str(called["function"] - module["code"]["imported_functions"]) for called in module["called"])
    (scratch / "kept").write_text("\n".join(kept))
    ours, theirs = in_turn(
        [hints(), "optimize", site, "--from", profile("swc"), "-o", optimized("swc")],
        [TOOLS / "wabt/bin/wasm-split", site / module["file"], "--all-features", f"--keep-funcs=@{scratch}/kept"]
        + ["--export-prefix=%", "-o1", scratch / "first.wasm", "-o2", scratch / "rest.wasm"],
    )
    print(f"| optimize --from | {ours} | wasm-split | {theirs} | {' | '.join(ours.over(theirs))} |")
    needed = sum(brotli_size(path) for role in ("first", "data") for path in optimized("swc").glob(f"*.{role}-*"))
    their_first = brotli_size(scratch / "first.wasm")
    print(f"first part and data: {needed:,} B; wasm-split's first part: {their_first:,} B; {needed / their_first:.2f}")
    loader = scratch / "loader.js"
    loader.write_bytes(max(loaders(optimized("swc")), key=len))
    print(f"loader: {len(gzip.compress(loader.read_bytes())):,} B with gzip, {brotli_size(loader):,} B with brotli")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (first, unseen, steady, conditions, peer)}
    for name in sys.argv[1:] or parts:
        parts[name]()
