"""Texture files, as uploads."""

import hashlib
import io
from dataclasses import replace as changed

from PIL import ExifTags, Image

from edge.textures import Texture
from protocol.limits import MAX_TILE_PX
from protocol.messages import Encoding
from protocol.upload import DEFAULT_TILE_PX, TileData, Upload, cut_tiles, source_of
from protocol.wall import Wall

MAX_WHOLE_FILE_BYTES = 2**24
"""A larger file goes as tiles, so that a weak link has less to repeat after a break."""
QUARTER_TURNS = (5, 6, 7, 8)


def texture_upload(texture: Texture, tile_px: int | None = None, *, replace: bool = False) -> Upload:
    """Without `tile_px` a JPEG or PNG travels as it is, which is least to send and is decoded only once."""
    upload = None if tile_px else _whole_file(texture)
    if upload is None:
        wall, pixels = texture.load()
        with texture.path.open("rb") as file:
            source = hashlib.file_digest(file, "sha256").hexdigest()
        upload = Upload(wall, source, lambda: cut_tiles(pixels, tile_px or DEFAULT_TILE_PX))
    return changed(upload, replace=replace)


def _whole_file(texture: Texture) -> Upload | None:
    """None for a file that cannot be one tile. If it is a bad one, `Texture.load` will say why."""
    if texture.problem or texture.mm_per_px is None:
        return None
    try:
        if texture.path.stat().st_size > MAX_WHOLE_FILE_BYTES:
            return None
        data = texture.path.read_bytes()
        with Image.open(io.BytesIO(data), formats=("JPEG", "PNG")) as image:
            # Asked for EXIF that it has not met yet, Pillow would decode a whole PNG.
            turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS
            width_px, height_px = image.size[::-1] if turned else image.size
            encoding: Encoding = "png" if image.format == "PNG" else "jpeg"
    except (OSError, SyntaxError, ValueError):
        return None
    if width_px * height_px > MAX_TILE_PX:
        return None
    wall = Wall(texture.name, width_px, height_px, texture.mm_per_px, texture.bottom_mm, texture.ceiling_mm)
    return Upload(wall, source_of(data), lambda: [TileData(wall.rect, encoding, data)])
