"""Messages that are wrong by construction. benchmarks/faults.py sends them by the hundred thousand."""

import math
import random

import msgpack

WALL = {"name": "malformed", "width_px": 8, "height_px": 8, "mm_per_px": 2.0}
PIXELS = bytes(8 * 8 * 3)
NEVER_VALID = [None, [], {}, [[[]]], {"a": {}}, msgpack.ExtType(5, b"x"), b"\xff", math.nan, -math.inf, ""]
OUT_OF_RANGE = {
    "width_px": [0, -1, 2**40, 2**64 - 1, 1.5],
    "height_px": [0, -(2**63), 2**40, "8"],
    "mm_per_px": [0, -2.0, 1e-300, 1e300],
    "name": ["x" * 256, "x" * 5000, 7],
    "source": ["x" * 256, 7],
    "handle": [-1, 0.5, "0"],
    "number": [-1, 1, 2**63],
    "encoding": ["bgra", "jpeg", "png", "gif", 0],
    "rect": [
        [0, 0, 8],
        [0, 0, 0, 0],
        [8, 8, 0, 0],
        [-1, 0, 7, 8],
        [1, 1, 9, 9],
        [0, 0, 2**62, 2**62],
        [0] * 5,
    ],
    "type": ["welcome", "ack", "TILE", "hello", 3],
}


def greeting(client):
    return [msgpack.packb({"type": "hello", "version": 1, "role": "sender", "client": client})]


def malformed(dice: random.Random, handle):
    """Messages, each a list of frames, to send after a greeting. Only the last is wrong."""
    opening = {"type": "open", "handle": handle, "wall": dict(WALL), "source": "source"}
    tile = {"type": "tile", "handle": handle, "number": 0, "rect": [0, 0, 8, 8], "encoding": "bgr"}
    opened, packed_tile = [msgpack.packb(opening)], msgpack.packb(tile)

    def spoil(fields):
        key = dice.choice([key for key in fields if key != "wall"])
        if dice.random() < 0.15:
            del fields[key]
        else:
            fields[key] = dice.choice(dice.choice([NEVER_VALID, OUT_OF_RANGE[key]]))

    match dice.randrange(10):
        case 0:
            return [[dice.randbytes(dice.randrange(60))]]
        case 1:
            return [[opened[0][: dice.randrange(len(opened[0]))]]]
        case 2:  # lengths that promise gigabytes, and nesting without end
            tail = dice.choice(
                [b"\xdd\xff\xff\xff\xff", b"\xdf\xff\xff\xff\xff", b"\xc6\xff\xff\xff\xff", b"\x91" * 4000]
            )
            return [[b"\x82\xa4type\xa4ping\xa1x" + tail + b"\x91" * dice.randrange(99)]]
        case 3 | 4 | 5:
            spoil(dice.choice([opening, opening["wall"]]))
            return [[msgpack.packb(opening)]]
        case 6 | 7:
            spoil(tile)
            return [opened, [msgpack.packb(tile), PIXELS]]
        case 8:
            payloads = dice.choice(
                [[], [PIXELS[: dice.randrange(len(PIXELS))]], [PIXELS] * dice.randint(2, 9)]
            )
            return [opened, [packed_tile, *payloads]]
        case _:
            start = dice.choice([b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", b"II*\0", b"RIFF\0\0\0\0WEBPVP8 "])
            return [
                opened,
                [msgpack.packb(tile | {"encoding": "png"}), start + dice.randbytes(dice.randrange(99))],
            ]
