"""Files of named arrays: .npz and safetensors."""

import gzip
import zipfile

import format_files as files
import numpy as np
import pytest
from format_checks import assert_cuts_are_refused, assert_reads_as, random_array

ARRAYS = {
    "w[0]": random_array("float32", (9, 4)),
    "b": random_array("uint64", 4),
    "layer:1/mask": random_array("bool", 3),
    "w0": random_array("float16", (2, 3, 4)),
    "scalar": np.array(2.5),
    "none": np.zeros((0, 3), "int8"),
}
MEMBERS = {name + ".npy": files.npy(array) for name, array in ARRAYS.items()}
CONTAINERS = {
    "stored.npz": files.npz(MEMBERS),
    "deflated.npz": files.npz(MEMBERS, zipfile.ZIP_DEFLATED),
    "a.safetensors": files.safetensors(ARRAYS),
    "a.safetensors.gz": gzip.compress(files.safetensors(ARRAYS)),
}


def names(arrstat, argument):
    return [result["array"] for result in arrstat.results("minmax", argument)]


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_result_for_each_array(arrstat, name):
    arrstat.write(name, CONTAINERS[name])
    found = [(r["array"], r["dtype"], r["shape"]) for r in arrstat.results("minmax", name)]
    assert found == [(key, array.dtype.name, list(array.shape)) for key, array in sorted(ARRAYS.items())]
    for key in ("w[0]", "b", "layer:1/mask"):
        assert_reads_as(arrstat, f"{name}:{key}", ARRAYS[key])
    arrstat.run("compare", name, arrstat.write("other", CONTAINERS["stored.npz"]))


def test_picking_by_name_and_glob(arrstat):
    arrstat.write("12:30.npz", CONTAINERS["stored.npz"])
    assert names(arrstat, "12:30.npz:w*") == ["w0", "w[0]"]
    assert names(arrstat, "12:30.npz:w[0]") == ["w[0]"]
    assert names(arrstat, "12:30.npz:w[0-9]") == ["w0"]
    assert arrstat.result("minmax", "12:30.npz:b")["file"] == "12:30.npz"
    assert "no array 'x'" in arrstat.error("minmax", "12:30.npz:x")
    assert "no named arrays" in arrstat.error("minmax", arrstat.write("a.npy", np.ones(1)) + ":x")
    assert arrstat.result("minmax", arrstat.write("a.npy:x", files.npy(np.zeros(1))))["max"] == 0


def test_an_array_that_is_not_read_is_named(arrstat):
    members = {
        "a.npy": files.npy([1]),
        "s.npy": files.npy(["x"]),
        "o.npy": files.npy([{}]),
        "dir/": b"",
        "readme": b"hi",
    }
    done = arrstat.run("minmax", arrstat.write("a.npz", files.npz(members)), "-p", "max")
    assert done.stdout.split()[-1] == b"1"
    assert [line.split(b": ")[1] for line in done.stderr.splitlines()] == [b"a.npz:o", b"a.npz:readme", b"a.npz:s"]
    assert "pickled" in arrstat.error("minmax", "a.npz:o")
    arrstat.run("compare", "a.npz", "a.npz", status=2)
    arrstat.write("b.npz", files.npz({"a.npy": files.npy([1]), "long.npy": files.npy([1]).replace(b"<i8", b"<i9")}))
    assert b"b.npz:long" in arrstat.run("minmax", "b.npz", status=2).stderr


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("shape", [(7,), (150_000, 3), (3, 150_000)])
def test_npz_checksums(arrstat, method, shape):
    array = random_array("int8", shape)
    content = bytearray(files.npz({"a.npy": files.npy(array)}, method))
    arrstat.write("a.npz", bytes(content))
    assert arrstat.result("colsum", "a.npz", "--by", "all")["sum"] == array.sum()
    content[content.rindex(b"PK\1\2") + 16] ^= 1
    arrstat.write("b.npz", bytes(content))
    assert "checksum" in arrstat.error("colsum", "b.npz", "-c", "0")
    assert "checksum" in arrstat.error("compare", "a.npz:a", "b.npz:a")


@pytest.mark.parametrize("chunk_bytes", ["50000", "400000"])
@pytest.mark.parametrize("order", "CF")
def test_npz_checksum_covers_every_block(arrstat, order, chunk_bytes):
    array = np.array(random_array("int16", (700, 1500)), order=order)
    content = files.npz({"a.npy": files.npy(array)}, zipfile.ZIP_STORED)
    line = "colsum", "--by", "all", "--threads", 3
    env = {"ARRSTAT_CHUNK_BYTES": chunk_bytes}
    assert arrstat.result(*line, arrstat.write("a.npz", content), env=env)["sum"] == array.sum()
    for at in range(300, array.nbytes, 130_000):
        flipped = content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        assert "checksum" in arrstat.error(*line, arrstat.write("b.npz", flipped), env=env)


def test_npz_with_a_zip64_directory(arrstat, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    content = files.npz(MEMBERS)
    assert b"PK\6\6" in content
    assert_reads_as(arrstat, arrstat.write("a.npz", content) + ":w0", ARRAYS["w0"])


def test_bad_archives(arrstat):
    assert "no arrays" in arrstat.error("minmax", arrstat.write("a.npz", files.npz({})))
    assert "deflate" in arrstat.error("minmax", arrstat.write("a.npz", files.npz(MEMBERS, zipfile.ZIP_BZIP2)) + ":b")
    assert "two arrays" in arrstat.error("minmax", arrstat.write("a.npz", files.npz({"a.npy": b"x", "a": b"x"})))


def test_every_cut_is_refused(arrstat):
    assert_cuts_are_refused(arrstat, ".npz", files.npz({"a.npy": files.npy([1])}))
    assert_cuts_are_refused(arrstat, ".safetensors", files.safetensors({"a": np.ones(2), "b": np.ones(1)}))


def test_safetensors_bfloat16_and_complex(arrstat):
    values = np.array([1.5, -3, 2.0**-130, 2.0**100], "float32")
    header = {
        "h": {"dtype": "BF16", "shape": [4], "data_offsets": [16, 24]},
        "z": {"dtype": "C64", "shape": [2], "data_offsets": [0, 16]},
    }
    arrstat.write("a", files.safetensors_with_header(header, values.tobytes() + values.view("uint16")[1::2].tobytes()))
    assert_reads_as(arrstat, "a:h", values)
    assert_reads_as(arrstat, "a:z", values.reshape(2, 2))


@pytest.mark.parametrize(
    ("change", "naming"),
    [
        ({"dtype": "F8_E4M3"}, "F8_E4M3"),
        ({"dtype": 3}, "malformed"),
        ({"shape": [3]}, "truncated"),
        ({"shape": [1.5]}, "malformed"),
        ({"shape": [2**52, 2**52]}, "larger"),
        ({"data_offsets": [8, 0]}, "malformed"),
        ({"data_offsets": [0, 2**40]}, "truncated"),
        ({"data_offsets": [4, 8], "shape": [1]}, "gaps"),
    ],
)
def test_bad_safetensors_headers(arrstat, change, naming):
    header = {"a": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | change}
    assert naming in arrstat.error("minmax", arrstat.write("a", files.safetensors_with_header(header, bytes(8))))
