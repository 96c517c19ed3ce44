import numpy as np
import pytest

import wallscan
from edge.engine.batch import search_walls
from edge.engine.search import search_texture
from edge.textures import read_image


@pytest.fixture
def detector(job):
    return wallscan.load_detector("small.model")


@pytest.fixture
def pixels(job):
    return read_image(job / "walls" / "wall.jpg")


def test_every_public_name_exists():
    assert all(callable(getattr(wallscan, name)) for name in wallscan.__all__)
    assert not hasattr(wallscan, "nonsense")


@pytest.mark.parametrize("workers", [1, 2, 7])
def test_files_pixels_and_any_number_of_threads_agree(detector, pixels, workers):
    ((wall, found),) = wallscan.detect("walls", detector=detector, workers=workers)
    assert len(found) == 3 and found == search_texture(detector, wall, pixels)
    assert wallscan.detect_pixels(pixels, 2, 0, name="wall.jpg", detector=detector) == (wall, found)


def test_transparent_means_unseen(detector, pixels):
    alpha = np.zeros(pixels.shape[:2], np.uint8)
    alpha[:300] = 255
    assert wallscan.detect_pixels(np.dstack([pixels, alpha]), 2, detector=detector)[1].labels.tolist() == [
        "switch"
    ]


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000, 3), (700, 2, 4)])
def test_slivers_hold_nothing(detector, shape):
    assert not wallscan.detect_pixels(np.full(shape, 200, np.uint8), 2, detector=detector)[1]


@pytest.mark.parametrize("array", [np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8), np.zeros(9, np.uint8)])
def test_other_arrays_are_refused(detector, array):
    with pytest.raises(wallscan.WallscanError, match="8-bit"):
        wallscan.detect_pixels(array, 2, detector=detector)


def test_a_bad_file_raises_unless_it_is_handled(detector):
    with pytest.raises(wallscan.WallscanError, match="gone"):
        wallscan.detect("gone", "walls", detector=detector)
    errors = []
    assert (
        len(wallscan.detect("gone", "walls", detector=detector, on_error=errors.append)) == len(errors) == 1
    )


def test_only_a_few_walls_are_held_at_once(detector):
    loaded = []

    def source():
        loaded.append(None)
        return wallscan.Wall("blank", 50, 50, 2), np.zeros((50, 50, 3), np.uint8)

    ahead = [len(loaded) - done for done, _ in enumerate(search_walls(detector, [source] * 20, 2), 1)]
    assert len(ahead) == 20 and max(ahead) <= 2
