"""Repacks sample.jar as awkward but ordinary archives: archives.py OUT_DIR

Also writes OUT_DIR/expected.json: for each archive, the number of classes (nested
archives included), their bytes, and the number of entries that must be reported
as errors. These come from how each archive is built, not from the oracle.
"""

from __future__ import annotations

import argparse
import json
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

SCRIPT = b'#!/bin/sh\nexec java -jar "$0" "$@"\n'
MANIFEST = b"Manifest-Version: 1.0\r\nMain-Class: sample.Main\r\nMulti-Release: true\r\n\r\n"
UNKNOWN = 0xFFFFFFFF  # "see the zip64 record"


@dataclass(frozen=True)
class Entry:
    name: str
    data: bytes
    stored: bool = False
    descriptor: bytes | None = None  # the data descriptor's signature, which may be empty
    wrong_crc: bool = False
    padding: int = 0  # extra-field bytes in the local header only, as zipalign writes


@dataclass(frozen=True)
class Case:
    name: str
    about: str
    data: bytes
    classes: list[Entry]
    errors: int = 0


def pack(entries: list[Entry], prefix: bytes = b"", comment: bytes = b"", zip64: bool = False) -> bytes:
    """Writes a zip. Offsets count `prefix`; prepend bytes to the result for offsets that do not."""
    out, directory = bytearray(prefix), bytearray()
    for entry in entries:
        name, offset = entry.name.encode(), len(out)
        body = entry.data if entry.stored else zlib.compress(entry.data)[2:-4]
        sums = (zlib.crc32(entry.data) ^ entry.wrong_crc, len(body), len(entry.data))
        flags = 0x800 if entry.descriptor is None else 0x808
        # version needed, flags, method, time, date (2020-01-01)
        common = struct.pack("<5H", 45 if zip64 else 20, flags, 0 if entry.stored else 8, 0, 0x5021)
        local = sums if entry.descriptor is None else (0, 0, 0)
        out += b"PK\3\4" + common + struct.pack("<3I2H", *local, len(name), entry.padding)
        out += name + bytes(entry.padding) + body
        if entry.descriptor is not None:
            out += entry.descriptor + struct.pack("<3I", *sums)
        extra = b""
        if zip64:
            extra = struct.pack("<2H3Q", 1, 24, len(entry.data), len(body), offset)
            sums, offset = (sums[0], UNKNOWN, UNKNOWN), UNKNOWN
        directory += b"PK\1\2\x2d\0" + common
        directory += struct.pack("<3I5H2I", *sums, len(name), len(extra), 0, 0, 0, 0, offset)
        directory += name + extra
    count, start = len(entries), len(out)
    out += directory
    if zip64 or count >= 0xFFFF:
        end64 = len(out)
        out += b"PK\6\6" + struct.pack("<Q2H2I4Q", 44, 45, 45, 0, 0, count, count, len(directory), start)
        out += b"PK\6\7" + struct.pack("<IQI", 0, end64, 1)
        count = 0xFFFF
    out += b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, len(directory), start, len(comment))
    return bytes(out + comment)


def under(folder: str, entries: list[Entry]) -> list[Entry]:
    return [replace(entry, name=folder + entry.name) for entry in entries]


def with_version(entry: Entry, major: int, minor: int = 0) -> Entry:
    return replace(entry, data=entry.data[:4] + struct.pack(">2H", minor, major) + entry.data[8:])


def cases(jar: bytes, classes: list[Entry]) -> Iterator[Case]:
    manifest = Entry("META-INF/MANIFEST.MF", MANIFEST)
    plain = [manifest, *classes]
    flow = next(entry for entry in classes if entry.name == "sample/Flow.class")
    others = [entry for entry in plain if entry is not flow]

    data = pack([replace(e, stored=True, padding=4 + i % 4) for i, e in enumerate(plain)])
    yield Case("stored.jar", "no compression, padded local headers", data, classes)

    data = pack([replace(e, descriptor=b"PK\7\x08" if i % 2 else b"") for i, e in enumerate(plain)])
    yield Case("descriptors.jar", "data descriptors with and without a signature", data, classes)

    yield Case("zip64.jar", "zip64 fields on small entries", pack(plain, zip64=True), classes)

    filler = [Entry(f"r/{i}", b"", stored=True) for i in range(66_000)]
    yield Case("many-entries.jar", "classes after entry 65,535", pack(filler + plain), classes)

    yield Case("script.jar", "launch script, offsets not adjusted", SCRIPT + pack(plain), classes)
    yield Case("script-adjusted.jar", "launch script, offsets adjusted", pack(plain, SCRIPT), classes)

    data = pack(plain, comment=b"some comment. " * 4000)
    yield Case("comment.jar", "56,000-byte archive comment", data, classes)

    yield Case("duplicates.jar", "one name twice", pack([*plain, flow]), [*classes, flow])

    versioned = [
        *under("META-INF/versions/21/", [with_version(flow, 65)]),
        *under("META-INF/versions/25/", [with_version(flow, 69, 0xFFFF)]),
        *under("META-INF/versions/99/", [with_version(flow, 143)]),
    ]
    data = pack(plain + versioned)
    yield Case("multi-release.jar", "newer, preview and future versions", data, classes + versioned)

    data = pack([*others, replace(flow, wrong_crc=True)])
    yield Case("wrong-crc.jar", "one wrong CRC", data, classes)

    data = pack([*others, replace(flow, name=flow.name + "/"), Entry("folder.class/", b"")])
    yield Case("trailing-slash.jar", "a class named Flow.class/, and a real folder", data, classes)

    broken = [Entry("Cut.class", flow.data[:200]), Entry("Empty.class", b""), Entry("Text.class", b"hello")]
    yield Case("bad-entries.jar", "three entries are not classes", pack(broken + plain), classes, 3)

    yield Case("empty.jar", "no entries", pack([]), [])

    data = b"JM\1\0" + pack(under("classes/", classes))
    yield Case("sample.jmod", "four-byte header before the zip", data, classes)

    war = pack([*under("WEB-INF/classes/", [flow]), Entry("WEB-INF/lib/a.jar", jar, stored=True)])
    yield Case("app.war", "one loose class and a stored jar", war, [flow, *classes])
    yield Case("app.ear", "a jar in a war in an ear", pack([Entry("app.war", war)]), [flow, *classes])

    data = pack([Entry("classes.jar", jar), Entry("libs/extra.jar", pack([flow]))])
    yield Case("library.aar", "two deflated jars", data, [*classes, flow])

    data = pack([Entry("AndroidManifest.xml", b""), Entry("classes.dex", b"dex\n035\0")])
    yield Case("app.apk", "an empty manifest, a dex file that is cut off, and no class files", data, [], 2)


def main() -> None:
    parser = argparse.ArgumentParser(description="Repack sample.jar as awkward archives.")
    parser.add_argument("out", type=Path)
    out: Path = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)

    source = Path(__file__).with_name("sample.jar")
    with zipfile.ZipFile(source) as jar:
        classes = [Entry(name, jar.read(name)) for name in jar.namelist() if name.endswith(".class")]

    expected = {}
    for case in cases(source.read_bytes(), classes):
        (out / case.name).write_bytes(case.data)
        expected[case.name] = {
            "about": case.about,
            "classes": len(case.classes),
            "bytes": sum(len(entry.data) for entry in case.classes),
            "errors": case.errors,
        }
    (out / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")


if __name__ == "__main__":
    main()
