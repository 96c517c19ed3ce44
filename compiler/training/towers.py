"""The networks as PyTorch sees them, and their export to the arrays that `edge.vision.network` runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from edge.vision.lanes import LANES
from edge.vision.patches import COLOUR_CHANNELS, GREY_CHANNELS

Arrays = dict[str, NDArray[Any]]


class Tower(nn.Sequential):
    """Layers are (side, stride, outputs). A head adds a last, linear layer."""

    def __init__(self, inputs: int, layers: Sequence[tuple[int, int, int]], *, head: bool = False) -> None:
        super().__init__()
        for side, stride, outputs in layers:
            self.extend(
                [nn.Conv2d(inputs, outputs, side, stride, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)]
            )
            inputs = outputs
        if head:
            self.append(nn.Conv2d(inputs, LANES, 1))

    def arrays(self, name: str) -> Arrays:
        """With each normalisation folded into its convolution. The tower must be in evaluation mode."""
        arrays: Arrays = {}
        modules: list[Any] = list(self)
        strides = []
        for number, at in enumerate(range(0, len(modules), 3)):
            layer = fuse_conv_bn_eval(modules[at], modules[at + 1]) if at + 1 < len(modules) else modules[at]
            arrays[f"{name}.{number}.weights"] = layer.weight.detach().permute(2, 3, 1, 0).numpy().copy()
            arrays[f"{name}.{number}.biases"] = layer.bias.detach().numpy().copy()
            strides.append(layer.stride[0])
        return arrays | {f"{name}.strides": np.array(strides, np.int8)}


class GlanceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.glance = Tower(GREY_CHANNELS, [(4, 2, 16), (3, 2, 32), (3, 2, 48), (4, 1, 64)], head=True)

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        outputs = self.glance(patches).flatten(1)
        # One logit against a fixed background of 0, so that both networks share one loss.
        return torch.cat([outputs[:, :2], torch.zeros_like(outputs[:, :1]), outputs[:, 2:3]], dim=1)


class CloseNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        close = [(4, 2, 32), (3, 2, 48), (3, 1, 48), (3, 2, 64), (3, 1, 96), (4, 1, 96)]
        self.close = Tower(COLOUR_CHANNELS, close)
        self.context = Tower(GREY_CHANNELS, [(4, 2, 16), (3, 2, 32), (3, 2, 32), (3, 2, 48), (3, 1, 32)])
        self.joint = Tower(96 + 32, [(1, 1, 96)], head=True)

    def forward(self, close: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        traits = torch.cat([self.close(close), self.context(context)], dim=1)
        return self.joint(nn.functional.dropout(traits, 0.1, self.training)).flatten(1)[:, :6]


def export_arrays(network: nn.Module) -> Arrays:
    network.eval()
    towers = ((name, tower) for name, tower in network.named_children() if isinstance(tower, Tower))
    return {key: array for name, tower in towers for key, array in tower.arrays(name).items()}
