"""Fits a recipe's `sharpness` and `bias`, so that a score of 0.8 is right eight times in ten.

python benchmarks/calibrate.py WALLS --part tune [--model FILE]
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from compiler.datasets.reading import read_labelled
from compiler.evaluation.groups import only_part
from compiler.evaluation.trial import down_to_lowest_score, run_trial
from compiler.native.loading import detector_for
from edge.model.file import Model
from edge.progress import silent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("walls", type=Path)
    parser.add_argument("--part", required=True)
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    model = down_to_lowest_score(Model.load(args.model))
    outcomes = run_trial(detector_for(model), only_part(read_labelled(args.walls), args.part), 1, silent)
    hits = [hit for outcome in outcomes for hit in outcome.hits()]
    scores = np.clip([hit.detection.score for hit in hits], 1e-4, 1 - 1e-4)
    fit = LogisticRegression().fit(
        np.log(scores / (1 - scores))[:, None], [hit.mark is not None for hit in hits]
    )
    slope, settings = fit.coef_.item(), model.manifest.judge.settings
    print(f"sharpness = {slope * settings['sharpness']:.2f}")
    print(f"bias = {slope * settings['bias'] + fit.intercept_.item():.2f}")


if __name__ == "__main__":
    main()
