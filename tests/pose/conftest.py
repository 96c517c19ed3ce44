import numpy as np
import pytest

from tests.pose.turntable import box, write_frames
from wallscan import pose


@pytest.fixture(scope="session")
def meter():
    return box(1)


@pytest.fixture(scope="session")
def full_turn(meter, tmp_path_factory):
    """Uneven steps of about 15°, and no view at 0°."""
    azimuths_deg = np.arange(7, 360, 15) + np.random.default_rng(0).integers(-3, 4, 24)
    return write_frames(tmp_path_factory.mktemp("full"), meter, azimuths_deg)


@pytest.fixture(scope="session")
def front(meter, tmp_path_factory):
    return write_frames(tmp_path_factory.mktemp("front"), meter, [-30, -17.5, 0, 15, 30, 45])


@pytest.fixture(scope="session")
def model(full_turn):
    return pose.train(full_turn)


@pytest.fixture(scope="session")
def recogniser(model):
    return pose.Recogniser({"meter": model})
