#!/usr/bin/env python3
"""Optimizes whole applications, and prints the table of docs/optimize.md from the check that `optimize` makes.

Each result is kept, so the applications can be measured in several runs before --draw puts them together.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import picture
from peers import ROOT, TOOLS, hints, output

Json = dict[str, Any]

RECIPES = Path(__file__).resolve().with_name("apps")
APPS: dict[str, Json] = json.loads((RECIPES / "apps.json").read_text())
# Some of them ask other hosts for fonts or scripts, whose speed is not ours to set.
ONLY_LOOPBACK = "--browser-flag=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
TITLES = ("app", "usable", "ratio", "floor", "longest freeze", "blocked", "all bytes", "repeat visit", "command")


def built(app: str, folder: Path) -> Path:
    site = folder.resolve() / app
    if not site.exists():
        if "source" in APPS[app]:
            raise FileNotFoundError(f"{site} is missing. It is {APPS[app]['source']}.")
        folder.mkdir(parents=True, exist_ok=True)
        # A build that fails must leave no half of a site.
        with tempfile.TemporaryDirectory(dir=site.parent) as scratch:
            work, made = Path(scratch, "work"), Path(scratch, "site")
            work.mkdir()
            subprocess.run(["sh", RECIPES / f"{app}.sh", made], check=True, cwd=work, stdout=2)
            made.rename(site)
    return site


def measured(program: Path, site: Path, visits: int) -> Json:
    flags = [f"--runs={visits}", "--format=json", ONLY_LOOPBACK, *APPS[site.name]["flags"]]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.monotonic()
        result: Json = json.loads(output(program, "optimize", site, "-o", Path(scratch, "fast"), *flags))
        return result | {"seconds": time.monotonic() - start}


def usable(trial: Json) -> tuple[float, float]:
    """A plain copy is the plain site, and has its times."""
    return trial["before"]["usable_ms"]["median"], (trial["after"] or trial["before"])["usable_ms"]["median"]


def row(app: str, result: Json) -> str:
    trial = result["trial"]
    before, after, (plain_ms, fast_ms) = trial["before"], trial["after"], usable(trial)

    def times(field: str) -> str:
        return " → ".join(f"{it[field]['median']:,.0f}" for it in (before, after) if it and field in it) + " ms"

    cells = [APPS[app]["title"], times("usable_ms"), f"{fast_ms / plain_ms:.2f}" if after else "a plain copy"]
    cells += [
        f"{trial['floor_ms'] / plain_ms:.2f}" if trial["floor_ms"] else "",
        times("freeze_ms"),
        times("blocked_ms"),
    ]
    if after:
        again = [trial[side].get("usable_ms") for side in ("repeat_before", "repeat_after")]
        cells += [f"{after['all_bytes'] / before['all_bytes']:.2f}"]
        cells += [f"{again[1]['median'] / again[0]['median']:.2f}" if all(again) else ""]
    else:
        cells += ["", ""]
    return f"| {' | '.join(cells)} | {result['seconds']:.0f} s |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"of {', '.join(APPS)}; all by default")
    parser.add_argument("--visits", type=int, default=3, help="of each side")
    parser.add_argument("--folder", type=Path, default=TOOLS / "apps", help="has the apps; a missing one is built")
    parser.add_argument("--results", type=Path, default=ROOT / "target/app-results", help="keeps the JSON of each")
    parser.add_argument("--hints", type=Path, help="the program, in place of a new release build")
    parser.add_argument("--draw", action="store_true", help="measure nothing, and draw docs/first-result.svg")
    given = parser.parse_args()
    if unknown := set(given.apps) - set(APPS):
        parser.error(f"no such app: {', '.join(sorted(unknown))}")
    program = None if given.draw else given.hints or hints()
    given.results.mkdir(parents=True, exist_ok=True)

    print(f"| {' | '.join(TITLES)} |\n{'|---' * len(TITLES)}|", flush=True)
    times, failures = {}, []
    for app in given.apps or APPS:
        kept = given.results / f"{app}.json"
        try:
            if program:
                kept.unlink(missing_ok=True)
                kept.write_text(json.dumps(measured(program, built(app, given.folder), given.visits)))
            result = json.loads(kept.read_text())
        except (FileNotFoundError, subprocess.CalledProcessError) as error:
            failures.append(f"{app} has no result: {error}")
            continue
        print(row(app, result), flush=True)
        times[APPS[app]["title"]] = usable(result["trial"])
    if times:
        mean = statistics.geometric_mean(after / before for before, after in times.values())
        print(f"\ngeometric mean of these {len(times)}: {mean:.2f}")
    if given.draw and not failures:
        title = "From navigation to a usable page, on a first visit at 20 Mbit/s and 40 ms"
        (ROOT / "docs/first-result.svg").write_text(picture.draw(title, times))
    for failure in failures:
        print(failure, file=sys.stderr)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
