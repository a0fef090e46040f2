#!/usr/bin/env python3
"""Makes the samples in this folder. They are invented, and the same on every run."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
# The legacy generator, since NumPy keeps its stream fixed.
rng = np.random.RandomState(7)

WEATHER = """\
day,station,rain_mm,low_c,high_c,sun_minutes
2024-03-01,North Bay,0.0,1.5,9.25,312
2024-03-02,North Bay,12.4,3.0,7.5,18
2024-03-03,North Bay,3.1,-0.5,6.0,95
2024-03-04,North Bay,NA,-2.25,5.5,401
2024-03-05,North Bay,0.2,0.75,11.0,366
"""


def make_frames() -> None:
    """A sensor's dark frames: a bowed offset for each column, one hot column, and noise."""
    offsets = 1000 + (np.arange(128) - 64) ** 2 // 40
    offsets[97] += 120
    for number in range(4):
        np.save(HERE / f"frame{number}.npy", (offsets + rng.randint(-8, 9, (16, 128))).astype("uint16"))


def make_scans() -> None:
    """A depth scan with points that gave no reading, and the same scan moved."""
    scan = (rng.randint(-512, 512, (200, 3)) / 256 + (0, 0, 4)).astype("float32")
    moved = scan + np.array([0.5, 0, -0.25], "float32")
    scan[::25] = 0
    moved[10::50] = 0
    np.save(HERE / "scan.npy", scan)
    np.save(HERE / "moved.npy", moved)


def make_pair() -> None:
    """A stored result, and a new one that is off by a last place in three elements."""
    expected = (rng.randint(1, 4096, (16, 32)) / 64).astype("float32")
    actual = expected.copy()
    actual[3, 17:20] = np.nextafter(actual[3, 17:20], np.float32(100))
    np.save(HERE / "expected.npy", expected)
    np.save(HERE / "actual.npy", actual)


make_frames()
make_scans()
make_pair()
(rng.randint(-1000, 1000, 256) / 8).astype("<f4").tofile(HERE / "signal.bin")
np.savez(HERE / "layers.npz", bias=np.float32(rng.randint(-8, 8, 4) / 4), weight=np.float32(rng.randn(8, 4)))
(HERE / "weather.csv").write_text(WEATHER)
(HERE / "matrix.csv").write_text("2,1,1\n4,-6,0\n-2,7,2\n")
(HERE / "rhs.csv").write_text("5\n-2\n9\n")
