"""Trains a network by gradient descent, dwelling on the background that it still gets wrong."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import nn

from compiler.rendering.dice import Dice
from compiler.training.specimens import Specimen, vary
from compiler.training.towers import Arrays, export_arrays
from compiler.training.workers import Workshop
from edge.vision.learned import SHIFT_UNIT_MM
from edge.vision.patches import describe_colour, describe_grey

_PLATES, _REAL_PLATES, _BACKGROUND = 60, 4, 64
"""What one batch holds."""
_STEPS_PER_DRAW = 50
_PEAK_RATE, _WARM_UP = 5e-3, 0.03


class Descent:
    """One run of `steps` steps, taken in parts so that new negatives can join between them."""

    def __init__(
        self, title: str, build: Callable[[], nn.Module], steps: int, max_shift_mm: float, workshop: Workshop
    ) -> None:
        torch.manual_seed(workshop.seed)
        torch.set_num_threads(workshop.threads)
        self._network = build().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._optimiser = torch.optim.AdamW(self._network.parameters(), weight_decay=0.05, fused=True)
        self._title, self._steps, self._done, self._max_shift_mm = title, steps, 0, max_shift_mm
        self._workshop, self._dice = workshop, Dice(workshop.rng(title))
        self._specimens: list[Specimen] = []
        self._losses = np.empty(0)

    @property
    def arrays(self) -> Arrays:
        return export_arrays(self._network)

    def add(self, specimens: Sequence[Specimen]) -> None:
        self._specimens += specimens
        self._losses = np.concatenate([self._losses, np.full(len(specimens), 0.5)])

    def run_until(self, share: float) -> None:
        self._network.train()
        last = round(self._steps * share)
        while self._done < last:
            for batch in self._draw(min(_STEPS_PER_DRAW, last - self._done)):
                self._losses[batch] += 0.6 * (
                    self._step([self._specimens[n] for n in batch]) - self._losses[batch]
                )
                self._done += 1
                self._workshop.progress(self._title, self._done, self._steps)

    def _draw(self, batches: int) -> list[list[int]]:
        plate = np.array([specimen.label > 0 for specimen in self._specimens])
        real = np.array([specimen.real for specimen in self._specimens])
        # What stays wrong however often it is shown is most likely an unmarked device.
        hardness = np.where(self._losses < 2, np.minimum(self._losses, 0.6), 0.1)
        groups = (
            (plate & ~real, _PLATES, np.ones(len(plate))),
            (plate & real, _REAL_PLATES, np.ones(len(plate))),
            (~plate, _BACKGROUND, 0.04 + hardness),
        )
        draws = [
            self._dice.rng.choice(
                np.flatnonzero(members), (batches, size), p=weights[members] / weights[members].sum()
            )
            for members, size, weights in groups
            if members.any()
        ]
        return np.hstack(draws).tolist()

    def _step(self, specimens: Sequence[Specimen]) -> np.ndarray:
        looks, centres_mm = zip(*(vary(s, self._dice, self._max_shift_mm) for s in specimens), strict=True)
        stacks = (np.array(patches) for patches in zip(*looks, strict=True))
        described = (describe_colour(stack) if stack.ndim == 4 else describe_grey(stack) for stack in stacks)
        with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            outputs = self._network(
                *(torch.from_numpy(images).permute(0, 3, 1, 2) for images in described)
            ).float()
        labels = torch.tensor([specimen.label for specimen in specimens])
        naming = nn.functional.cross_entropy(outputs[:, 2:], labels, reduction="none")
        shifts = torch.from_numpy(np.array(centres_mm, np.float32) / SHIFT_UNIT_MM)
        placing = nn.functional.smooth_l1_loss(outputs[:, :2], shifts, reduction="none", beta=0.2).sum(dim=1)
        centred = torch.tensor([specimen.label > 0 and not specimen.real for specimen in specimens])
        (naming + 0.5 * placing * centred).mean().backward()
        share_done = self._done / self._steps
        self._optimiser.param_groups[0]["lr"] = _PEAK_RATE * min(share_done / _WARM_UP, 1 - share_done)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return naming.detach().numpy()
