"""Sets `list` of native code against `nm`, which also sizes, demangles and sorts symbols.

The real input is Node's library. The two others have functions of the same names and sizes, once and ten times over.
"""

import json
from pathlib import Path

import peers
from measure import in_turn
from table import SIZES, row, versus

NM = ["nm", "--defined-only", "--print-size", "--size-sort", "--demangle"]


def functions(library: Path, *flags: str) -> dict[int, tuple[str, int]]:
    """The name and the size of each function, by its address."""
    lines = (line.split() for line in peers.lines("nm", "--defined-only", "--print-size", *flags, library))
    return {int(one[0], 16): (one[3].split("@")[0], int(one[1], 16)) for one in lines if one[3:] and one[2] in "TtWi"}


def repeat(real: list[tuple[str, int]], times: int, folder: Path) -> Path:
    """A suffix tells the copies of a function apart, as it does a compiler's clones."""
    source, library = folder / "all.s", folder / f"lib{times}.so"
    with source.open("w") as out:
        for copy in range(times):
            for name, size in real:
                name += f".{copy}" * (copy > 0)
                out.write(f".type {name}, @function\n{name}: .skip {size}\n.size {name}, {size}\n")
    peers.run("cc", "-shared", "-nostdlib", "-o", library, source)
    return library


def native(scratch: Path) -> None:
    hints = peers.hints()
    node = peers.node_library(24)
    table = [] if functions(node) else ["--dynamic"]
    real = list(dict(functions(node, *table).values()).items())
    made = {times: repeat(real, times, scratch) for times in SIZES}
    for times, path in made.items():
        report = json.loads("".join(peers.lines(hints, "inspect", path, "--format=json")))
        if report["facts"]["native"]["functions"] != len(real) * times:
            raise SystemExit(f"hints and nm count other functions in {path}")
    ours = [str(hints), "list", "--format=csv"]
    title = f"`list`, Node's library of {node.stat().st_size / 1e6:.0f} MB"
    row(title, "`nm`", *in_turn([*ours, node], [*NM, *table, node]))
    versus(f"`list`, {len(real):,} functions", "`nm`", lambda n: ([*ours, made[n]], [*NM, made[n]]))
