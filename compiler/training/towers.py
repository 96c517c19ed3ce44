"""The networks as PyTorch sees them, and their export to the arrays that `edge.vision.network` runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from edge.vision.lanes import LANES
from edge.vision.patches import COLOUR_CHANNELS, GREY_CHANNELS

Arrays = dict[str, NDArray[Any]]


class Layer(NamedTuple):
    side: int
    stride: int
    outputs: int | None
    """None filters each channel by itself."""
    rectified: bool = True
    shortcut: int = 0
    """Adds the input of the last so many layers."""


class Tower(nn.Module):
    """Each layer is normalised. A head adds a last, linear one that is not."""

    def __init__(self, inputs: int, layers: Sequence[Layer], *, head: bool = False) -> None:
        super().__init__()
        self.layers, self.stages = [*layers], nn.ModuleList()
        for side, stride, outputs, *_ in layers:
            padding, groups = (0, 1) if outputs else (side // 2, inputs)
            outputs = outputs or inputs
            filters = nn.Conv2d(inputs, outputs, side, stride, padding, groups=groups, bias=False)
            self.stages.append(nn.Sequential(filters, nn.BatchNorm2d(outputs)))
            inputs = outputs
        if head:
            self.layers.append(Layer(1, 1, LANES, rectified=False))
            self.stages.append(nn.Conv2d(inputs, LANES, 1))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        inputs = []
        for layer, stage in zip(self.layers, self.stages, strict=True):
            inputs.append(images)
            images = stage(images).relu_() if layer.rectified else stage(images)
            if layer.shortcut:
                images = images + inputs[-layer.shortcut]
        return images

    def arrays(self, name: str) -> Arrays:
        """With each normalisation folded into its convolution. The tower must be in evaluation mode."""
        plan = [(layer.stride, layer.rectified, layer.shortcut) for layer in self.layers]
        arrays: Arrays = {f"{name}.layers": np.array(plan, np.int8)}
        for number, (layer, stage) in enumerate(zip(self.layers, self.stages, strict=True)):
            filters: Any = fuse_conv_bn_eval(*stage) if isinstance(stage, nn.Sequential) else stage
            weights = filters.weight.detach().permute(2, 3, 1, 0).numpy().astype(np.float16, order="C")
            arrays[f"{name}.{number}.weights"] = weights if layer.outputs else weights[:, :, 0]
            arrays[f"{name}.{number}.biases"] = filters.bias.detach().numpy().copy()
        return arrays


def _plain(*layers: tuple[int, int, int]) -> list[Layer]:
    return [Layer(*layer) for layer in layers]


class GlanceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.glance = Tower(GREY_CHANNELS, _plain((4, 2, 16), (3, 2, 32), (3, 2, 48), (4, 1, 64)), head=True)

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        outputs = self.glance(patches).flatten(1)
        # One logit against a fixed background of 0, so that both networks share one loss.
        return torch.cat([outputs[:, :2], torch.zeros_like(outputs[:, :1]), outputs[:, 2:3]], dim=1)


class CloseNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        close = _plain((4, 2, 32), (3, 2, 48), (3, 1, 48), (3, 2, 64), (3, 1, 96), (4, 1, 96))
        self.close = Tower(COLOUR_CHANNELS, close)
        self.context = Tower(
            GREY_CHANNELS, _plain((4, 2, 16), (3, 2, 32), (3, 2, 32), (3, 2, 48), (3, 1, 32))
        )
        self.joint = Tower(96 + 32, _plain((1, 1, 96)), head=True)

    def forward(self, close: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        traits = torch.cat([self.close(close), self.context(context)], dim=1)
        return self.joint(nn.functional.dropout(traits, 0.1, self.training)).flatten(1)[:, :6]


def export_arrays(network: nn.Module) -> Arrays:
    network.eval()
    towers = ((name, tower) for name, tower in network.named_children() if isinstance(tower, Tower))
    return {key: array for name, tower in towers for key, array in tower.arrays(name).items()}
