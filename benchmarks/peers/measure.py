"""Times one peer, in the peers' environment: `measure.py NAME`, with walls and then seconds as JSON."""

import json
import math
import os
import sys
from itertools import pairwise, product
from time import perf_counter

import cv2
import numpy as np
import yolo11n

YOLO_MM_PER_PX = 2
YOLO_TILE_PX = 640
YOLO_STEP_PX = max(yolo11n.STRIDES)
YOLO_MIN_LOGIT = math.log(0.25 / 0.75)
HOG_WINDOW_PX = 128

# A benchmark has no business on the network.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None


def resized(pixels, factor):
    return cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)


class Yolo:
    """Tiles near 640 px are the fastest shape in both runtimes. They do not overlap, which favours YOLO."""

    def infer(self, images):
        raise NotImplementedError

    def warm_up(self, pixels, mm_per_px):
        """Runtimes prepare anew for each shape of input."""
        shapes = {tile.shape for tile in self._tiles(pixels, mm_per_px)}
        for height, width, _ in shapes:
            self.infer(np.ones((1, 3, height, width), np.float32))

    def detect(self, pixels, mm_per_px):
        """The anchors that score. Decoding and suppressing a trained model's few boxes is not charged."""
        found = []
        for tile in self._tiles(pixels, mm_per_px):
            images = np.multiply(tile.transpose(2, 0, 1)[None], 1 / 255, dtype=np.float32, order="C")
            logits = self.infer(images)[0]
            found.append(logits[:, logits[4 * yolo11n.BINS :].max(axis=0) > YOLO_MIN_LOGIT])
        return found

    def _tiles(self, pixels, mm_per_px):
        pixels = resized(pixels, mm_per_px / YOLO_MM_PER_PX)
        below, beside = (-side % YOLO_STEP_PX for side in pixels.shape[:2])
        pixels = cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        return [pixels[rows, columns] for rows, columns in product(*map(self._cuts, pixels.shape[:2]))]

    @staticmethod
    def _cuts(length_px):
        steps, parts = length_px // YOLO_STEP_PX, math.ceil(length_px / YOLO_TILE_PX)
        return [
            slice(*ends) for ends in pairwise(n * steps // parts * YOLO_STEP_PX for n in range(parts + 1))
        ]


class OnnxRuntime(Yolo):
    def __init__(self):
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(yolo11n.graph(), options, ["CPUExecutionProvider"])
        self.title = f"YOLO11n, ONNX Runtime {onnxruntime.__version__}"

    def infer(self, images):
        return self._session.run(None, {"images": images})[0]


class OpenVino(Yolo):
    def __init__(self):
        import openvino

        core = openvino.Core()
        settings = {"INFERENCE_NUM_THREADS": 1, "PERFORMANCE_HINT": "LATENCY"}
        model = core.compile_model(core.read_model(yolo11n.graph()), "CPU", settings)
        self._request = model.create_infer_request()
        precision = model.get_property("INFERENCE_PRECISION_HINT").get_type_name()
        self.title = f"YOLO11n, OpenVINO {openvino.__version__.partition('-')[0]} ({precision})"

    def infer(self, images):
        return self._request.infer([images], share_inputs=True, share_outputs=True)[0]


class HogSvm:
    """The thesis's geometry: 128 px windows at 1 mm per pixel, 8 px cells, 16 px blocks and 9 bins."""

    def __init__(self):
        self.hog = cv2.HOGDescriptor((HOG_WINDOW_PX, HOG_WINDOW_PX), (16, 16), (8, 8), (8, 8), 9)
        weights = np.random.default_rng(0).normal(0, 0.01, self.hog.getDescriptorSize())
        self.hog.setSVMDetector(np.append(weights, -10).astype(np.float32))
        self.title = f"HOG and linear SVM, one class, OpenCV {cv2.__version__}"

    def warm_up(self, pixels, mm_per_px):
        """Nothing is prepared by shape."""

    def detect(self, pixels, mm_per_px):
        return self.hog.detect(resized(pixels, mm_per_px), winStride=(8, 8))


PEERS = {"onnxruntime": OnnxRuntime, "openvino": OpenVino, "hog": HogSvm}


def main():
    cv2.setNumThreads(1)
    peer = PEERS[sys.argv[1]]()
    seconds = []
    for path, mm_per_px in json.load(sys.stdin):
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
        peer.warm_up(pixels, mm_per_px)
        start = perf_counter()
        peer.detect(pixels, mm_per_px)
        seconds.append(perf_counter() - start)
    json.dump([peer.title, seconds], sys.stdout)


if __name__ == "__main__":
    main()
