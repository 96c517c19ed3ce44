"""Pose estimation on turntable sequences: error, robustness, refusals and speed. Prints Markdown."""

import argparse
import platform
from functools import cache
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.turntable import Sequence, changes, silhouette
from edge.pose.angles import shortest_turn
from edge.pose.recogniser import Recogniser
from edge.pose.sift import enlargement_for
from edge.pose.training import train
from protocol.errors import WallscanError

SPACINGS_DEG = (10, 15, 20, 30)
USUAL_SPACING_DEG = 15
WRONG_DEG = 5
TIMED_FRAMES = 12
PARTS = ("spacing", "objects", "changes", "refusals", "speed")


class BruteForce:
    """OpenCV's SIFT, matched against every training view. The one with the most matches gives the angle."""

    def __init__(self, views):
        self._sift, self._matcher = cv2.SIFT_create(), cv2.BFMatcher()
        self._enlargement = enlargement_for(views.pictures[0])
        self._views, self._azimuths_deg = list(map(self._describe, views.pictures)), views.azimuths_deg

    def _describe(self, picture):
        scale, grey = self._enlargement, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        return self._sift.detectAndCompute(grey, None)[1]

    def __call__(self, picture):
        descriptors = self._describe(picture)
        pairs = (self._matcher.knnMatch(descriptors, view, k=2) for view in self._views)
        counts = [sum(best.distance < 0.8 * second.distance for best, second in view) for view in pairs]
        return self._azimuths_deg[np.argmax(counts)]


@cache
def recogniser_for(sequence, spacing_deg=USUAL_SPACING_DEG, method="shape"):
    views, _ = sequence.split(spacing_deg)
    return Recogniser({sequence.name: train(views.pictures, views.azimuths_deg, method)})


def estimator(sequence, spacing_deg=USUAL_SPACING_DEG, method="shape"):
    if method == "baseline":
        return BruteForce(sequence.split(spacing_deg)[0])
    try:
        recogniser = recogniser_for(sequence, spacing_deg, method)
    except WallscanError:
        return lambda picture: None
    return lambda picture: recogniser.estimate(picture).azimuth_deg


def errors_of(answers, frames):
    """NaN for a refusal."""
    return np.abs(shortest_turn(np.array(list(answers), float) - frames.azimuths_deg))


def errors_deg(sequence, spacing_deg=USUAL_SPACING_DEG, method="shape", change=None):
    frames = sequence.split(spacing_deg)[1]
    frames = frames.changed(change) if change else frames
    return errors_of(map(estimator(sequence, spacing_deg, method), frames.pictures), frames)


SUMMARY = ("answered", "mean error", "worst", f"over {WRONG_DEG}°")


def summary(*errors):
    errors = np.concatenate(errors)
    given = errors[~np.isnan(errors)]
    figures = (f"{given.mean():.2f}°", f"{given.max():.1f}°") if len(given) else ("", "")
    share = f"{len(given)} of {len(errors)} ({len(given) / len(errors):.1%})"
    return share, *figures, np.sum(given.round(6) > WRONG_DEG)


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def spacing_rows(textured):
    for spacing_deg in SPACINGS_DEG:
        for method, title in (("shape", "default"), ("thesis", "thesis"), ("baseline", "baseline")):
            yield (
                f"{spacing_deg}°",
                title,
                *summary(*(errors_deg(one, spacing_deg, method) for one in textured)),
            )


def object_rows(sequences):
    for sequence in sequences:
        frames = sequence.split(USUAL_SPACING_DEG)[1]
        poses = [recogniser_for(sequence).estimate(picture) for picture in frames.pictures]
        errors = errors_of((pose.azimuth_deg for pose in poses), frames)
        stated = np.array([pose.uncertainty_deg for pose in poses], float)
        overlaps = [overlap(pose.box, picture) for pose, picture in zip(poses, frames.pictures, strict=True)]
        yield sequence.name, *summary(errors), np.sum(errors <= 2 * stated), f"{np.median(overlaps):.2f}"


def overlap(box, picture):
    truth = cv2.boundingRect(silhouette(picture))
    shared = cv2.rectangleIntersectionArea(box, truth) if box else 0
    return shared and shared / (box[2] * box[3] + truth[2] * truth[3] - shared)


def refusal_rows(sequences):
    for sequence in sequences:
        estimate = estimator(sequence)
        others = {other.name: other.pictures for other in sequences if other is not sequence}
        answered = {name: sum(estimate(one) is not None for one in frames) for name, frames in others.items()}
        culprits = ", ".join(f"{count} of {name}" for name, count in answered.items() if count)
        yield sequence.name, sum(map(len, others.values())), culprits or "none"


def speed_rows(textured):
    """The two take turns on each frame, so that a busy machine slows both."""
    totals_ms = np.zeros(2)
    for sequence in textured:
        contenders = estimator(sequence), estimator(sequence, method="baseline")
        pictures = sequence.split(USUAL_SPACING_DEG)[1].pictures
        pictures = pictures[:: max(len(pictures) // TIMED_FRAMES, 1)]
        seconds = [[seconds_for(one, picture) for one in contenders] for picture in (pictures[0], *pictures)]
        ours_ms, theirs_ms = medians_ms = 1000 * np.median(seconds[1:], axis=0)  # the first loads the kernels
        totals_ms += medians_ms
        yield sequence.name, f"{ours_ms:.1f}", f"{theirs_ms:.1f}", f"{theirs_ms / ours_ms:.1f}"
    yield (
        "mean",
        *(f"{total / len(textured):.1f}" for total in totals_ms),
        f"{totals_ms[1] / totals_ms[0]:.1f}",
    )


def seconds_for(estimate, picture):
    start = perf_counter()
    estimate(picture)
    return perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turntable", type=Path, help="a folder of sequences, each with an angles.csv")
    parser.add_argument("photos", type=Path, help="a folder of backgrounds")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--featureless", nargs="*", default=["coil100_obj35"], metavar="NAME")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    threadpool_limits(1)
    sequences = [Sequence.read(found.parent) for found in sorted(args.turntable.glob("*/angles.csv"))]
    textured = [sequence for sequence in sequences if sequence.name not in args.featureless]
    changed = (
        (title, *summary(*(errors_deg(sequence, change=change) for sequence in textured)))
        for title, change in changes(args.photos).items()
    )
    parts = {
        "spacing": ("Error against view spacing", ("spacing", "method", *SUMMARY), spacing_rows(textured)),
        "objects": (
            "Each object",
            ("object", *SUMMARY, "within 2 uncertainties", "box IoU"),
            object_rows(sequences),
        ),
        "changes": ("Changed pictures", ("change", *SUMMARY), changed),
        "refusals": ("Other objects", ("model", "frames", "given an angle"), refusal_rows(sequences)),
        "speed": (
            "Median query",
            ("object", "default, ms", "baseline, ms", "times faster"),
            speed_rows(textured),
        ),
    }
    print(f"One thread, {platform.platform()}, Python {platform.python_version()}, OpenCV {cv2.__version__}")
    for part in args.only:
        table(*parts[part])


if __name__ == "__main__":
    main()
