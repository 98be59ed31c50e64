#!/usr/bin/env python3
"""Holds `size --compressed` against real compressors, for the figures in docs/size.md: [HINTS [MODULE]].

It compares the total, the time, and what each of the largest crates is said to cost with what is saved when the bodies
of its functions are cut out of the module.
"""

import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import peers
from measure import Command, in_turn
from peers import output

CRATES = 8
CODE_SECTION = 10
BROTLI = "process.stdout.write(zlib.brotliCompressSync(fs.readFileSync(process.argv[1])))"
COMPRESSORS: dict[str, Command] = {"gzip": ["gzip", "-9nc"], "brotli": [peers.TOOLS / "node24/bin/node", "-e", BROTLI]}


def number(module: bytes, at: int) -> tuple[int, int]:
    """A LEB128 number, and where it ends."""
    value = shift = 0
    while True:
        value, shift, at = value | (module[at] & 0x7F) << shift, shift + 7, at + 1
        if module[at - 1] < 0x80:
            return value, at


def bodies(module: bytes) -> Iterator[range]:
    at = 8
    while module[at] != CODE_SECTION:
        at = sum(number(module, at + 1))
    count, at = number(module, number(module, at + 1)[1])
    for _ in range(count):
        size, start = number(module, at)
        at = start + size
        yield range(start, at)


def function_names(node: dict[str, Any]) -> Iterator[str]:
    if node["kind"] == "function":
        yield node["name"]
    for child in node["children"]:
        yield from function_names(child)


def main() -> None:
    hints = Path(sys.argv[1]) if sys.argv[1:] else peers.hints()
    path = Path(sys.argv[2]) if sys.argv[2:] else next(peers.TOOLS.glob("sites/automerge/assets/*.wasm"))
    module = path.read_bytes()
    functions = json.loads(output(hints, "list", path, "--kind=function", "--format=json"))["items"]
    for method, compressor in COMPRESSORS.items():
        ours: Command = [hints, "size", path, "--by=crate", "--format=json", "--compressed", method]
        root, whole = json.loads(output(*ours))["tree"], len(output(*compressor, path))
        print(f"{method}: {root['compressed']:,} bytes, {root['compressed'] / whole - 1:+.2%} beside the compressor")
        mine, theirs = in_turn(ours, [*compressor, path])
        print(f"  {mine} beside {theirs}: {mine.over(theirs)[1]} of its CPU time")
        errors = []
        for crate in [node for node in root["children"] if node["kind"] == "crate"][:CRATES]:
            names, rest = set(function_names(crate)), bytearray(module)
            for function, body in reversed(list(zip(functions, bodies(module), strict=True))):
                if function["name"] in names:
                    del rest[body.start : body.stop]
            with tempfile.NamedTemporaryFile() as cut:
                Path(cut.name).write_bytes(rest)
                saved = whole - len(output(*compressor, cut.name))
            errors.append(crate["compressed"] / saved - 1)
            print(f"  {crate['name']}: {crate['compressed']:,} said, {saved:,} saved, {errors[-1]:+.1%}", flush=True)
        print(f"  the median error is {statistics.median(map(abs, errors)):.1%}")


if __name__ == "__main__":
    main()
