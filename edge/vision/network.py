"""Runs a stack of learned filters: unpadded square convolutions with rectifiers between them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, kernel
from edge.vision.lanes import LANES, add_product, load, store
from protocol.errors import WallscanError

_PIXELS = 6  # 6 × 16 running sums, a weight and an input fill AVX2's registers


class Network:
    """Reads `NAME.N.weights` (side × side × inputs × outputs), `NAME.N.biases` and `NAME.strides`."""

    def __init__(self, name: str, arrays: Mapping[str, NDArray[Any]], *, rectify_last: bool = True) -> None:
        strides: Sequence[int] = arrays[f"{name}.strides"].tolist()
        self._layers = []
        for number, stride in enumerate(strides):
            weights, biases = (
                arrays[f"{name}.{number}.{part}"].astype(np.float32) for part in ("weights", "biases")
            )
            side, _, inputs, outputs = weights.shape
            if outputs % LANES or biases.shape != (outputs,) or weights.shape[1] != side or stride < 1:
                raise WallscanError(f"the model's {name} filters are damaged")
            # Each group of 16 outputs reads its weights in one straight run.
            grouped = weights.reshape(side, side * inputs, outputs // LANES, LANES).transpose(2, 0, 1, 3)
            floor = 0.0 if rectify_last or number < len(strides) - 1 else float(np.finfo(np.float32).min)
            self._layers.append((np.ascontiguousarray(grouped), biases, stride, np.float32(floor)))

    def __call__(self, images: Floats) -> Floats:
        """Images × rows × columns × channels in; images × outputs out."""
        for layer in self._layers:
            images = _convolve(images, *layer)
        return images.reshape(len(images), images.shape[1] * images.shape[2] * images.shape[3])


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
                store(out, (first + pixel) * outputs + group * LANES, total)
    for at in range(len(out)):
        out[at] = max(out[at], floor)
    return out[: pixels * outputs].reshape(count, rows, columns, outputs)
