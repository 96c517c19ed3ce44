"""Trains OpenCV's HOG with a linear SVM for each class and searches walls, in the peers' environment.

`hog_svm.py PATCHES.npz`, with photographs and walls, and then each wall's candidates, as JSON.
"""

import json
import sys

import cv2
import numpy as np
from measure import HOG_WINDOW_PX, HogSvm, resized
from sklearn.svm import LinearSVC

PHOTO_MM_PER_PX = 2
HARD_PER_PHOTO = 12
LOWEST_MARGIN = -0.5
PENALTY = 0.01  # Dalal and Triggs's


def read(path, mm_per_px):
    return resized(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR), mm_per_px)


def fitted(rows, wanted):
    svm, hog = LinearSVC(C=PENALTY, dual=True, random_state=0).fit(rows, wanted), HogSvm().hog
    hog.setSVMDetector(np.append(svm.coef_, svm.intercept_).astype(np.float32))
    return hog


def windows(hog, pixels, padding_px=0):
    """Each window's margin and corner, strongest first."""
    corners, margins = hog.detect(pixels, LOWEST_MARGIN, (8, 8), (padding_px, padding_px))
    found = zip(np.ravel(margins).tolist(), np.reshape(corners, (-1, 2)).tolist(), strict=True)
    return sorted(found, reverse=True)


def trained(rows, wanted, photos):
    """Once on the patches, and again with its worst mistakes in the photographs."""
    hog, hard = fitted(rows, wanted), []
    for path in photos:
        pixels = read(path, PHOTO_MM_PER_PX)
        for _, (x, y) in windows(hog, pixels)[:HARD_PER_PHOTO]:
            hard.append(hog.compute(pixels[y : y + HOG_WINDOW_PX, x : x + HOG_WINDOW_PX]))
    return fitted(np.vstack([rows, *hard]), np.append(wanted, [False] * len(hard)))


def main():
    cv2.setNumThreads(1)
    patches, (photos, walls), hog = np.load(sys.argv[1]), json.load(sys.stdin), HogSvm().hog
    rows, labels = np.array([hog.compute(patch) for patch in patches["pixels"]]), patches["labels"]
    hogs = [trained(rows, labels == label, photos) for label in np.unique(labels)[1:]]
    half_px, found = HOG_WINDOW_PX // 2, []
    for path, mm_per_px in walls:
        pixels = read(path, mm_per_px)
        found.append(
            [
                (number, margin, x + half_px, y + half_px)
                for number, hog in enumerate(hogs)
                for margin, (x, y) in windows(hog, pixels, half_px)
            ]
        )
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
