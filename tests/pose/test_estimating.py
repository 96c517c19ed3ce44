from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.pose.angles import shortest_turn
from edge.pose.training import train
from protocol.errors import WallscanError
from tests.pose.turntable import SIDE_PX, box, photograph, printed
from wallscan import pose
from wallscan.pose import Recogniser, Refusal

METHODS = ("shape", "thesis")


def error_deg(found, azimuth_deg):
    assert found.reason is None
    assert 0 <= found.azimuth_deg < 360
    return abs(shortest_turn(found.azimuth_deg - azimuth_deg))


def learnt(prints, azimuths_deg, method="shape", backdrop=None):
    pictures = [photograph(prints, azimuth_deg, backdrop) for azimuth_deg in azimuths_deg]
    return Recogniser({"thing": train(pictures, list(azimuths_deg), method)})


@given(st.floats(0, 360), st.floats(0.7, 1.5), st.floats(-180, 180), st.floats(0.5, 1.2))
def test_the_angle_survives_shift_scale_tilt_and_exposure(
    meter, recogniser, azimuth_deg, scale, tilt_deg, gain
):
    moving = cv2.getRotationMatrix2D((SIDE_PX / 2, SIDE_PX / 2), tilt_deg, scale)
    moving[:, 2] += 70, 50
    picture = cv2.warpAffine(
        cv2.convertScaleAbs(photograph(meter, azimuth_deg), alpha=gain), moving, (320, 300)
    )
    assert error_deg(recogniser.estimate(picture), azimuth_deg) < 1.5


@pytest.mark.parametrize("azimuth_deg", [357, 359.9, 0, 0.1, 3])
def test_there_is_no_seam_at_zero(meter, recogniser, azimuth_deg):
    assert error_deg(recogniser.estimate(photograph(meter, azimuth_deg)), azimuth_deg) < 0.7


def test_the_default_beats_the_thesis_which_beats_the_nearest_view(meter, full_turn, recogniser):
    thesis = Recogniser({"meter": pose.train(full_turn, "thesis")})
    angles_deg = np.arange(0, 360, 17)
    answers = [
        [one.estimate(photograph(meter, at)).azimuth_deg for at in angles_deg] for one in (recogniser, thesis)
    ]
    ours, theirs = np.abs(shortest_turn(np.array(answers, float) - angles_deg))
    assert np.isnan(theirs).mean() < 0.2
    assert ours.mean() < min(0.3, np.nanmean(theirs) / 2)
    assert np.nanmean(theirs) < 15 / 4 / 2


def test_a_covered_object_in_clutter_is_found_and_boxed(meter, recogniser):
    scene = printed(7, 420)
    scene[150:350, 40:240] = photograph(meter, 130, scene[150:350, 40:240])
    scene[190:260, 70:160] = 90
    found = recogniser.estimate(scene)
    assert error_deg(found, 130) < min(1, 4 * found.uncertainty_deg)
    left, top, width, height = cv2.boundingRect(photograph(meter, 130)[..., 0])
    assert found.box == pytest.approx((left + 40, top + 150, width, height), abs=20)


def test_a_large_photo_is_answered_in_its_own_pixels(meter, recogniser):
    small = photograph(meter, 200)
    found = recogniser.estimate(cv2.resize(small, None, fx=10, fy=10, interpolation=cv2.INTER_CUBIC))
    assert error_deg(found, 200) < 1
    assert np.divide(found.box, 10) == pytest.approx(recogniser.estimate(small).box, abs=4)


@pytest.mark.parametrize("method", METHODS)
def test_other_things_are_absent(full_turn, method):
    recogniser = Recogniser({"meter": pose.train(full_turn, method)})
    for seed in range(2, 8):
        found = recogniser.estimate(photograph(box(seed), 50 * seed))
        assert found == pose.Pose(reason=Refusal.ABSENT)


@pytest.mark.parametrize("shape", [(1, 1), (3, 5000), (200, 200), (200, 200, 4)])
def test_a_blank_picture_is_featureless(recogniser, shape):
    assert pose.estimate(recogniser, np.full(shape, 90, np.uint8)).reason is Refusal.FEATURELESS


@pytest.mark.parametrize("method", METHODS)
def test_twin_sides_are_ambiguous_until_a_label_tells_them_apart(meter, method):
    front, side, _, _, top = meter
    twins = [front, side, front, side, np.full_like(top, 120)]
    found = learnt(twins, range(0, 360, 15), method).estimate(photograph(twins, 20))
    assert (found.reason, found.azimuth_deg, found.name) == (Refusal.AMBIGUOUS, None, "thing")
    twins[2] = np.vstack([front[:80], top[80:]])
    assert error_deg(learnt(twins, range(0, 360, 15), method).estimate(photograph(twins, 187)), 187) < 5


@pytest.mark.parametrize("method", METHODS)
def test_a_partial_turn_is_never_extrapolated(meter, front, method):
    recogniser = Recogniser({"meter": pose.train(front, method)})
    for inside_deg in (-22, 8, 38):
        assert error_deg(recogniser.estimate(photograph(meter, inside_deg)), inside_deg) < 3
    for outside_deg in (-90, -60, -45, -36, 51, 60, 75, 90, 180):
        assert recogniser.estimate(photograph(meter, outside_deg)).azimuth_deg is None


def test_the_ends_of_a_partial_turn_are_answered(meter, front):
    recogniser = Recogniser({"meter": pose.train(front)})
    assert max(error_deg(recogniser.estimate(photograph(meter, end)), end) for end in (-30, 45)) < 0.3
    assert recogniser.estimate(photograph(meter, 52)).reason is Refusal.UNTRAINED


def test_the_room_behind_the_turntable_is_not_learnt(meter):
    room = printed(9, SIDE_PX)
    recogniser = learnt(meter, range(0, 91, 15), backdrop=room)
    assert recogniser.estimate(room).reason is Refusal.ABSENT
    assert error_deg(recogniser.estimate(photograph(meter, 37, np.roll(room, 6, axis=1))), 37) < 1


def test_views_two_degrees_apart_do_as_well(meter):
    assert error_deg(learnt(meter, range(10, 50, 2)).estimate(photograph(meter, 31)), 31) < 0.5


def test_the_right_one_of_several_objects_is_named(meter, model):
    panel = box(2)
    other = train([photograph(panel, angle) for angle in range(0, 61, 15)], range(0, 61, 15), "shape")
    recogniser = Recogniser({"meter": model, "panel": other})
    assert [recogniser.estimate(photograph(one, 22)).name for one in (meter, panel, box(3))] == [
        "meter",
        "panel",
        None,
    ]
    assert Recogniser({"a": model, "b": model}).estimate(photograph(meter, 22)).reason is Refusal.SEVERAL


def test_the_likelihood_peaks_at_the_answer(meter, recogniser):
    angles_deg, values = np.hstack(recogniser.estimate(photograph(meter, 73)).likelihood())
    assert angles_deg[values.argmax()] == pytest.approx(73, abs=1)


def test_threads_can_share_a_recogniser(meter, recogniser):
    pictures = [photograph(meter, angle) for angle in range(0, 360, 45)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(recogniser.estimate, pictures)) == list(map(recogniser.estimate, pictures))


@pytest.mark.parametrize(
    "picture", [np.zeros((9, 9)), np.zeros((9, 9, 2), np.uint8), np.zeros((0, 9), np.uint8), None]
)
def test_other_arrays_are_refused(recogniser, picture):
    with pytest.raises(WallscanError, match="8-bit"):
        pose.estimate(recogniser, picture)
