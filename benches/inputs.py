"""Makes inputs of a wanted size out of real ones."""

import itertools
import os
import shutil
import struct
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

CUSTOM, FUNCTION, CODE = 0, 3, 10
# Engines refuse a module with more, and so does hints.
MOST_FUNCTIONS = 1_000_000


def leb(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + leb(value >> 7)


def read_leb(data: bytes, at: int) -> tuple[int, int]:
    """The value, and the offset after it."""
    end = next(index for index in itertools.count(at) if data[index] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * index for index, byte in enumerate(data[at:end])), end


def sections(module: bytes) -> Iterator[tuple[int, bytes]]:
    at = 8
    while at < len(module):
        size, start = read_leb(module, at + 1)
        yield module[at], module[start : start + size]
        at = start + size


def without_names(module: bytes) -> bytes:
    kept = (section for section in sections(module) if section[0] != CUSTOM or not section[1].startswith(b"\x04name"))
    return module[:8] + b"".join(bytes([kind]) + leb(len(payload)) + payload for kind, payload in kept)


def grown_module(source: Path, times: int, target: Path) -> Path:
    """Repeats the functions as often as engines allow, and makes up the rest of the size with a custom section."""
    module = source.read_bytes()
    with target.open("wb") as out:
        out.write(module[:8])
        for kind, payload in sections(module):
            if kind in (FUNCTION, CODE):
                count, start = read_leb(payload, 0)
                copies = min(times, MOST_FUNCTIONS * 9 // 10 // count)
                payload = leb(count * copies) + payload[start:] * copies
            out.writelines([bytes([kind]), leb(len(payload)), payload])
        padding = b"\x07padding" + bytes(max(0, times * len(module) - out.tell()))
        out.writelines([bytes([CUSTOM]), leb(len(padding)), padding])
    return target


def classes(jmods: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    for jmod in jmods:
        with zipfile.ZipFile(jmod) as archive:
            names = (name for name in archive.namelist() if name.endswith(".class"))
            yield from ((f"{jmod.stem}/{name}", archive.read(name)) for name in names)


def archive(entries: Sequence[tuple[str, bytes]], copies: int, method: int, target: Path) -> Path:
    with zipfile.ZipFile(target, "w", method) as out:
        for copy, (name, content) in itertools.product(range(copies), entries):
            out.writestr(f"{copy}/{name}", content)
    return target


def folder_of(contents: Sequence[bytes], count: int, target: Path) -> Path:
    """`count` class files, a thousand to a folder."""
    shutil.rmtree(target, ignore_errors=True)
    for index, content in zip(range(count), itertools.cycle(contents)):
        path = target / str(index // 1000) / f"{index}.class"
        os.makedirs(path.parent, exist_ok=True)
        path.write_bytes(content)
    return target


def unity_file(data: Path, name: str, target: Path) -> Path:
    """Copies a file out of a WebGL data file, whose header has an offset, a size and a length for each name."""
    content = data.read_bytes()
    offset, size, _ = struct.unpack_from("<3I", content, content.index(name.encode()) - 12)
    target.write_bytes(content[offset : offset + size])
    return target
