"""The expert: MobileNetV4-Conv-Small as it was trained on ImageNet, with a new head."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from compiler.training.towers import Layer, Tower
from protocol.errors import WallscanError

Weights = Mapping[str, torch.Tensor]

_STEM = {"0.0": Layer(3, 2, 32), "0.1": Layer(1, 1, 32), "1.0": Layer(3, 2, 96), "1.1": Layer(1, 1, 64)}
_STAGES = {
    2: (96, [(5, 192, 5), *[(0, 192, 3)] * 4, (3, 384, 0)]),
    3: (128, [(3, 576, 3), (5, 512, 5), (0, 512, 5), (0, 384, 5), *[(0, 512, 3)] * 2]),
}
"""Outputs, and each bottleneck's first filter, width and middle filter. A stage's first halves the size."""
_HEAD = [Layer(1, 1, 64), Layer(3, 1, 128)]
_FROZEN_LAYERS = 3
"""Edges and colours need no second lesson, and they are the slowest to train."""


def read_weights(source: str) -> Weights:
    """From a safetensors file, or from `OWNER/MODEL[@REVISION]` at huggingface.co."""
    repository, _, revision = source.partition("@")
    try:
        is_file = Path(source).suffix == ".safetensors"
        path = (
            source if is_file else hf_hub_download(repository, "model.safetensors", revision=revision or None)
        )
        weights = load_file(path)
        ExpertNetwork(weights)
    except (OSError, ValueError, SafetensorError) as error:
        raise WallscanError(f"cannot read the expert's weights, {source}: {error}") from None
    except (KeyError, RuntimeError):
        raise WallscanError(f"{source} does not hold timm's MobileNetV4-Conv-Small") from None
    return weights


def backbone() -> Iterator[tuple[str, str, Layer]]:
    """Each layer, after timm's names for its filters and its normalisation."""
    yield "conv_stem", "bn1", Layer(3, 2, 32)
    for block, layer in _STEM.items():
        yield f"blocks.{block}.conv", f"blocks.{block}.bn1", layer
    for stage, (outputs, bottlenecks) in _STAGES.items():
        for number, (first, width, middle) in enumerate(bottlenecks):
            parts = {"dw_start": Layer(first, 1, None, rectified=False)} if first else {}
            parts["pw_exp"] = Layer(1, 1, width)
            if middle:
                parts["dw_mid"] = Layer(middle, 1 if number else 2, None)
            parts["pw_proj"] = Layer(1, 1, outputs, rectified=False, shortcut=len(parts) + 1 if number else 0)
            for part, layer in parts.items():
                yield f"blocks.{stage}.{number}.{part}.conv", f"blocks.{stage}.{number}.{part}.bn", layer


class ExpertNetwork(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.expert = Tower(3, [layer for *_, layer in backbone()] + _HEAD, head=True)
        stages: list[Any] = list(self.expert.stages)
        for (*names, _), stage in zip(backbone(), stages, strict=False):
            for name, module in zip(names, stage, strict=True):
                module.load_state_dict({key: weights[f"{name}.{key}"] for key in module.state_dict()})
        stages[0][0].weight.data = stages[0][0].weight.flip(1)  # RGB to BGR
        self.expert.stages[:_FROZEN_LAYERS].requires_grad_(False)

    def train(self, mode: bool = True) -> "ExpertNetwork":
        super().train(mode)
        self.expert.stages[:_FROZEN_LAYERS].eval()
        return self

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", enabled=False):  # filters of single channels are slower in bfloat16
            return self.expert(patches).flatten(1)[:, :6]
