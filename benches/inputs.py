"""Makes inputs of a wanted size out of real ones."""

import itertools
import shutil
import struct
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

CUSTOM, CODE = 0, 10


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


def stored_classes(jmods: Sequence[Path], target: Path) -> Path:
    """One jar with the classes of all the jmods, not compressed."""
    with zipfile.ZipFile(target, "w") as out:
        for jmod in jmods:
            with zipfile.ZipFile(jmod) as archive:
                for name in (name for name in archive.namelist() if name.endswith(".class")):
                    out.writestr(f"{jmod.stem}/{name}", archive.read(name))
    return target


def repeated_app(app: Path, times: int, target: Path) -> Path:
    """An app with each dex file this many times, under the names that Android looks for."""
    with zipfile.ZipFile(app) as source, zipfile.ZipFile(target, "w") as out:
        entries = [entry for entry in source.infolist() if entry.filename.endswith(".dex")]
        numbers = itertools.chain([""], map(str, itertools.count(2)))
        for entry, number in zip(entries * times, numbers, strict=False):
            out.writestr(f"classes{number}.dex", source.read(entry), entry.compress_type)
    return target


def copies(file: Path, count: int, folder: Path) -> Path:
    folder.mkdir()
    for number in range(count):
        shutil.copy(file, folder / f"{number}{file.suffix}")
    return folder


def assemblies(dotnet: Path, size: int, folder: Path) -> Path:
    """The assemblies of .NET's own SDK, each name once, up to this many bytes."""
    folder.mkdir()
    distinct = {path.name: path for path in sorted(dotnet.glob("s*/**/*.dll")) if ".resources." not in path.name}
    sums = itertools.accumulate(path.stat().st_size for path in distinct.values())
    for path, total in zip(distinct.values(), sums, strict=True):
        if total <= size:
            shutil.copy(path, folder)
    return folder


def budgets(jar: Path, count: int, target: Path) -> Path:
    """A budget file with a limit that is kept, for each of up to 100 packages of the jar."""
    with zipfile.ZipFile(jar) as archive:
        classes = (name for name in archive.namelist() if name.endswith(".class") and "META-INF" not in name)
        packages = sorted({name.rpartition("/")[0].replace("/", ".") for name in classes})
    chosen = packages[:: len(packages) // 100][:count]
    target.write_text("".join(f'[[budget]]\nname = "{name}"\nsize = "1GB"\n' for name in chosen))
    return target


def unity_file(data: Path, name: str, target: Path) -> Path:
    """Copies a file out of a WebGL data file, whose header has an offset, a size and a length for each name."""
    content = data.read_bytes()
    offset, size, _ = struct.unpack_from("<3I", content, content.index(name.encode()) - 12)
    target.write_bytes(content[offset : offset + size])
    return target
