import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from edge.textures import decode_image
from protocol.errors import WallscanError

BGR = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP")
ORIENTATION = 0x0112


def saved(picture, kind, **options):
    picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    picture.save(file := io.BytesIO(), kind, lossless=True, exact=True, **options)
    return file.getvalue()


def with_hole():
    bgra = np.dstack([BGR, np.full(BGR.shape[:2], 255, np.uint8)])
    bgra[:5, :9, 3] = 0
    return bgra


@pytest.mark.parametrize("kind", FORMATS[1:])
def test_colour_and_grey(kind):
    assert np.array_equal(decode_image(saved(BGR[..., ::-1], kind)), BGR)
    assert np.array_equal(decode_image(saved(BGR[..., 0], kind)), BGR[..., [0, 0, 0]])


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("pixels", [BGR, BGR[..., 0], with_hole()], ids=["colour", "grey", "alpha"])
def test_sixteen_bits(suffix, pixels):
    decoded = decode_image(cv2.imencode(suffix, pixels.astype(np.uint16) * 257)[1].tobytes())
    assert np.array_equal(decoded, pixels if pixels.ndim == 3 else np.dstack([pixels] * 3))


@pytest.mark.parametrize("kind", FORMATS[1:])
def test_alpha_is_kept_only_where_something_is_unseen(kind):
    rgba = with_hole()[..., [2, 1, 0, 3]]
    assert np.array_equal(decode_image(saved(rgba, kind)), with_hole())
    rgba[..., 3] = 255
    assert np.array_equal(decode_image(saved(rgba, kind)), BGR)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, -1), (8, 1)])
@pytest.mark.parametrize("alpha", [False, True])
def test_exif_rotation(kind, orientation, turns, alpha):
    pixels = with_hole() if alpha and kind != "JPEG" else BGR
    (exif := Image.Exif())[ORIENTATION] = orientation
    stored = decode_image(saved(pixels, kind))
    assert np.array_equal(decode_image(saved(pixels, kind, exif=exif)), np.rot90(stored, turns))


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("P", "PNG"), ("CMYK", "TIFF")])
def test_other_colour_models(mode, kind):
    orange = Image.new("RGB", (16, 16), (255, 153, 0)).convert(mode)
    np.testing.assert_allclose(decode_image(saved(orange, kind))[8, 8], (0, 153, 255), atol=3)


@given(kind=st.sampled_from(FORMATS), share=st.floats(0.001, 0.95), alpha=st.booleans())
def test_a_truncated_file_is_refused(kind, share, alpha):
    data = saved(with_hole() if alpha and kind != "JPEG" else BGR, kind)
    with pytest.raises(WallscanError):
        decode_image(data[: int(share * len(data))])


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damage_gives_pixels_or_a_message(kind):
    rng, data = np.random.default_rng(0), saved(BGR, kind)
    for _ in range(300):
        damaged = bytearray(data)
        damaged[rng.integers(200)] = rng.integers(256)
        try:
            assert decode_image(bytes(damaged), max_pixels=10**6).dtype == np.uint8
        except WallscanError as error:
            assert "\n" not in str(error)


def test_a_jpeg_with_a_hole_is_refused_but_one_with_padding_is_not():
    data = saved(BGR, "JPEG", quality=100)
    with pytest.raises(WallscanError, match="damaged"):
        decode_image(data[:-900] + data[-100:])
    assert np.array_equal(decode_image(data[:20] + bytes(3) + data[20:]), decode_image(data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"file,mm_per_px", "not a readable"),
        (saved(np.ones((4, 4), np.float32), "TIFF"), "32-bit"),
    ],
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(WallscanError, match=cause):
        decode_image(data)


def test_the_size_is_refused_from_the_header_alone():
    with pytest.raises(WallscanError, match="40 × 24 pixels; the limit is 959"):
        decode_image(saved(BGR, "PNG")[:60], max_pixels=959)
