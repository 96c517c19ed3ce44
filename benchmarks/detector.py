"""wallscan beside its peers: one core, one run, from decoded pixels to detections. Prints Markdown."""

import argparse
import json
import os
import platform
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np
import psutil

from compiler.native.loading import load_detector
from edge.engine.search import search_texture
from edge.textures import decode_image, find_textures

PEERS_FOLDER = Path(__file__).with_name("peers")
PEERS = ("openvino", "onnxruntime", "hog")
WARM_UP_WALLS = 3
SMALL_M2, SMALL_ROUNDS = 100, 7


def add_peers_option(parser):
    parser.add_argument("--peers", type=Path, default=PEERS_FOLDER.parents[1] / ".venv-peers", metavar="DIR")


def peers_python(folder):
    """The Python of the peers' own environment, which is made on first use."""
    scripts = sysconfig.get_path("scripts", "venv", {"base": folder})
    python = Path(scripts, "python.exe" if os.name == "nt" else "python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    install = [python, "-m", "pip", "install", "--quiet", "-r", PEERS_FOLDER / "requirements.txt"]
    subprocess.run(install, check=True, stdout=sys.stderr)
    return python


def seconds_for(function, *arguments):
    start = perf_counter()
    function(*arguments)
    return perf_counter() - start


def measure(textures, detector, python):
    """The walls' areas, and for each contender the seconds that each wall took."""
    for texture in textures[:WARM_UP_WALLS]:  # loads the kernels
        search_texture(detector, *texture.load())
    areas_m2, ours, decoding = [], [], []
    for texture in textures:
        wall, pixels = texture.load()
        areas_m2.append(wall.area_m2)
        ours.append(seconds_for(search_texture, detector, wall, pixels))
        decoding.append(seconds_for(decode_image, texture.path.read_bytes()))
    seconds = {"wallscan": ours}
    walls = json.dumps([(str(texture.path), texture.mm_per_px) for texture in textures])
    for peer in PEERS:
        command = [python, PEERS_FOLDER / "measure.py", peer]
        answer = subprocess.run(command, input=walls, text=True, stdout=subprocess.PIPE, check=True)
        title, seconds[title] = json.loads(answer.stdout)
    return np.array(areas_m2), seconds | {"Only decoding the files": decoding}


def measure_steadily(textures, detector, python):
    """A small folder is over in a blink, so all take it several times in turn, and the median counts."""
    areas_m2, first = measure(textures, detector, python)
    more = SMALL_ROUNDS - 1 if areas_m2.sum() < SMALL_M2 else 0
    rounds = [first, *(measure(textures, detector, python)[1] for _ in range(more))]
    return areas_m2, {title: np.median([each[title] for each in rounds], axis=0) for title in first}


def report(folder, areas_m2, seconds):
    print(f"\n### {folder}: {len(areas_m2)} walls, {areas_m2.sum():.0f} m²\n")
    print("| | m²/s | ms/m² | median wall, ms/m² | p99 wall, ms/m² | time ÷ wallscan's |")
    print("|---|--:|--:|--:|--:|--:|")
    for title, times in seconds.items():
        rate = areas_m2.sum() / sum(times)
        median, tail = np.percentile(1000 * np.array(times) / areas_m2, [50, 99])
        ratio = sum(times) / sum(seconds["wallscan"])
        print(
            f"| {title} | {rate:.0f} | {1000 / rate:.2f} | {median:.2f} | {tail:.2f} | {ratio:.2f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="textures with a walls.csv")
    parser.add_argument("--model", type=Path, metavar="FILE")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth wall")
    add_peers_option(parser)
    args = parser.parse_args()
    python, detector = peers_python(args.peers), load_detector(args.model)
    cv2.setNumThreads(1)
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS cannot pin. The peers inherit the core.
        process.cpu_affinity(process.cpu_affinity()[-1:])
    print(f"One core, {platform.platform()}, Python {platform.python_version()}, OpenCV {cv2.__version__}")
    for folder in args.folders:
        report(folder, *measure_steadily(find_textures([folder])[:: args.every], detector, python))


if __name__ == "__main__":
    main()
