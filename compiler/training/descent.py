"""Trains a network by gradient descent, dwelling on the background that it still gets wrong."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from compiler.rendering.dice import Dice
from compiler.training.specimens import Specimen, vary_all
from compiler.training.towers import Arrays, export_arrays
from compiler.training.workers import Workshop
from edge.vision.learned import SHIFT_UNIT_MM
from edge.vision.patches import DESCRIBERS, Look

_STEPS_PER_DRAW = 50
_WARM_UP = 0.03


class Course(NamedTuple):
    title: str
    looks: Sequence[Look]
    max_shift_mm: float
    batch: tuple[int, int, int] = (60, 4, 64)
    """Rendered plates, real plates and background."""
    peak_rate: float = 5e-3


class Descent:
    """One run of `steps` steps, taken in parts so that new negatives can join between them."""

    def __init__(
        self, course: Course, build: Callable[[], nn.Module], steps: int, workshop: Workshop
    ) -> None:
        torch.manual_seed(workshop.seed)
        torch.set_num_threads(workshop.threads)
        self._network = build().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._optimiser = torch.optim.AdamW(self._network.parameters(), weight_decay=0.05, fused=True)
        self._course, self._steps, self._done = course, steps, 0
        self._workshop, self._dice = workshop, Dice(workshop.rng(course.title))
        self._specimens: list[Specimen] = []
        self._losses = np.empty(0)

    @property
    def arrays(self) -> Arrays:
        return export_arrays(self._network)

    def add(self, specimens: Sequence[Specimen]) -> None:
        self._specimens += specimens
        self._losses = np.concatenate([self._losses, np.full(len(specimens), 0.5)])

    def take_over(self, other: "Descent") -> None:
        """Begin with another network's specimens, and with what it found hard."""
        self._specimens, self._losses = other._specimens.copy(), other._losses.copy()

    def run_until(self, share: float) -> None:
        self._network.train()
        last = round(self._steps * share)
        while self._done < last:
            for batch in self._draw(min(_STEPS_PER_DRAW, last - self._done)):
                self._losses[batch] += 0.6 * (
                    self._step([self._specimens[n] for n in batch]) - self._losses[batch]
                )
                self._done += 1
                self._workshop.progress(self._course.title, self._done, self._steps)

    def _draw(self, batches: int) -> list[list[int]]:
        plate = np.array([specimen.label > 0 for specimen in self._specimens])
        real = np.array([specimen.real for specimen in self._specimens])
        # What stays wrong however often it is shown is most likely an unmarked device.
        hardness = np.where(self._losses < 2, np.minimum(self._losses, 0.6), 0.1)
        weights = np.where(plate, 1, 0.04 + hardness)
        draws = [
            self._dice.rng.choice(
                np.flatnonzero(members), (batches, size), p=weights[members] / weights[members].sum()
            )
            for members, size in zip((plate & ~real, plate & real, ~plate), self._course.batch, strict=True)
            if members.any()
        ]
        return np.hstack(draws).tolist()

    def _step(self, specimens: Sequence[Specimen]) -> np.ndarray:
        course = self._course
        stacks, centres_mm = vary_all(specimens, course.looks, self._dice, course.max_shift_mm)
        described = (DESCRIBERS[look](stack) for look, stack in zip(course.looks, stacks, strict=True))
        with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            outputs = self._network(
                *(torch.from_numpy(images).permute(0, 3, 1, 2) for images in described)
            ).float()
        labels = torch.tensor([specimen.label for specimen in specimens])
        naming = nn.functional.cross_entropy(outputs[:, 2:], labels, reduction="none")
        shifts = torch.from_numpy(centres_mm.astype(np.float32) / SHIFT_UNIT_MM)
        placing = nn.functional.smooth_l1_loss(outputs[:, :2], shifts, reduction="none", beta=0.2).sum(dim=1)
        centred = torch.tensor([specimen.label > 0 and not specimen.real for specimen in specimens])
        (naming + 0.5 * placing * centred).mean().backward()
        share_done = self._done / self._steps
        self._optimiser.param_groups[0]["lr"] = course.peak_rate * min(share_done / _WARM_UP, 1 - share_done)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return naming.detach().numpy()
