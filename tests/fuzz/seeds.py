"""Small valid files for each parser."""

import bz2
import gzip
import io
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "cli"))
import format_files as files
from format_checks import random_array, random_records

SQUARE = random_array("float32", (3, 3))
VERTICES = random_records([("x", "f4"), ("y", "f4"), ("z", "f8"), ("red", "u1")], 4)
POINTS = random_records([("x", "f4"), ("y", "f4"), ("z", "f4"), ("_", "u1", 2), ("n", "i2", 2)], 3)


def npy():
    nested = [
        ("x", ">f4"),
        (("title", "y"), "<i8"),
        ("z", "u1"),
        ("s", "S2"),
        ("u", "U2"),
        ("in", [("a", "c8", (2,)), ("t", "M8[s]")]),
    ]
    arrays = [SQUARE, random_array(">i2", (2, 3, 2)).T, random_array("c16", 2), np.array(True), np.zeros((0, 3))]
    arrays += [VERTICES, np.zeros((2, 2), np.dtype(nested, align=True), order="F")]
    return [files.npy(array, (1 + i % 3, 0)) for i, array in enumerate(arrays)]


def npz():
    members = {"a.npy": files.npy(SQUARE), "b.npy": files.npy(VERTICES), "c": b"text"}
    return [files.npz(members, method) for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)]


def safetensors():
    return [files.safetensors({"a": SQUARE}), files.safetensors({"a": np.arange(4), "b": np.array(True)})]


def mtx():
    return [
        files.mtx("coordinate real general", (3, 3, 3), [(1, 1, 1.5), (3, 2, "-2e-3"), (1, 1, 7)]),
        files.mtx("coordinate integer skew-symmetric", (4, 4, 2), [(2, 1, 2**62), (4, 2, -3)]),
        files.mtx("coordinate pattern symmetric", (200, 200, 2), [(200, 1), (3, 3)]),
        files.mtx("coordinate complex hermitian", (2, 2, 1), [(2, 1, 1, 2)]),
        files.mtx("array real general", (2, 3), [[i] for i in range(6)]),
        files.mtx("array complex symmetric", (2, 2), [(i, 1) for i in range(3)]),
        files.mtx("array integer skew-symmetric", (3, 3), [[i] for i in range(3)]),
    ]


def ply():
    faces = [(0, 1, 2), (0, 1, 2, 3)]
    encodings = "ascii", "binary_little_endian", "binary_big_endian"
    seeds = [files.ply(VERTICES, e, *rest) for e in encodings for rest in ((), (faces,), (faces, True))]
    lists = "ply\nformat {} 1.0\nelement vertex 2\nproperty list uchar char l\nproperty char x\nend_header\n"
    return [
        *seeds,
        lists.format("ascii").encode() + b"2 8 9 1\n0 2\n",
        lists.format(encodings[1]).encode() + b"\2abc\0d",
    ]


def pcd():
    return [files.pcd(POINTS, encoding) for encoding in ("ascii", "binary", "binary_compressed")]


def csv():
    table = 'x,y,z,site\n1,2.5,-3e2,"a,""b""\nc"\n4,NA,18446744073709551615,d\n,.5,1D+02,e\n'
    return [
        text.encode()
        for text in (
            table,
            "\ufeffA title\n\n" + table.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
            "# note\n# x  y  z\n# -- -- --\n 1  2  3\n 4  inf  6\n\n7 8 9",
            ",a,b\r0,1.5,2\r1,#N/A,3\r,,\r",
            '"a"\t"b"\n"r1"\t1\t2\n"r2"\t3\t4\n',
            "x|y\n---|---\n1|0.1000000000000000055511151231257827021181583404541015625\nTotal|2\n",
            "0,1,2\n0.5,1.5,2.5\n",
            "1,2\n3,4\n" * 40,
        )
    ]


def json():
    return [
        b'{"file":"b","shape":[2,3],"columns":[{"sum":1.5e0,"mean":"nan"},null,false]}',
        b'{"a/b":{"\\u00e9\\ud83d\\ude00\\n":[[],{},-0.0,18446744073709551616]}}\n[NaN,-Infinity]\n3\n',
    ]


def hdf5():
    if not find_spec("h5py"):
        return []
    import h5py

    seeds = []
    for array, storage in [
        (SQUARE, {}),
        (VERTICES, {}),
        (SQUARE, {"chunks": (2, 2)}),
        (SQUARE, {"chunks": (2, 2), "compression": "gzip", "shuffle": True}),
        (SQUARE, {"chunks": (2, 2), "compression": "lzf", "fletcher32": True}),
    ]:
        stream = io.BytesIO()
        with h5py.File(stream, "w") as file:
            file.create_dataset("a", data=array, **storage).attrs.update(_FillValue=1, scale_factor=0.5)
        seeds.append(stream.getvalue())
    stream = io.BytesIO()
    with h5py.File(stream, "w") as file:
        file.update({"g/a": np.int16([1, 2]), "soft": h5py.SoftLink("/g"), "g/up": file})
        file["g/a"].attrs["missing_value"] = np.int16([2, 3])
        file.attrs["_NCProperties"] = 0
    return [*seeds, stream.getvalue()]


def detect():
    plain = [npy()[0], csv()[0], mtx()[0], ply()[3], pcd()[0], safetensors()[0], npz()[0], SQUARE.tobytes() + b"ab"]
    packed = [
        gzip.compress(data[:20], level, mtime=0) + gzip.compress(data[20:], mtime=0) for level, data in enumerate(plain)
    ]
    unread = [b"PAR1\0\0", b"CDF\1" + bytes(12), bz2.compress(b"1"), "1,2".encode("utf-16")]
    return [*plain, *packed, *map(files.zstd_frame, plain), *unread]


def options():
    return [b"x,1-2,a,b", b"-999,1e3,none", b"-1,2", b"0/3", b"2.5%", b"\\t", b"f32", b"name,sum"]


def partial(arrstat, folder):
    np.save(folder / "a.npy", SQUARE * 1e30)
    np.save(folder / "b.npy", SQUARE)
    (folder / "a.csv").write_bytes(csv()[0])
    lines = ["minmax a.npy", "minmax a.csv --by row", "colsum a.npy", "colsum a.csv", "mean3 a.npy --pair b.npy"]
    return [
        b"".join(
            subprocess.run([arrstat, *line.split(), f"--shard={i}/{shards}"], cwd=folder, capture_output=True).stdout
            for i in range(shards)
        )
        for line in [*lines, "compare a.npy b.npy"]
        for shards in (1, 2)
    ]


MAKERS = {maker.__name__: maker for maker in (npy, npz, safetensors, mtx, ply, pcd, csv, json, hdf5, detect, options)}
PARSERS = [*MAKERS, "partial"]
# How many command lines target.c chooses among.
CHOICES = {"json": 2, "partial": 4}
USUAL_CHOICES = 12


def write_seeds(parser, arrstat, folder):
    """Each file under each command line."""
    contents = partial(arrstat, folder.parent) if parser == "partial" else MAKERS[parser]()
    for number, content in enumerate(contents):
        for choice in range(CHOICES.get(parser, USUAL_CHOICES)):
            (folder / f"seed-{number}-{choice}").write_bytes(bytes([choice]) + content)
