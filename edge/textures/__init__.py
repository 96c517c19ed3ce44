"""Wall textures on disk: finding them, their scales, and their pixels."""

from edge.textures.finding import Texture, find_textures
from edge.textures.images import IMAGE_SUFFIXES, decode_image, images_in, read_image, write_image

__all__ = [
    "IMAGE_SUFFIXES",
    "Texture",
    "decode_image",
    "find_textures",
    "images_in",
    "read_image",
    "write_image",
]
