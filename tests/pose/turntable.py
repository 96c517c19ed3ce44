"""A printed box on a turntable, seen in perspective from a little above."""

import cv2
import numpy as np

SIDE_PX = 200
PRINT_PX = 160
HALF_SIZE = np.array([1.0, 0.8, 0.7])
FACES = np.array(  # top left, top right, bottom right, bottom left; y is down and z is away
    [
        [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1)],
        [(1, -1, -1), (1, -1, 1), (1, 1, 1), (1, 1, -1)],
        [(1, -1, 1), (-1, -1, 1), (-1, 1, 1), (1, 1, 1)],
        [(-1, -1, 1), (-1, -1, -1), (-1, 1, -1), (-1, 1, 1)],
        [(-1, -1, 1), (1, -1, 1), (1, -1, -1), (-1, -1, -1)],
    ]
)


def printed(seed, side_px=PRINT_PX):
    rng = np.random.default_rng(seed)
    face = np.full((side_px, side_px, 3), 170, np.uint8)
    for _ in range(side_px**2 // 300):
        centre, axes = rng.integers(side_px, size=2).tolist(), rng.integers(3, 14, 2).tolist()
        cv2.ellipse(face, centre, axes, rng.uniform(0, 180), 0, 360, [int(rng.integers(40, 256))] * 3, -1)
    return cv2.GaussianBlur(face, (0, 0), 1.2)


def box(seed):
    return [printed([seed, face]) for face in range(len(FACES))]


def photograph(prints, azimuth_deg, backdrop=None):
    turn, tilt = (cv2.Rodrigues(np.radians(axis))[0] for axis in ([0, azimuth_deg, 0], [15.0, 0, 0]))
    picture = np.zeros((SIDE_PX, SIDE_PX, 3), np.uint8) if backdrop is None else backdrop.copy()
    square = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * PRINT_PX
    for face, image in zip(FACES, prints, strict=True):
        points = face * HALF_SIZE @ (tilt @ turn).T
        corners = np.float32(SIDE_PX / 2 + 2.6 * SIDE_PX * points[:, :2] / (8 + points[:, 2:]))
        if cv2.contourArea(corners, oriented=True) > 200:
            warp = cv2.getPerspectiveTransform(square, corners)
            cv2.warpPerspective(image, warp, (SIDE_PX, SIDE_PX), picture, borderMode=cv2.BORDER_TRANSPARENT)
    return picture


def write_frames(folder, prints, azimuths_deg):
    folder.mkdir(exist_ok=True)
    for index, azimuth_deg in enumerate(azimuths_deg):
        cv2.imwrite(str(folder / f"{index:02}.png"), photograph(prints, azimuth_deg))
    rows = (f"{index:02}.png,{azimuth_deg}\n" for index, azimuth_deg in enumerate(azimuths_deg))
    (folder / "angles.csv").write_text("file,azimuth_deg\n" + "".join(rows))
    return folder
