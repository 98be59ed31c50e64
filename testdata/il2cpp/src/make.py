"""Builds the game for every version and platform, into the current folder.

`symbols.txt` says where the linkers put each function, since the binaries are stripped as a shipped one is.
With the arguments VERSION and COUNT, this prints only metadata, padded with that many more types.
"""

import gzip
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from binary import Source
from game import Game
from metadata import Writer

VERSIONS = """24.0 24.1 24.15 24.2 24.3 24.4 24.5 27.0 27.1 27.2 29.0 29.1 31.0 31.1 35 38 39 104 105 106.0 106.1 107
108 110"""
WASM = "-Wl,--no-entry,--no-gc-sections,--export=g_CodeRegistration,--export=g_MetadataRegistration,-zstack-size=1024"
ELF = "-fuse-ld=lld -shared -fPIC -fvisibility=hidden -funwind-tables -Wl,--eh-frame-hdr,--no-merge-exidx-entries"
PE = "-fuse-ld=lld -shared -Wl,/noentry,/opt:noref,/opt:noicf,/timestamp:0,/map"
MACH_O = "-fuse-ld=lld -B/usr/lib/llvm-19/bin -shared -fvisibility=hidden -Wl,-install_name,game,-no_data_const"
OTHERS = {
    "31.1-threads.wasm": f"--target=wasm32 -matomics -mbulk-memory {WASM},--shared-memory,--max-memory=65536",
    "31.1-memory64.wasm": f"--target=wasm64 {WASM}",
    "31.1-x86_64.so": f"--target=x86_64-linux-gnu {ELF}",
    "31.1-arm64.so": f"--target=aarch64-linux-android {ELF}",
    "31.1-arm64-packed.so": f"--target=aarch64-linux-android {ELF},--pack-dyn-relocs=android",
    "31.1-thumb.so": f"--target=armv7a-linux-androideabi -mthumb {ELF},--unresolved-symbols=ignore-all",
    "31.1-x86_64.dll": f"--target=x86_64-windows-msvc {PE}",
    "31.1-x86.dll": f"--target=i686-windows-msvc {PE},/safeseh:no",
    "24.1-arm64.so": f"--target=aarch64-linux-android {ELF}",
    "24.5-x86_64.dll": f"--target=x86_64-windows-msvc {PE}",
    "31.1-x86_64.dylib": f"--target=x86_64-apple-macos11 {MACH_O},-no_fixup_chains,-platform_version,macos,11,11",
    "31.1-arm64-chained.dylib": f"--target=arm64-apple-ios15 {MACH_O},-fixup_chains,-platform_version,ios,15,15",
}
Symbols = list[tuple[str, int, int]]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def distances(starts: list[tuple[str, str]]) -> Symbols:
    """The size of a native function includes the padding after it. That of the last is not known."""
    ordered = sorted((int(address, 16) & ~1, name) for address, name in starts)
    ends = [start for start, _ in ordered[1:] + ordered[-1:]]
    return [(name, start, end - start) for (start, name), end in zip(ordered, ends, strict=True)]


def build(name: str, flags: str, scratch: Path) -> Symbols:
    version, game = float(Path(name).stem.split("-")[0]), Game()
    Writer(game, version).write()
    source = Source(game, version, per_signature=name.endswith(".wasm") and version < 29)
    c, full, out = scratch / "game.c", scratch / f"game{Path(name).suffix}", Path("binaries", name)
    c.write_text(source.c())
    # With a plain -O1, clang would also run wasm-opt, which drops the names.
    clang = [*f"clang -Xclang -O1 -nostdlib -Werror {flags}".split(), f"-I{Path(__file__).parent}", str(c), "-o"]
    run(*clang, full)
    if name.endswith(".so"):
        run(*clang, out, "-s")
        out.chmod(0o644)
        return distances(re.findall(r"^(\w+) t (\w+)$", run("nm", full), re.M))
    if name.endswith(".dylib"):
        run(*clang, out, "-Wl,-x")
        out.chmod(0o644)
        return distances(re.findall(r"^(\w+) t _(\w+)$", run("llvm-nm", full), re.M))
    if name.endswith(".dll"):
        out.write_bytes(full.read_bytes())
        found = re.findall(r"^ 0001:\w+ +_?(\w+) +(\w+)", full.with_suffix(".map").read_text(), re.M)
        return distances([(address, symbol) for symbol, address in found])
    if source.per_signature:
        imports, definitions = source.table()
        text = re.sub(r"\(table .*funcref\)", "", run("wasm2wat", full)).rstrip().removesuffix(")")
        (scratch / "game.wat").write_text(text.replace("(import", f"{imports} (import", 1) + definitions + ")")
        run("wat2wasm", "--debug-names", scratch / "game.wat", "-o", full)
    run("wasm-strip", full, "-o", out)
    found = re.findall(r"func\[(\d+)\] size=(\d+) <(\w+)>", run("wasm-objdump", "-x", full))
    return [
        (symbol, int(index), int(size)) for index, size, symbol in found if not re.match("null_|call_|wrap_", symbol)
    ]


def web_data(entries: dict[str, bytes]) -> bytes:
    offset = 20 + sum(12 + len(path) for path in entries)
    directory = b"UnityWebData1.0\0" + struct.pack("<I", offset)
    for path, content in entries.items():
        directory += struct.pack("<III", offset, len(content), len(path)) + path.encode()
        offset += len(content)
    return directory + b"".join(entries.values())


def main() -> None:
    for folder in ["metadata", "binaries", "Build"]:
        Path(folder).mkdir(exist_ok=True)
    for version in VERSIONS.split():
        Path("metadata", f"{version}.dat").write_bytes(Writer(Game(), float(version)).write())
    targets = {f"{version}.wasm": f"--target=wasm32 {WASM}" for version in VERSIONS.split()} | OTHERS
    with tempfile.TemporaryDirectory() as scratch, open("symbols.txt", "w") as symbols:
        for name, flags in targets.items():
            print(name, *(":".join(map(str, one)) for one in build(name, flags, Path(scratch))), file=symbols)

    # This bundle has no blocks and no files.
    bundle = b"UnityFS\0\0\0\0\x085.x.x\0" + b"2022.3.35f1\0" + struct.pack(">QIII38x", 88, 24, 24, 0x40)
    entries = {
        "data.unity3d": bundle,
        "Il2CppData/Metadata/global-metadata.dat": Path("metadata/31.1.dat").read_bytes(),
    }
    Path("Build/Game.data.gz").write_bytes(gzip.compress(web_data(entries), mtime=0))
    Path("Build/Game.wasm").write_bytes(Path("binaries/31.1.wasm").read_bytes())


if len(sys.argv) == 3:
    sys.stdout.buffer.write(Writer(Game(int(sys.argv[2])), float(sys.argv[1])).write())
else:
    main()
