"""Writes E57 files, as scanners' software does."""

import math
import uuid
from contextlib import contextmanager

import cv2
import numpy as np
from pye57 import libe57

from protocol.room import Pose
from tests.scans.scenery import rotation

CAPACITY = 2**16
CUBE_FACES = [rotation(yaw, 90) for yaw in (90, 0, 270, 180)] + [rotation(0, 180), rotation()]


class Writer:
    def __init__(self, file):
        self.file, self.root = file, file.root()
        file.extensionsAdd("", libe57.E57_V1_0_URI)
        header = {
            "formatName": "ASTM E57 3D Imaging Data File",
            "guid": "file",
            "versionMajor": 1,
            "versionMinor": 0,
        }
        for name, value in header.items():
            self.root.set(name, self.node(value))
        for name in ("data3D", "images2D"):
            self.root.set(name, libe57.VectorNode(file, True))

    def node(self, value):
        if isinstance(value, Pose):
            parts = zip(
                ("rotation", "translation"),
                ("wxyz", "xyz"),
                (value.rotation, value.translation_m),
                strict=True,
            )
            value = {part: dict(zip(keys, map(float, numbers), strict=True)) for part, keys, numbers in parts}
        if isinstance(value, dict):
            structure = libe57.StructureNode(self.file)
            for name, child in value.items():
                structure.set(name, self.node(child))
            return structure
        kind = {str: libe57.StringNode, int: libe57.IntegerNode, float: libe57.FloatNode}.get(type(value))
        return kind(self.file, value) if kind else value

    def add_scan(
        self, scanner, name="Scan", pose=None, *, spherical=False, bits=8, structured=True, baked=False
    ):
        """`bits` of colour, or 0. `baked` multiplies the pose into the points. Returns the scan's GUID."""
        pose, guid, file = pose or scanner.pose, str(uuid.uuid4()), self.file
        axes = (
            ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
            if spherical
            else [f"cartesian{a}" for a in "XYZ"]
        )
        fields = {
            axis: libe57.FloatNode(file)
            if baked or spherical
            else libe57.ScaledIntegerNode(file, 0, -(2**19), 2**19 - 1, 1e-4)
            for axis in axes
        }
        highest = {f"color{name}": 2**bits - 1 for name in ("Blue", "Green", "Red") if bits}
        if structured:
            state = "sphericalInvalidState" if spherical else "cartesianInvalidState"
            highest |= {state: 2, "rowIndex": scanner.shape[1], "columnIndex": scanner.shape[0]}
        fields |= {name: libe57.IntegerNode(file, 0, 0, high) for name, high in highest.items()}
        points = libe57.CompressedVectorNode(file, self.node(fields), libe57.VectorNode(file, True))
        scan = {"guid": guid, "name": name, "points": points} | ({} if baked else {"pose": pose})
        self.root["data3D"].append(self.node(scan))
        arrays, buffers = np.empty((len(fields), CAPACITY)), libe57.VectorSourceDestBuffer()
        for field, array in zip(fields, arrays, strict=True):
            buffers.append(libe57.SourceDestBuffer(file, field, array, CAPACITY, True, True))
        sweeps = scanner.sweeps()
        if not structured:
            whole = [np.concatenate(parts) for parts in zip(*sweeps, strict=True)]
            order = np.random.default_rng(0).permutation(np.flatnonzero(whole[2]))
            sweeps = [[part[order] for part in whole]]
        writer = points.writer(buffers)
        for xyz, bgr, valid, rows, columns in sweeps:
            x, y, z = (pose.apply(xyz) if baked else xyz).T
            values = (
                [np.sqrt(x * x + y * y + z * z), np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]
                if spherical
                else [x, y, z]
            )
            values += list(bgr.T * float((2**bits - 1) // 255)) if bits else []
            values += [2 * ~valid, rows, columns] if structured else []
            for first in range(0, len(x), CAPACITY):
                count = min(CAPACITY, len(x) - first)
                for array, column in zip(arrays, values, strict=True):
                    array[:count] = column[first : first + count]
                writer.write(count)
        writer.close()
        return guid

    def add_image(self, kind, pixels, guid, pose, **measures):
        data = cv2.imencode(".jpg", pixels)[1].ravel()
        blob = libe57.BlobNode(self.file, len(data))
        picture = {
            "jpegImage": blob,
            "imageWidth": pixels.shape[1],
            "imageHeight": pixels.shape[0],
            **measures,
        }
        image = {"guid": str(uuid.uuid4()), "associatedData3DGuid": guid, "pose": pose, kind: picture}
        self.root["images2D"].append(self.node(image))
        blob.write(data, 0, len(data))

    def add_sphere(self, camera, guid, width):
        step = math.tau / width
        pixels = camera.panorama(width, left_deg=180)
        self.add_image(
            "sphericalRepresentation", pixels, guid, camera.pose, pixelWidth=step, pixelHeight=step
        )

    def add_cube(self, scanner, guid, side, faces=CUBE_FACES):
        y, x = (np.mgrid[:side, :side] + 0.5) / (side / 2) - 1
        rays = np.dstack([x, -y, -np.ones_like(x)]) / np.sqrt(x * x + y * y + 1)[..., None]
        lens = {"focalLength": side / 2 * 1e-5, "pixelWidth": 1e-5, "pixelHeight": 1e-5}
        lens |= {"principalPointX": side / 2, "principalPointY": side / 2}
        for turn in faces:
            pose = Pose(turn, scanner.pose.translation_m)
            _, pixels = scanner.scene.look(np.array(pose.translation_m), rays @ pose.matrix.T)
            self.add_image("pinholeRepresentation", pixels, guid, pose, **lens)


@contextmanager
def e57_file(path):
    file = libe57.ImageFile(str(path), "w")
    yield Writer(file)
    file.close()


def write_scan(path, scanner, **options):
    with e57_file(path) as writer:
        writer.add_scan(scanner, **options)
    return path
