"""What `optimize` gains and costs, on whole applications and on the sites of sites.mjs."""

import json
import os
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import measure
import picture
import stats
from download_size import compressed_sizes
from measure import Json, Part, Row, for_each, in_turn, table
from peers import NODE, ROOT, TOOLS, hints, output, report

RECIPES = ROOT / "benches/apps"
APPS: dict[str, Json] = json.loads((RECIPES / "apps.json").read_text())
APP_VISITS = 3
# Some applications ask other hosts for fonts or scripts, whose speed is not ours to set.
ONLY_LOOPBACK = "--browser-flag=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
SITES = ("swc", "biome", "canvaskit", "ffmpeg", "esbuild")
UNTIL = "--until=window.ready"
PROFILES = tempfile.TemporaryDirectory()


def built(app: str) -> Path:
    site = Path(os.environ.get("HINTS_APPS", TOOLS / "apps")).resolve() / app
    if not site.exists():
        if "source" in APPS[app]:
            raise FileNotFoundError(f"{site} is missing. It is {APPS[app]['source']}.")
        site.parent.mkdir(parents=True, exist_ok=True)
        # A build that fails must leave no half of a site.
        with tempfile.TemporaryDirectory(dir=site.parent) as scratch:
            work, made = Path(scratch, "work"), Path(scratch, "site")
            work.mkdir()
            subprocess.run(["sh", RECIPES / f"{app}.sh", made], check=True, cwd=work, stdout=2)
            made.rename(site)
    return site


def optimize_app(app: str, scratch: Path) -> Json:
    """An application that is known to stay a plain copy is not timed, unless that has changed."""
    site, flags = built(app), [ONLY_LOOPBACK, *APPS[app]["flags"]]
    if APPS[app].get("plain_copy"):
        output(hints(), "record", site, "-o", scratch / "profile", *flags)
        result = report("optimize", site, "--from", scratch / "profile", "-o", scratch / "copy")
        if all("left_alone" in module for module in result["modules"]) and not result["tag"]:
            return result
    start, visits = time.monotonic(), min(APP_VISITS, measure.most_rounds)
    result = report("optimize", site, "-o", scratch / "fast", f"--runs={visits}", *flags)
    return result | {"seconds": time.monotonic() - start}


def medians(result: Json, field: str = "usable_ms", sides: tuple[str, str] = ("before", "after")) -> list[float]:
    """Before and after. A plain copy has neither."""
    visits = [(result.get("trial") or {}).get(side) or {} for side in sides]
    return [it[field]["median"] for it in visits] if all(field in it for it in visits) else []


def change(values: list[float], decimals: int = 0) -> str:
    return " → ".join(f"{value:,.{decimals}f}" for value in values)


def render_apps(results: Json) -> str:
    rows, ratios, copies = [], [], []
    for app, result in results.items():
        if not (usable := medians(result)):
            copies.append(APPS[app]["title"])
            continue
        trial = result["trial"]
        ratios.append(usable[1] / usable[0])
        rows.append(
            [
                APPS[app]["title"],
                change(usable),
                f"{ratios[-1]:.2f}",
                f"{trial['floor_ms'] / usable[0]:.2f}" if trial["floor_ms"] else "",
                change(medians(result, "freeze_ms")),
                change(medians(result, "blocked_ms")),
                change(medians(result, sides=("repeat_before", "repeat_after"))),
                f"{trial['after']['all_bytes'] / trial['before']['all_bytes']:.2f}",
                f"{result['seconds']:.0f} s",
            ]
        )
    titles = "app | usable | ratio | floor | longest freeze | blocked | repeat visit | all bytes | command"
    mean = stats.geometric_mean(ratios + [1] * len(copies))
    return (
        f"{table(titles, rows)}\n\nThese stay plain copies: {'; '.join(copies) or 'none'}.\n"
        f"The geometric mean of all {len(results)} applications is {mean:.2f}, with a plain copy as 1."
    )


def draw(results: Json) -> str:
    title = "From navigation to a usable page, on a first visit at 20 Mbit/s and 40 ms"
    return picture.draw(title, {APPS[app]["title"]: medians(result) for app, result in results.items()})


@cache
def profile(site: str) -> Path:
    path = Path(PROFILES.name, f"{site}.profile")
    output(hints(), "record", TOOLS / "sites" / site, UNTIL, "-o", path)
    return path


def optimized(site: str, target: Path, *flags: str) -> Path:
    output(hints(), "optimize", TOOLS / "sites" / site, "--from", profile(site), "-o", target, *flags)
    return target


def bench(site: str, scratch: Path, *flags: str) -> Json:
    sites = TOOLS / "sites" / site, optimized(site, scratch / "fast")
    return report("bench", *sites, UNTIL, f"--runs={stats.ROUNDS}", "--no-repeat", *flags)


def render_sites(results: Json) -> str:
    def cells(site: str, result: Json) -> list[str]:
        sent, visit = [result[side]["first_visit"]["bytes"] / 1e6 for side in "ab"], result["first_visit"]
        return [site, change(sent, 2), change([visit[side]["median"] for side in "ab"]), stats.shown(visit["ratio"])]

    rows = table("site | MB sent by then | first result, ms | ratio", (cells(*it) for it in results.items()))
    mean = stats.geometric_mean(result["first_visit"]["ratio"]["median"] for result in results.values())
    return f"{rows}\n\nThe geometric mean is {mean:.2f}."


def at_once(scratch: Path) -> Json:
    return {"swc, another task at once": bench("swc", scratch, "--entry=?other")["first_visit"]["ratio"]}


def steady(scratch: Path) -> Json:
    site = "canvaskit"
    sites = TOOLS / "sites" / site, optimized(site, scratch / "a"), optimized(site, scratch / "b", "--no-handover")
    plain, usual, in_parts = json.loads(output(NODE, ROOT / "benches/steady.mjs", str(measure.most_rounds), *sites))
    return {
        f"{site}, another input in a long session": stats.ratio(usual, plain),
        "the same with `--no-handover`": stats.ratio(in_parts, plain),
    }


def render_unseen(results: Json) -> str:
    return table("work | ratio", ([work, stats.shown(it)] for step in results.values() for work, it in step.items()))


def wasm_split(scratch: Path) -> Json:
    site, fast, first = TOOLS / "sites/swc", scratch / "fast", scratch / "first.wasm"
    module = json.loads(profile("swc").read_text())["modules"][0]
    # Binaryen names a function that has no name by its place among the declared ones.
    kept = (str(called["function"] - module["code"]["imported_functions"]) for called in module["called"])
    (scratch / "kept").write_text("\n".join(kept))
    sides = in_turn(
        [hints(), "optimize", site, "--from", profile("swc"), "-o", fast],
        [TOOLS / "wabt/bin/wasm-split", site / module["file"], "--all-features", f"--keep-funcs=@{scratch}/kept"]
        + ["--export-prefix=%", "-o1", first, "-o2", scratch / "rest.wasm"],
    )
    files = [first, *fast.glob("*.first-*"), *fast.glob("*.data-*")]
    theirs, *ours = compressed_sizes("brotli", [file.read_bytes() for file in files])
    return {"row": Row("`optimize --from`, swc", "`wasm-split`", *sides), "brotli": [sum(ours), theirs]}


def render_split(results: Json) -> str:
    [result] = results.values()
    ours, theirs = result["brotli"]
    sizes = f"With brotli, the first part and the data have {ours / theirs:.2f} times the size of `wasm-split`'s first part."
    return f"{measure.render_costs({'': [result['row']]})}\n\n{sizes}"


PARTS = {
    "apps": Part(for_each(APPS, optimize_app), render_apps),
    "sites": Part(for_each(SITES, bench), render_sites),
    "unseen": Part({"at_once": at_once, "steady": steady}, render_unseen),
    "split": Part({"swc": wasm_split}, render_split),
}
