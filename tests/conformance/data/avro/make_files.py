"""Writes the files beside it from Avro's specification, with Python's own codecs."""

import lzma
from pathlib import Path

SCHEMA = b'{"type":"record","name":"r","fields":[{"name":"n","type":"int"},{"name":"s","type":"string"}]}'
SYNC = b"0123456789abcdef"


def number(value):
    rest, encoded = value * 2, b""
    while rest > 127:
        rest, encoded = rest >> 7, encoded + bytes([rest & 127 | 128])
    return encoded + bytes([rest])


def sized(*items):
    return b"".join(number(len(item)) + item for item in items)


def block(*rows):
    return number(len(rows)) + sized(lzma.compress(b"".join(number(n) + sized(s) for n, s in rows))) + SYNC


header = b"Obj\1" + number(2) + sized(b"avro.schema", SCHEMA, b"avro.codec", b"xz") + number(0) + SYNC
(Path(__file__).parent / "xz/rows.avro").write_bytes(
    header + block((1, b"ash"), (2, b"")) + block((3, b"elm" * 300_000))
)
