"""Pictures for notebooks, with no imaging library."""

import struct
import zlib


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def encode(pixels: bytes, width: int, height: int, channels: int) -> bytes:
    """From packed grey or RGB bytes, with the top row first."""
    pitch = width * channels
    rows = b"".join(b"\0" + pixels[start : start + pitch] for start in range(0, height * pitch, pitch))
    header = struct.pack(">IIBBBBB", width, height, 8, 0 if channels == 1 else 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", zlib.compress(rows, 3)) + _chunk(b"IEND", b"")
    )
