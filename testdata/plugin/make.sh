# shellcheck shell=bash
# png.wasm is not made again: it is examples/png-plugin as built for hints:plugin@1.0.0, and must load for ever.
python3 - <<'PY'
import struct, zlib

def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

def image(path, width, height, *more):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(bytes((width + 1) * height), 0))
    open(path, "wb").write(b"\x89PNG\r\n\x1a\n" + header + b"".join(more) + rows + chunk(b"IEND", b""))

image("dot.png", 3, 2)
image("titled.png", 4, 4, chunk(b"tEXt", b"Title\0A black square"))
PY
