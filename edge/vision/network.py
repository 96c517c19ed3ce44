"""Runs a stack of learned filters."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, kernel
from edge.vision.lanes import LANES, add_pair, add_product, at_least, load, no_sums, scaled, store
from protocol.errors import WallscanError

Shorts = NDArray[np.int16]

_LEVELS = 4095
"""What an image's largest value becomes."""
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
        self._layers: list[tuple[Callable[..., Floats], tuple[Any, ...], int]] = []
        for number, (stride, rectified, shortcut) in enumerate(arrays[f"{name}.layers"].tolist()):
            weights, biases = (
                arrays[f"{name}.{number}.{part}"].astype(np.float32) for part in ("weights", "biases")
            )
            joined = stride >= 1 and 0 <= shortcut <= min(number + 1, _LONGEST_SHORTCUT)
            if not (joined and _well_shaped(weights, biases)):
                raise WallscanError(f"the model's {name} filters are damaged")
            rest = biases, stride, np.float32(0) if rectified else _UNRECTIFIED
            if weights.ndim == 4:
                self._layers.append((_convolve, (*_in_whole_numbers(weights), *rest), shortcut))
            else:
                self._layers.append(
                    (_convolve_each_channel, (np.ascontiguousarray(weights), *rest), shortcut)
                )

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


def _in_whole_numbers(weights: Floats) -> tuple[Shorts, Floats]:
    """Groups of 16 outputs × lines × pairs of inputs × 16 × 2, and each output's unit.

    The unit is as fine as 16 bits allow, short of letting a sum overflow 32.
    """
    side, _, _, outputs = weights.shape
    sizes = np.abs(weights).reshape(-1, outputs)
    units = np.maximum(sizes.max(axis=0) / (2**15 - 1), sizes.sum(axis=0) / (2**31 / _LEVELS - len(sizes)))
    units = np.maximum(units, np.finfo(np.float32).tiny)
    lines = np.rint(weights / units).astype(np.int16).reshape(side, -1, outputs)
    lines = np.pad(lines, ((0, 0), (0, lines.shape[1] % 2), (0, 0)))
    return lines.reshape(side, -1, 2, outputs // LANES, LANES).transpose(3, 0, 1, 4, 2).copy(), units


@kernel
def _largest_size(values: Floats) -> np.float32:
    """Without their signs, floats are in the order of their bits, and LLVM vectorises that search."""
    bits, largest = values.view(np.int32), np.int32(0)
    for at in range(len(bits)):
        largest = max(largest, np.int32(bits[at] & 0x7FFFFFFF))
    return np.int32(largest).view(np.float32)


@kernel
def _quantised(images: Floats) -> tuple[Shorts, Floats]:
    """Flat, and each image's own unit, so that its neighbours in a batch cannot change its answer."""
    whole, units = np.empty(images.size + 1, np.int16), np.empty(len(images), np.float32)
    whole[-1] = 0  # a line of odd length reads one further, with a weight of 0
    for image in range(len(images)):
        values = images[image].ravel()
        largest = max(_largest_size(values), np.float32(1e-12))
        units[image], gain = largest / _LEVELS, np.float32(_LEVELS) / largest
        out = whole[image * len(values) :]
        for at in range(len(values)):
            out[at] = np.int32(np.rint(values[at] * gain))
    return whole, units


@kernel
def _convolve(
    images: Floats, weights: Shorts, units: Floats, biases: Floats, stride: int, floor: np.float32
) -> Floats:
    """In 16-bit whole numbers, of which a processor multiplies twice as many at once as of floats."""
    count, height, width, inputs = images.shape
    groups, side, pairs, _, _ = weights.shape
    if pairs != (side * inputs + 1) // 2 or side > min(height, width):
        raise WallscanError("the model's filters do not fit their input")
    source, image_units = _quantised(images)
    rows, columns, outputs = (height - side) // stride + 1, (width - side) // stride + 1, len(biases)
    pixels = count * rows * columns
    # The spare ones round the last batch up.
    starts, pixel_units = np.zeros(pixels + _PIXELS, np.uint64), np.zeros(pixels + _PIXELS, np.float32)
    pixel = 0
    for image in range(count):
        for row in range(rows):
            for column in range(columns):
                starts[pixel] = ((image * height + row * stride) * width + column * stride) * inputs
                pixel_units[pixel] = image_units[image]
                pixel += 1
    out = np.empty((pixels + _PIXELS) * outputs, np.float32)
    for first in range(0, pixels, _PIXELS):
        at0, at1, at2 = starts[first], starts[first + 1], starts[first + 2]
        at3, at4, at5 = starts[first + 3], starts[first + 4], starts[first + 5]
        weight_at = 0
        for group in range(groups):
            sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = no_sums()
            for line in range(side):
                for pair in range(pairs):
                    offset, weight = np.uint64(line * width * inputs + 2 * pair), load(weights, weight_at)
                    sum0 = add_pair(sum0, source, at0 + offset, weight)
                    sum1 = add_pair(sum1, source, at1 + offset, weight)
                    sum2 = add_pair(sum2, source, at2 + offset, weight)
                    sum3 = add_pair(sum3, source, at3 + offset, weight)
                    sum4 = add_pair(sum4, source, at4 + offset, weight)
                    sum5 = add_pair(sum5, source, at5 + offset, weight)
                    weight_at += 2 * LANES
            bias, unit = load(biases, group * LANES), load(units, group * LANES)
            for pixel, sums in enumerate((sum0, sum1, sum2, sum3, sum4, sum5)):
                total = add_product(bias, unit, scaled(sums, pixel_units[first + pixel]))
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
