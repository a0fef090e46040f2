"""PLY and PCD."""

import gzip
import struct

import format_files as files
import numpy as np
import pytest
from format_checks import assert_cuts_are_refused, assert_reads_as, column_names, random_records

VERTICES = random_records([("flag", "u1"), ("x", "f4"), ("y", "f4"), ("z", "f8"), ("id", "i4"), ("t", "i2")], 500)
PLY_ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]
FACES = [(0, 1, 2), (1, 2, 3, 4), (2, 3, 4)]
POINTS = random_records(
    [("x", "f4"), ("y", "f4"), ("z", "f4"), ("_a", "u1", 3), ("n", "f8", 2), ("ring", "u2"), ("_b", "u1")], 500
)
PCD_ENCODINGS = ["ascii", "binary", "binary_compressed"]


@pytest.mark.parametrize("encoding", PLY_ENCODINGS)
@pytest.mark.parametrize(
    ("faces", "faces_first"), [(None, False), (FACES, False), (FACES, True), (FACES[:1] * 9, False)]
)
def test_ply_vertices(arrstat, encoding, faces, faces_first):
    assert_reads_as(arrstat, arrstat.write("a", files.ply(VERTICES, encoding, faces, faces_first)), VERTICES)
    assert column_names(arrstat, "a") == list(VERTICES.dtype.names)


def test_ply_from_a_careless_writer(arrstat):
    content = files.ply(VERTICES, "ascii", FACES).replace(b"comment", b"Made by").replace(b"\n", b" \r\n") + b"\r\n"
    assert_reads_as(arrstat, arrstat.write("a.ply.gz", gzip.compress(content)), VERTICES)


@pytest.mark.parametrize("encoding", PLY_ENCODINGS[:2])
def test_ply_lists_among_the_vertex_properties_are_left_out(arrstat, encoding):
    properties = "property int a\nproperty list uchar int views\nproperty int b\n"
    header = f"ply\nformat {encoding} 1.0\nelement vertex 3\n{properties}end_header\n"
    rows = [(1, 2, 70, 80, 2), (3, 0, 4), (5, 11, *range(11), 6)]
    body = b"".join(
        " ".join(map(str, row)).encode() + b"\n" if encoding == "ascii" else struct.pack(f"<iB{len(row) - 2}i", *row)
        for row in rows
    )
    assert_reads_as(arrstat, arrstat.write("a.ply", header.encode() + body), np.array([[1, 2], [3, 4], [5, 6]]))


@pytest.mark.parametrize("encoding", PLY_ENCODINGS[:2])
@pytest.mark.parametrize("faces", [None, FACES])
@pytest.mark.parametrize("count", [499, 501, 2**62])
def test_ply_count_must_match(arrstat, encoding, faces, count):
    content = files.ply(VERTICES, encoding, faces).replace(b"vertex 500", b"vertex %d" % count)
    arrstat.error("mean3", arrstat.write("a.ply", content))


@pytest.mark.parametrize(
    ("old", "new", "naming"),
    [
        (b"ascii", b"utf8", "a.ply:2:"),
        (b"vertex 2", b"vertex two", "a.ply:6:"),
        (b"float x", b"real x", "a.ply:8:"),
        (b"element vertex", b"element point", "'vertex'"),
        (b"3 0 1 2\n", b"3 0 1 2\nbad ", "a.ply:15:"),
    ],
)
def test_bad_ply(arrstat, old, new, naming):
    content = files.ply(VERTICES[:2], "ascii", FACES[:1], faces_first=True)
    assert naming in arrstat.error("colsum", arrstat.write("a.ply", content.replace(old, new)))


@pytest.mark.parametrize("encoding", PCD_ENCODINGS)
def test_pcd_points(arrstat, encoding):
    padding = b"" if encoding == "ascii" else bytes(99)
    arrstat.write("a", files.pcd(POINTS, encoding) + padding)
    assert_reads_as(arrstat, "a", POINTS[["x", "y", "z", "n", "ring"]])
    assert column_names(arrstat, "a") == ["x", "y", "z", "n[0]", "n[1]", "ring"]


def test_pcd_back_references_and_optional_keywords(arrstat):
    packed = b"\3" + struct.pack("<f", 1.5) + b"\xe0\x23\3"  # one float, then 44 bytes from four back
    header = b"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH 2\nHEIGHT 2\nDATA binary_compressed\n"
    arrstat.write("a", header + struct.pack("<II", len(packed), 48) + packed)
    assert_reads_as(arrstat, "a", np.full((4, 3), 1.5))
    arrstat.write("a", header + struct.pack("<II", len(packed), 48) + packed[:-1] + b"\x09")
    assert "damaged" in arrstat.error("mean3", "a")


@pytest.mark.parametrize("encoding", PCD_ENCODINGS)
def test_pcd_count_must_fit(arrstat, encoding):
    for count in (b" 501\n", b" 4000000000000\n"):
        arrstat.error("mean3", arrstat.write("a.pcd", files.pcd(POINTS, encoding).replace(b" 500\n", count, 2)))


@pytest.mark.parametrize(
    ("old", "new", "naming"),
    [
        (b"HEIGHT 1", b"HEIGHT 2", "POINTS"),
        (b"SIZE 4", b"SIZE 3", "'x'"),
        (b"TYPE F", b"TYPE F F", "PCD header"),
        (b"COUNT 1", b"COUNT 99999999999", "fields"),
        (b"DATA binary", b"DATA text", "'text'"),
        (b"VERSION", b"WIDTH", "twice"),
    ],
)
def test_bad_pcd(arrstat, old, new, naming):
    assert naming in arrstat.error("mean3", arrstat.write("a.pcd", files.pcd(POINTS, "binary").replace(old, new, 1)))


def test_every_cut_is_refused(arrstat):
    assert_cuts_are_refused(arrstat, ".ply", files.ply(VERTICES[:2], "binary_big_endian", FACES))
    assert_cuts_are_refused(arrstat, ".pcd", files.pcd(POINTS[:2], "binary_compressed"))
