"""Image files to pixels and back. Pillow reads the header, and faster decoders read the rest."""

import io
import logging
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from edge.files import replacing
from protocol.errors import WallscanError
from protocol.wall import Pixels

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp"})
MAX_IMAGE_PIXELS = 500_000_000
MAX_FILE_BYTES = 2**31 - 1

_LOST_DATA = re.compile(r"[Pp]remature end|bad Huffman|bad arithmetic|instead of RST")

Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is smaller than a long corridor.
# A damaged file gets one line from us, and none from the decoders.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("PIL").addHandler(logging.NullHandler())
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def decode_image(data: bytes | memoryview, max_pixels: int = MAX_IMAGE_PIXELS) -> Pixels:
    """Upright 8-bit BGR, or BGRA if any pixel is transparent. The size is checked before decoding."""
    if not len(data):
        raise WallscanError("the image is empty")
    try:
        with Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF", "WEBP")) as image:
            if image.width * image.height > max_pixels:
                raise WallscanError(
                    f"the image has {image.width} × {image.height} pixels; the limit is {max_pixels:,} in all"
                )
            if image.mode in ("F", "I"):
                raise WallscanError("the image has 32-bit or signed samples: save it with 8 or 16 bits")
            if image.has_transparency_data:
                return _with_alpha(image)
            if image.format in ("JPEG", "MPO") and (jpeg := _plain_jpeg(image, data)) is not None:
                return jpeg
            image.verify()  # PNG's checksums, before libpng prints its own complaint
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except UnidentifiedImageError:
        raise WallscanError("not a readable JPEG, PNG, TIFF or WebP image") from None
    except (OSError, SyntaxError, ValueError, IndexError, cv2.error):
        pixels = None
    if pixels is None:
        raise WallscanError("the image is truncated or damaged")
    return np.asarray(pixels)


def _plain_jpeg(image: Image.Image, data: bytes | memoryview) -> Pixels | None:
    """None for a JPEG that is rotated, CMYK or harmlessly odd. OpenCV would fill lost data in with grey."""
    try:
        pixels = simplejpeg.decode_jpeg(data, "BGR", strict=True)
    except ValueError as warning:
        if _LOST_DATA.search(str(warning)):
            raise
        return None
    return pixels if image.mode != "CMYK" and image.getexif().get(ExifTags.Base.Orientation, 1) == 1 else None


def _with_alpha(image: Image.Image) -> Pixels:
    """OpenCV keeps either the alpha or the EXIF rotation, never both."""
    rgba = np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))
    return np.asarray(cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGR if rgba[..., 3].all() else cv2.COLOR_RGBA2BGRA))


def as_pixels(image: Pixels) -> Pixels:
    """An array from a caller of the Python API, checked, with grey made BGR."""
    pixels = np.dstack([image] * 3) if np.ndim(image) == 2 else np.asarray(image)
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)) or not pixels.size:
        raise WallscanError(
            f"pixels must be 8-bit grey, BGR or BGRA, not {pixels.dtype} of shape {pixels.shape}"
        )
    return pixels


def read_image(path: Path) -> Pixels:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise WallscanError("the file is larger than the limit of 2 GB")
        return decode_image(path.read_bytes())
    except OSError as error:
        raise WallscanError(f"{path}: {error.strerror}") from None
    except WallscanError as error:
        raise WallscanError(f"{path}: {error}") from None


def write_image(path: Path, pixels: Pixels) -> None:
    """In the format that the suffix names. `cv2.imwrite` cannot take umlauts on Windows."""
    encoded, data = cv2.imencode(path.suffix, pixels)
    if not encoded:
        raise WallscanError(f"cannot write {path}: the picture is too large for that format")
    with replacing(path) as draft:
        draft.write_bytes(data.tobytes())


def images_in(folder: Path) -> list[Path]:
    """Sorted, and without hidden files, such as the `._` twins that macOS leaves on a USB stick."""
    return sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".") and not path.is_dir()
    )
