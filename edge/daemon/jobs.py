"""The work that is done off the daemon's own thread."""

from pathlib import Path

import numpy as np

from edge.daemon.assembly import ReadyBlock
from edge.daemon.intake import Searched
from edge.engine.search import WallSearch
from edge.survey.journal import SpoolReader
from edge.survey.photos import photograph
from edge.survey.pictures import make_patch
from edge.textures import decode_image
from edge.vision.view import View
from protocol.errors import WallscanError
from protocol.messages import RAW_CHANNELS, Payload, Tile
from protocol.wall import Pixels, Rect


def tile_pixels(tile: Tile, payload: Payload) -> Pixels:
    """Raw pixels stay where ZeroMQ put them."""
    height, width = tile.rect.height, tile.rect.width
    if tile.encoding in RAW_CHANNELS:
        return np.frombuffer(payload, np.uint8).reshape(height, width, -1)
    pixels = decode_image(payload, max_pixels=height * width)
    if pixels.shape[:2] != (height, width):
        raise WallscanError(
            f"a tile of {width} × {height} pixels holds an image of {pixels.shape[1]} × {pixels.shape[0]}"
        )
    return pixels


def search_block(search: WallSearch, ready: ReadyBlock, survey_path: Path, arrived_at: float) -> Searched:
    with SpoolReader(survey_path) as spool:
        pixels = ready.pixels(spool.read)
    wall, (_, area, needs) = search.wall, ready.block
    left, top, right, bottom = (round(mm / wall.mm_per_px) for mm in area)
    right, bottom = min(right, wall.width_px), min(bottom, wall.height_px)
    own = Rect(min(left, right - 1), min(top, bottom - 1), right, bottom)
    patch = make_patch(wall, own, pixels[own.slices_in(needs)])
    photo = photograph(View(wall, pixels, needs.left, needs.top), own)
    return Searched(ready, search.search(ready.block, pixels), patch, photo, arrived_at)
