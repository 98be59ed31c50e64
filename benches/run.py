#!/usr/bin/env python3
"""Measures every figure of docs/benchmarks.md, writes its tables, and draws docs/first-result.svg.

Each step saves its result as it ends. The page and the picture change only when every step has a result. Until then,
their drafts are beside the results.

HINTS         the program, in place of `.ci/install long` and a release build
HINTS_NATIVE  the decoders without the sandbox, in place of a build of src/guest/examples/native.rs
HINTS_TOOLS   the folder of tools and inputs [default: target/tools]
HINTS_APPS    the folder of applications, in which a missing one is built [default: apps in HINTS_TOOLS]
"""

import argparse
import datetime
import json
import os
import platform
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import carry_over
import download_size
import measure
import optimized
import peers
import readers
import sweep
import warm_up
from measure import Json
from peers import ROOT, hints

PARTS = optimized.PARTS | warm_up.PARTS | carry_over.PARTS | download_size.PARTS | readers.PARTS | sweep.PARTS
STEPS = {f"{name}.{key}": step for name, part in PARTS.items() for key, step in part.steps.items()}
PAGE, PICTURE = "benchmarks.md", "first-result.svg"


def prepare() -> None:
    """Steps get what they lack themselves. This does it all ahead, for a run that has a quiet machine only briefly."""
    for get in hints, peers.native, peers.wasm_tools, peers.duckdb, peers.spark_jars:
        get()
    for pair in carry_over.PAIRS.values():
        for version in pair.old, pair.new:
            peers.npm_package(f"{pair.package}@{version}")
    for app in optimized.APPS:
        optimized.built(app)


def setup() -> str:
    def version(program: str | Path) -> str:
        return str(re.findall(r"\d+(?:\.\d+)+", peers.lines(program, "--version")[0])[0])

    programs: dict[str, str | Path] = {"hints": hints(), "Chromium": "chromium", "Node": warm_up.NODE, "JDK": "javac"}
    versions = ", ".join(f"{name} {version(program)}" for name, program in programs.items())
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    machine = f"{platform.system()}, {os.cpu_count()} cores of {models[0]} and {memory:.0f} GB of memory"
    return f"Measured on {datetime.date.today()}, with {machine}.\nThe versions are {versions}."


def run(steps: list[str], folder: Path) -> list[str]:
    """Gives the steps that failed."""
    about, failed = setup(), []
    for name in steps:
        (folder / f"{name}.json").unlink(missing_ok=True)
    for name in steps:
        start = time.monotonic()
        try:
            with tempfile.TemporaryDirectory() as scratch:
                result = STEPS[name](Path(scratch))
            (folder / f"{name}.json").write_text(json.dumps({"setup": about, "result": result}))
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"== {name} {'failed after' if name in failed else 'took'} {time.monotonic() - start:.0f} s", flush=True)
    return failed


def render(folder: Path) -> list[str]:
    """Writes the drafts from the saved results. Gives the steps that have none."""
    saved = {name: json.loads(path.read_text()) for name in STEPS if (path := folder / f"{name}.json").exists()}

    def results(part: str) -> Json:
        return {key: saved[name]["result"] for key in PARTS[part].steps if (name := f"{part}.{key}") in saved}

    blocks = {name: part.render(results(name)) if results(name) else "" for name, part in PARTS.items()}
    # Results from several days or machines show as several paragraphs.
    blocks["setup"] = "\n\n".join(sorted({it["setup"] for it in saved.values()}))
    page = (ROOT / "docs" / PAGE).read_text()
    for name, block in blocks.items():
        before, _, rest = page.partition(f"<!-- {name} -->\n")
        page = f"{before}<!-- {name} -->\n{block}\n\n{rest[rest.index('<!-- end -->') :]}"
    (folder / PAGE).write_text(page)
    (folder / PICTURE).write_text(optimized.draw(results("apps")))
    return [name for name in STEPS if name not in saved]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"measure only these parts ({', '.join(PARTS)}) or steps (apps.rerun)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--prepare", action="store_true", help="only build and download what a run needs")
    mode.add_argument("--render", action="store_true", help="only write the page again, from the saved results")
    mode.add_argument("--smoke", action="store_true", help="try the script with the fewest rounds; writes only drafts")
    given = parser.parse_args()
    if unknown := set(given.names) - {*PARTS, *STEPS}:
        parser.error(f"there is no {min(unknown)}. The steps are {', '.join(STEPS)}")
    if given.prepare:
        prepare()
        return 0
    if given.smoke:
        measure.most_rounds = 1
    folder = ROOT / "target" / ("bench-smoke" if given.smoke else "bench-results")
    folder.mkdir(parents=True, exist_ok=True)
    steps = [name for name in STEPS if not given.names or {name, name.partition(".")[0]} & set(given.names)]
    failed = [] if given.render else run(steps, folder)
    missing = render(folder)
    if missing or given.smoke:
        print(f"The draft is {folder / PAGE}. It lacks {', '.join(missing) or 'no step'}.")
    else:
        for name in PAGE, PICTURE:
            (ROOT / "docs" / name).write_bytes((folder / name).read_bytes())
    if failed:
        print(f"These steps failed: {' '.join(failed)}", file=sys.stderr)
    return int(bool(failed or given.render and missing))


if __name__ == "__main__":
    sys.exit(main())
