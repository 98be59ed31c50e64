"""Makes the samples in the current folder. With a path, it makes there a bundle with every release of Unity."""

import lzma
import struct
import sys
from pathlib import Path

import lz4.block
from serialized import Asset, File
from UnityPy.helpers import Tpk

PLAIN, LZMA, LZ4 = 0, 1, 3
DIRECTORY_IS_LAST, BLOCKS_ARE_ALIGNED = 0x80, 0x200
UNITY, CAB = "2022.3.35f1", "CAB-0123456789abcdef0123456789abcdef"
GAME = [
    Asset("Texture2D", "Hero", 8192, is_streamed=True, side=128),
    Asset("Texture2D", "Icon", 512, side=16),
    Asset("Mesh", "Rock", 1500, is_streamed=True),
    Asset("AudioClip", "Jump", 3000),
    Asset("Shader", "Custom/Water"),
    Asset("GameObject", "Player"),
    Asset("Transform", "of the player"),
    Asset("Transform", "of nothing"),
    Asset("MonoBehaviour", "Settings"),
    Asset("MonoBehaviour", ""),
]
EVERY_CLASS = [
    *(Asset(kind, f"A {kind}", 40, is_streamed=True) for kind in ("Texture2D", "Cubemap", "Mesh", "AudioClip")),
    *(Asset(kind, f"A {kind}", 24, is_streamed=True) for kind in ("Texture3D", "Texture2DArray", "CubemapArray")),
    *(Asset(kind, f"A {kind}", 9) for kind in ("VideoClip", "Shader", "GameObject", "MonoBehaviour", "TextAsset")),
]
# Each comes after a change of the fields or of the format.
VERSIONS = "5.1.5f1 5.4.6f3 5.6.7f1 2017.4.40f1 2018.4.36f1 2019.4.40f1 2020.3.48f1 2022.3.35f1 6000.2.0f1".split()


def pack(data: bytes, packing: int) -> bytes:
    if packing == LZMA:
        # Unity leaves out the size, which the usual header has after the properties.
        packed = lzma.compress(data, lzma.FORMAT_ALONE)
        return packed[:5] + packed[13:]
    return bytes(lz4.block.compress(data, mode="high_compression", store_size=False)) if packing else data


def bundle(files: dict[str, bytes], packing: int, flags: int = BLOCKS_ARE_ALIGNED, unity: str = UNITY) -> bytes:
    data = b"".join(files.values())
    # Unity's blocks of LZ4 have 128 KiB. These are smaller, so that a small file has several.
    step = len(data) if packing == LZMA else 4096
    blocks = [(len(part := data[at : at + step]), pack(part, packing)) for at in range(0, len(data), step)]
    # Unity 6.7 gives each block an offset, and may leave gaps.
    has_offsets, body = unity.startswith("6000.7"), b""
    directory = bytes(16) + struct.pack(">I", len(blocks))
    for size, packed in blocks:
        body += bytes(24 * has_offsets)
        directory += struct.pack(">IIH", size, len(packed), packing) + struct.pack(">Q", len(body)) * has_offsets
        body += packed
    directory, offset = directory + struct.pack(">I", len(files)), 0
    for name, content in files.items():
        directory += struct.pack(">QQI", offset, len(content), 0 if ".res" in name else 4) + name.encode() + b"\0"
        offset += len(content)

    is_new = int(unity.split(".")[0]) >= 2020
    start = b"UnityFS\0" + struct.pack(">I", 8 + has_offsets if is_new else 6) + f"5.x.x\0{unity}\0".encode()
    packed = pack(directory, LZ4)
    rest = bytes(-(len(start) + 20) % 16 if is_new else 0)
    if flags & DIRECTORY_IS_LAST:
        rest += body + packed
    else:
        rest += packed + bytes(-len(packed) % 16 if flags & BLOCKS_ARE_ALIGNED else 0) + body
    return start + struct.pack(">QIII", len(start) + 20 + len(rest), len(packed), len(directory), 0x43 | flags) + rest


def versions(files: list[File]) -> bytes:
    return bundle({name: content for file in files for name, content in file.write().items()}, LZMA)


def both_ways(releases: list[str]) -> list[File]:
    ways = {"": False, "-trees": True}
    return [File(f"{unity}{way}.assets", unity, EVERY_CLASS, ways[way]) for unity in releases for way in ways]


def samples() -> dict[str, bytes]:
    game = File(CAB, UNITY, GAME, has_trees=True).write()
    grown = [GAME[0]._replace(data=32768, side=256), *GAME[1:], Asset("TextAsset", "Credits")]
    odd = [
        File("format-14.assets", "5.0.0f4", EVERY_CLASS[:4], has_trees=True, format=14),
        File("format-16.assets", "5.5.0f3", EVERY_CLASS[8:], format=16),
        File("format-23.assets", "6000.2.0f1", EVERY_CLASS[:4], has_trees=True, format=23),
        File("big-endian.assets", "2018.4.36f1", EVERY_CLASS[:4], order=">"),
    ]
    return {
        "game.bundle": bundle(game, LZ4),
        "game-next.bundle": bundle(File(CAB, UNITY, grown, has_trees=True).write(), LZ4),
        "game-lzma.bundle": bundle(game, LZMA),
        "game-plain.bundle": bundle(game, PLAIN, DIRECTORY_IS_LAST, "2018.4.36f1"),
        "game-26.bundle": bundle(File(CAB, UNITY, GAME, has_trees=True, format=26).write(), PLAIN, unity="6000.7.0b2"),
        "game-25.bundle": bundle(File(CAB, UNITY, GAME, has_trees=True, format=25).write(), LZMA, unity="6000.7.0b2"),
        "tuanjie.bundle": versions(both_ways(["2022.3.27t1", "2022.3.62t1"])),
        "versions.bundle": versions(both_ways(VERSIONS) + odd),
        **{f"Data/{name}": content for name, content in File("sharedassets0.assets", UNITY, GAME).write().items()},
    }


if sys.argv[1:]:
    known = (version for version in Tpk.get_typetree().Versions if version.major >= 5 and version.type.name == "f")
    # Only the last candidate of each release was published.
    last = {(version.major, version.minor, version.build): version.type_number for version in known}
    releases = ["{}.{}.{}f{}".format(*release, candidate) for release, candidate in last.items()]
    Path(sys.argv[1]).write_bytes(versions(both_ways(releases)))
else:
    Path("Data").mkdir(exist_ok=True)
    for path, sample in samples().items():
        Path(path).write_bytes(sample)
