from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.pose.cleaning import track_errors, without_outliers
from edge.pose.linking import link_tracks
from edge.pose.regression import Basis, Regression
from edge.pose.search import halving_search
from edge.pose.sift import find_features
from edge.pose.similarity import fit_similarity
from edge.pose.tracks import Tracks
from edge.progress import silent
from tests.pose.turntable import photograph, printed

ANGLES_DEG = np.array([0.0, 12, 30, 41, 60, 325, 345])
ORDER = np.array([5, 6, 0, 1, 2, 3, 4])


def drifting_tracks(count=20, noise=0.04):
    rng = np.random.default_rng(0)
    turned = np.radians(ANGLES_DEG[ORDER])[:, None]
    start, drift = rng.random((2, count, 1, 128)) ** 4
    descriptors = np.abs(start + drift * np.sin(turned) / 2 + rng.normal(0, noise, (count, 7, 128))).reshape(
        -1, 128
    )
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    places = np.zeros(7 * count, complex)
    return Tracks(
        np.repeat(np.arange(count), 7), np.tile(ORDER, count), places, places, np.float32(descriptors)
    )


def test_features_are_those_of_opencv():
    picture = printed(0, 256)
    ours = find_features(picture, 1)
    keypoints, theirs = cv2.SIFT_create(enable_precise_upscale=True).detectAndCompute(picture, None)
    theirs = np.roll(theirs.reshape(-1, 16, 8)[..., ::-1], 1, axis=2).reshape(-1, 128)  # its y points up
    likeness = theirs / np.linalg.norm(theirs, axis=1, keepdims=True) @ ours.descriptors.T
    nearest = likeness.argmax(axis=1)
    offsets = ours.places[nearest] - [complex(*point.pt) + 0.5 + 0.5j for point in keypoints]
    arrows = [point.size / 2 * np.exp(1j * np.radians(point.angle)) for point in keypoints]
    assert np.median(likeness.max(axis=1)) > 0.98
    assert np.median(np.abs(offsets)) < 0.15
    assert np.median(np.abs(ours.arrows[nearest] / arrows - 1)) < 0.08


@given(st.floats(-50, 50), st.floats(-15, 15))
def test_the_search_finds_the_minimum_within_its_window(target_deg, start_deg):
    asked = []

    def error(angle_deg):
        asked.append(angle_deg)
        return abs(angle_deg - target_deg)

    assert halving_search(error, start_deg, -15, 15) == pytest.approx(np.clip(target_deg, -15, 15), abs=0.06)
    assert max(map(abs, asked)) <= 15


@given(st.complex_numbers(min_magnitude=0.1, max_magnitude=10), st.complex_numbers(max_magnitude=1000))
def test_a_similarity_is_recovered_and_weightless_points_do_not_count(factor, shift):
    known = np.array([0, 40, 30j, 25 + 70j, 5])
    seen = known * factor + shift + [0, 0, 0, 0, 99]
    assert fit_similarity(known, seen, np.array([1, 2, 1, 3, 0.0])) == pytest.approx(
        (factor, shift), abs=1e-6
    )


@given(st.floats(10, 120), st.floats(0.004, 0.4), st.integers(0, 6))
def test_the_leave_one_out_shortcut_equals_leaving_one_out(width_deg, ridge, row):
    tracks, basis = drifting_tracks(1), Basis(width_deg, ridge)
    rest = Regression(tracks.keeping(np.arange(7) != row), ANGLES_DEG, basis)
    misfit = rest.misfits(np.array([0]), tracks.descriptors[[row]], ANGLES_DEG[ORDER[row]])
    assert np.square(basis.left_out_errors(tracks, ANGLES_DEG)[row]).sum() == pytest.approx(
        misfit[0], rel=0.01
    )


def test_noisier_tracks_are_smoothed_more_and_score_worse():
    clean, noisy = drifting_tracks(noise=0.001), drifting_tracks(noise=0.1)
    basis = Basis.tuned(noisy, ANGLES_DEG)
    assert basis.ridge > Basis.tuned(clean, ANGLES_DEG).ridge
    assert track_errors(noisy, ANGLES_DEG, basis).min() > track_errors(clean, ANGLES_DEG, basis).max()


def test_an_outlier_is_repaired_inside_a_track_and_dropped_at_its_end():
    sound, basis = drifting_tracks(), Basis(80, 0.012)
    descriptors = sound.descriptors.copy()
    descriptors[[3, 13]] = descriptors[[50, 60]]
    descriptors[14:21] = descriptors[70:119:7]
    cleaned = without_outliers(replace(sound, descriptors=descriptors), ANGLES_DEG, basis)
    assert cleaned.lengths.tolist() == [7, 6] + [7] * 17
    assert cleaned.descriptors[3] @ sound.descriptors[3] > 0.99


@pytest.mark.parametrize(("beyond_deg", "jumps"), [(52, True), (54, False)])
def test_tracks_jump_gaps_of_up_to_33_degrees(meter, beyond_deg, jumps):
    azimuths_deg = np.array([10, 20, 35, beyond_deg], float)
    pictures = [photograph(meter, angle) for angle in azimuths_deg]
    pictures[2][:] = 0
    tracks = link_tracks([find_features(picture, 1.3) for picture in pictures], azimuths_deg, silent)
    seen = tracks.rows_by_view(4) >= 0
    assert (seen[:, 1] & seen[:, 3]).any() == jumps
