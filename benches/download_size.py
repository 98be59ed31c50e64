"""Holds `size --compressed` against real compressors, on Automerge's module.

It compares the total, and what each of the largest crates is said to cost with what is saved when the bodies of its
functions are cut out of the module.
"""

import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inputs import CODE, read_leb
from measure import Command, Json, Part, for_each, table
from peers import NODE, TOOLS, report

CRATES = 8
BROTLI: Command = [NODE, "-e", "process.stdout.write(zlib.brotliCompressSync(fs.readFileSync(0)))"]
COMPRESSORS: dict[str, Command] = {"gzip": ["gzip", "-9nc"], "brotli": BROTLI}


def compressed_sizes(method: str, contents: list[bytes]) -> list[int]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda it: len(subprocess.check_output(COMPRESSORS[method], input=it)), contents))


def bodies(module: bytes) -> Iterator[range]:
    at = 8
    while module[at] != CODE:
        at = sum(read_leb(module, at + 1))
    count, at = read_leb(module, read_leb(module, at + 1)[1])
    for _ in range(count):
        size, start = read_leb(module, at)
        at = start + size
        yield range(start, at)


def function_names(node: Json) -> Iterator[str]:
    if node["kind"] == "function":
        yield node["name"]
    for child in node["children"]:
        yield from function_names(child)


def estimates(method: str, scratch: Path) -> Json:
    """Each pair has the bytes that `hints` says, and those that the compressor gives."""
    path = next(TOOLS.glob("sites/automerge/assets/*.wasm"))
    module = path.read_bytes()
    functions = list(zip(report("list", path, "--kind=function")["items"], bodies(module), strict=True))

    def without(crate: Json) -> bytes:
        names, rest = set(function_names(crate)), bytearray(module)
        for function, body in reversed(functions):
            if function["name"] in names:
                del rest[body.start : body.stop]
        return bytes(rest)

    root = report("size", path, "--by=crate", "--compressed", method)["tree"]
    crates = [node for node in root["children"] if node["kind"] == "crate"][:CRATES]
    whole, *rests = compressed_sizes(method, [module, *map(without, crates)])
    saved = {it["name"]: [it["compressed"], whole - rest] for it, rest in zip(crates, rests, strict=True)}
    return {"total": [root["compressed"], whole], "crates": saved}


def render(results: Json) -> str:
    def cells(method: str, result: Json) -> list[str]:
        (said, real), errors = result["total"], [said / saved - 1 for said, saved in result["crates"].values()]
        return [method, f"{real:,}", f"{said / real - 1:+.2%}", f"{min(errors):+.1%} to {max(errors):+.1%}"]

    return table(
        "compressor | bytes | error of the total | errors of the crates", (cells(*it) for it in results.items())
    )


PARTS = {"download": Part(for_each(COMPRESSORS, estimates), render)}
