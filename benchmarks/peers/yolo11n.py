"""YOLO11n's published architecture as an ONNX graph, with untrained weights and batch norm folded in."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

STRIDES = (8, 16, 32)
BINS = 16
PUBLISHED_PARAMETERS = 2_616_248
"""Of the fused model with 80 classes. `graph` refuses to run if its layers do not add up to this."""


class _Builder:
    """Tensors are names; `channels` knows how deep each is."""

    def __init__(self) -> None:
        self.nodes: list = []
        self.constants: list = []
        self.channels = {"images": 3}
        self.parameters = 0
        self._rng = np.random.default_rng(0)

    def constant(self, values, dtype=np.int64) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def op(self, kind: str, *inputs: str, channels: int | None = None, **attributes) -> str:
        name = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        self.channels[name] = channels or self.channels.get(inputs[0], 0)
        return name

    def split(self, x: str, sizes: list[int], axis: int = 1) -> list[str]:
        names = [f"t{len(self.nodes)}_{part}" for part in range(len(sizes))]
        self.nodes.append(helper.make_node("Split", [x, self.constant(sizes)], names, axis=axis))
        self.channels |= zip(names, sizes, strict=True)
        return names

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.constant(shape))

    def concat(self, *parts: str) -> str:
        return self.op("Concat", *parts, axis=1, channels=sum(self.channels[part] for part in parts))

    def conv(
        self, x: str, out: int, side: int = 1, stride: int = 1, *, depthwise=False, act=True, bias=0.0
    ) -> str:
        shape = out, 1 if depthwise else self.channels[x], side, side
        # This spread keeps activations near 1. Denormal numbers would slow the peer down unfairly.
        weights = self._rng.normal(0, (1.5 / np.prod(shape[1:])) ** 0.5, shape)
        biases = self._rng.normal(bias, 0.1, out)
        self.parameters += weights.size + out
        inputs = x, self.constant(weights, np.float32), self.constant(biases, np.float32)
        geometry = {"kernel_shape": [side] * 2, "strides": [stride] * 2, "pads": [side // 2] * 4}
        y = self.op("Conv", *inputs, channels=out, group=out if depthwise else 1, **geometry)
        return self.op("Mul", y, self.op("Sigmoid", y)) if act else y

    def bottleneck(self, x: str, hidden: int) -> str:
        return self.op("Add", x, self.conv(self.conv(x, hidden, 3), self.channels[x], 3))

    def c3k(self, x: str) -> str:
        half = self.channels[x] // 2
        deep = self.bottleneck(self.bottleneck(self.conv(x, half), half), half)
        return self.conv(self.concat(deep, self.conv(x, half)), 2 * half)

    def c3k2(self, x: str, out: int, hidden: int, *, nested=False) -> str:
        first, second = self.split(self.conv(x, 2 * hidden), [hidden, hidden])
        third = self.c3k(second) if nested else self.bottleneck(second, hidden // 2)
        return self.conv(self.concat(first, second, third), out)

    def sppf(self, x: str) -> str:
        pooled = [self.conv(x, 128)]
        for _ in range(3):
            pooled.append(self.op("MaxPool", pooled[-1], kernel_shape=[5, 5], pads=[2] * 4))
        return self.conv(self.concat(*pooled), 256)

    def c2psa(self, x: str) -> str:
        kept, x = self.split(self.conv(x, 256), [128, 128])
        heads = self.reshape(self.conv(x, 256, act=False), 1, 2, 128, -1)
        queries, keys, values = self.split(heads, [32, 32, 64], axis=2)
        affinity = self.op("MatMul", self.op("Transpose", queries, perm=[0, 1, 3, 2]), keys)
        attention = self.op("Softmax", self.op("Mul", affinity, self.constant(32**-0.5, np.float32)))
        mixed = self.op("MatMul", values, self.op("Transpose", attention, perm=[0, 1, 3, 2]))
        mixed, values = (self.op("Reshape", t, self.op("Shape", x), channels=128) for t in (mixed, values))
        mixed = self.op("Add", mixed, self.conv(values, 128, 3, depthwise=True, act=False))
        x = self.op("Add", x, self.conv(mixed, 128, act=False))
        x = self.op("Add", x, self.conv(self.conv(x, 256), 128, act=False))
        return self.conv(self.concat(kept, x), 256)

    def doubled(self, x: str) -> str:
        scales = self.constant([1, 1, 2, 2], np.float32)
        rule = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return self.op("Resize", x, "", scales, mode="nearest", **rule)

    def head(self, x: str, classes: int) -> str:
        boxes = self.conv(self.conv(self.conv(x, 64, 3), 64, 3), 4 * BINS, act=False)
        for _ in range(2):
            x = self.conv(self.conv(x, self.channels[x], 3, depthwise=True), max(64, classes))
        scores = self.conv(x, classes, act=False, bias=-8)  # as rare a "yes" as a trained model's
        return self.reshape(self.concat(boxes, scores), 1, 4 * BINS + classes, -1)

    def network(self, classes: int) -> str:
        x = self.c3k2(self.conv(self.conv("images", 16, 3, 2), 32, 3, 2), 64, 16)
        p3 = self.c3k2(self.conv(x, 64, 3, 2), 128, 32)
        p4 = self.c3k2(self.conv(p3, 128, 3, 2), 128, 64, nested=True)
        p5 = self.c2psa(self.sppf(self.c3k2(self.conv(p4, 256, 3, 2), 256, 128, nested=True)))
        p4 = self.c3k2(self.concat(self.doubled(p5), p4), 128, 64)
        p3 = self.c3k2(self.concat(self.doubled(p4), p3), 64, 32)
        p4 = self.c3k2(self.concat(self.conv(p3, 64, 3, 2), p4), 128, 64)
        p5 = self.c3k2(self.concat(self.conv(p4, 128, 3, 2), p5), 256, 128, nested=True)
        self.parameters += BINS  # the fixed weights that turn bins into distances
        return self.op("Concat", *(self.head(level, classes) for level in (p3, p4, p5)), axis=2)


def graph(height_px: int | None = None, width_px: int | None = None, classes: int = 2) -> bytes:
    """Gives 1 × (64 box logits + class logits) × anchors. Boxes are left to decode for the few that score."""
    reference = _Builder()
    reference.network(80)
    if reference.parameters != PUBLISHED_PARAMETERS:
        raise RuntimeError(f"this is not YOLO11n: it has {reference.parameters} parameters")
    builder = _Builder()
    output = helper.make_tensor_value_info(builder.network(classes), TensorProto.FLOAT, [1, None, None])
    images = helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, height_px, width_px])
    body = helper.make_graph(builder.nodes, "yolo11n", [images], [output], builder.constants)
    return helper.make_model(
        body, opset_imports=[helper.make_opsetid("", 17)], ir_version=9
    ).SerializeToString()
