"""Runs a stack of learned filters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, kernel
from edge.vision.lanes import LANES, add_product, at_least, load, store
from protocol.errors import WallscanError

_PIXELS = 6  # 6 × 16 running sums, a weight and an input fill AVX2's registers
_LONGEST_SHORTCUT = 4
_UNRECTIFIED = np.finfo(np.float32).min


class Network:
    """Reads `NAME.N.weights`, `NAME.N.biases` and `NAME.layers`.

    Weights of side × side × inputs × outputs are a full convolution, which is not padded. Weights of
    side × side × channels filter each channel by itself, padded with zeros to keep the size.
    A row of `NAME.layers` is a stride, whether the output is rectified, and a shortcut: the output has the
    input of the last so many layers added to it.
    """

    def __init__(self, name: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._layers = []
        for number, (stride, rectified, shortcut) in enumerate(arrays[f"{name}.layers"].tolist()):
            weights, biases = (
                arrays[f"{name}.{number}.{part}"].astype(np.float32) for part in ("weights", "biases")
            )
            joined = stride >= 1 and 0 <= shortcut <= min(number + 1, _LONGEST_SHORTCUT)
            if not (joined and _well_shaped(weights, biases)):
                raise WallscanError(f"the model's {name} filters are damaged")
            run = _convolve if weights.ndim == 4 else _convolve_each_channel
            if weights.ndim == 4:  # each group of 16 outputs reads its weights in one straight run
                weights = weights.reshape(len(weights), -1, len(biases) // LANES, LANES).transpose(2, 0, 1, 3)
            floor = np.float32(0) if rectified else _UNRECTIFIED
            self._layers.append((run, (np.ascontiguousarray(weights), biases, stride, floor), shortcut))

    def __call__(self, images: Floats) -> Floats:
        """Images × rows × columns × channels in; images × outputs out."""
        inputs = []
        for run, layer, shortcut in self._layers:
            inputs.append(images)
            images = run(images, *layer)
            if shortcut:
                if images.shape != inputs[-shortcut].shape:
                    raise WallscanError("the model's filters do not fit their input")
                images += inputs[-shortcut]
            del inputs[:-_LONGEST_SHORTCUT]
        return images.reshape(len(images), images.shape[1] * images.shape[2] * images.shape[3])


def _well_shaped(weights: Floats, biases: Floats) -> bool:
    """Kernels do not check bounds, and a model file may come from anyone."""
    if weights.ndim not in (3, 4) or not weights.size:
        return False
    side, width, *_, outputs = weights.shape
    centred = weights.ndim == 4 or side % 2 == 1
    return centred and width == side and biases.shape == (outputs,) and not outputs % LANES


@kernel
def _convolve(images: Floats, weights: Floats, biases: Floats, stride: int, floor: np.float32) -> Floats:
    count, height, width, inputs = images.shape
    groups, side, run, _ = weights.shape
    if run != side * inputs or side > min(height, width):
        raise WallscanError("the model's filters do not fit their input")
    rows, columns, outputs = (height - side) // stride + 1, (width - side) // stride + 1, len(biases)
    pixels = count * rows * columns
    starts = np.zeros(pixels + _PIXELS, np.uint64)  # the spare ones round the last batch up
    pixel = 0
    for image in range(count):
        for row in range(rows):
            for column in range(columns):
                starts[pixel] = ((image * height + row * stride) * width + column * stride) * inputs
                pixel += 1
    source, out = images.ravel(), np.empty((pixels + _PIXELS) * outputs, np.float32)
    for first in range(0, pixels, _PIXELS):
        at0, at1, at2 = starts[first], starts[first + 1], starts[first + 2]
        at3, at4, at5 = starts[first + 3], starts[first + 4], starts[first + 5]
        weight_at = 0
        for group in range(groups):
            sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = load(biases, group * LANES)
            for line in range(side):
                for step in range(run):
                    offset, weight = np.uint64(line * width * inputs + step), load(weights, weight_at)
                    sum0 = add_product(sum0, source[at0 + offset], weight)
                    sum1 = add_product(sum1, source[at1 + offset], weight)
                    sum2 = add_product(sum2, source[at2 + offset], weight)
                    sum3 = add_product(sum3, source[at3 + offset], weight)
                    sum4 = add_product(sum4, source[at4 + offset], weight)
                    sum5 = add_product(sum5, source[at5 + offset], weight)
                    weight_at += LANES
            for pixel, total in enumerate((sum0, sum1, sum2, sum3, sum4, sum5)):
                store(out, (first + pixel) * outputs + group * LANES, at_least(total, floor))
    return out[: pixels * outputs].reshape(count, rows, columns, outputs)


@kernel
def _convolve_each_channel(
    images: Floats, weights: Floats, biases: Floats, stride: int, floor: np.float32
) -> Floats:
    count, height, width, channels = images.shape
    side, margin = len(weights), len(weights) // 2
    if channels != len(biases):
        raise WallscanError("the model's filters do not fit their input")
    rows, columns = (height - 1) // stride + 1, (width - 1) // stride + 1
    out = np.empty((count, rows, columns, channels), np.float32)
    at = 0
    for image in range(count):
        for top in range(-margin, height - margin, stride):
            for left in range(-margin, width - margin, stride):
                for channel in range(0, channels, LANES):
                    total = load(biases, channel)
                    for y in range(max(top, 0), min(top + side, height)):
                        for x in range(max(left, 0), min(left + side, width)):
                            values = load(images, ((image * height + y) * width + x) * channels + channel)
                            weight = load(weights, ((y - top) * side + x - left) * channels + channel)
                            total = add_product(total, values, weight)
                    store(out, at, at_least(total, floor))
                    at += LANES
    return out
