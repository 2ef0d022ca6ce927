"""PNG icons for the web manifest, drawn from the shapes in static/icon.svg."""

import math
import struct
import zlib
from xml.etree import ElementTree


def png(svg: str, size: int) -> bytes:
    """Knows rounded squares and circles, which is all that the icon has."""
    pixels = bytearray(4 * size * size)
    for shape in ElementTree.fromstring(svg):
        at = {k: float(v) * size / 64 for k, v in shape.attrib.items() if k != "fill"}
        half, radius = (at["r"], at["r"]) if "r" in at else (at["width"] / 2, at["rx"])
        cx, cy = at.get("cx", at.get("x", 0) + half), at.get("cy", at.get("y", 0) + half)
        colour = bytes.fromhex(shape.attrib["fill"][1:]) + b"\xff"
        for i in range(size * size):
            dx, dy = abs(i % size + 0.5 - cx) - half, abs(i // size + 0.5 - cy) - half
            cover = radius + 0.5 - math.hypot(max(dx + radius, 0), max(dy + radius, 0))
            if cover >= 1:
                pixels[4 * i : 4 * i + 4] = colour
            elif cover > 0:
                old = pixels[4 * i : 4 * i + 4] if pixels[4 * i + 3] else colour[:3] + b"\0"
                mixed = (round(a + (b - a) * cover) for a, b in zip(old, colour, strict=True))
                pixels[4 * i : 4 * i + 4] = bytes(mixed)
    rows = b"".join(b"\0" + pixels[i : i + 4 * size] for i in range(0, len(pixels), 4 * size))
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", size, size, 8, 6, 0, 0, 0)]
    chunks += [b"IDAT" + zlib.compress(rows), b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
