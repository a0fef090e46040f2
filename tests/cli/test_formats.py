"""Finding a file's format, raw data, .npy, and compression."""

import bz2
import gzip
import lzma
import shutil
import struct
import subprocess
import zlib

import format_files as files
import numpy as np
import pytest
from format_checks import assert_cuts_are_refused, assert_reads_as, column_names, random_array, random_records

MATRIX = random_array("float32", (50, 3))


@pytest.mark.parametrize("name", ["a", "a.csv", "a.bin", "a.ply", "a.gz"])
def test_a_signature_wins_over_the_name_and_over_dtype(arrstat, name):
    assert_reads_as(arrstat, arrstat.write(name, files.npy(MATRIX)), MATRIX, "--dtype", "u16", piped=False)


@pytest.mark.parametrize(
    "start", [b"\x1f\x8b\x08\0", b"\x28\xb5\x2f\xfd", b"PK\3\4", b"PAR1", b"ply\n", b"\xff\xfe1\0"]
)
def test_raw_data_may_start_like_another_format(arrstat, start):
    values = np.frombuffer(start + bytes(range(7, 107)), "uint8")
    assert_reads_as(arrstat, arrstat.write("a.bin", values), values, "--dtype", "uint8")


def test_text_may_start_like_another_format(arrstat):
    for header in ("PAR1,PAR2", "LASF,b", "ply,b", "VERSION x,b", "CDF,b"):
        assert column_names(arrstat, arrstat.write("a", header + "\n1,2\n"))[-1] == header.split(",")[1]


def test_raw_options(arrstat):
    arrstat.write("a.RAW", b"abc" + MATRIX.astype(">f4").tobytes(order="F"))
    options = "--dtype", "f32", "--shape", "-1,3", "--order", "F", "--big-endian", "--offset"
    assert_reads_as(arrstat, "a.RAW", MATRIX, *options, 3)
    assert "--offset" in arrstat.error("colsum", "a.RAW", *options, 2)
    assert "--offset" in arrstat.error("colsum", "a.RAW", *options, 9999)


def test_format_overrides(arrstat):
    content = files.npy(MATRIX)
    raw = "--format", "raw", "--dtype", "uint8"
    for packed in (content, gzip.compress(content)):
        assert arrstat.result("minmax", arrstat.write("a", packed), *raw)["shape"] == [len(packed)]
    assert arrstat.result("minmax", arrstat.write("a.gz", gzip.compress(content)), *raw)["shape"] == [len(content)]
    assert arrstat.result("minmax", arrstat.write("a.bin", "1,2\n"), "--format", "csv")["max"] == 2
    assert "safetensors" in arrstat.error("minmax", "a.bin", "--format", "tiff")


@pytest.mark.parametrize(
    ("name", "content", "naming"),
    [
        ("a", b"", "empty"),
        ("a.gz", gzip.compress(b""), "empty"),
        ("a", MATRIX.tobytes(), "--dtype"),
        ("a.csv", bytes(10), "--dtype"),
        ("a.bin", b"1,2\n", "--dtype"),
        ("a", b"PAR1\x15\x04\x15\0\0", "Parquet"),
        ("a.PARQUET", b"x", "Parquet"),
        ("a", b"LASF" + bytes(200), "pdal"),
        ("a.nc", b"CDF\1" + bytes(28), "nccopy"),
        ("a.csv", "x,y\n1,2\n".encode("utf-16"), "iconv"),
        ("a", "\ufeffx,y\n".encode("utf-16-be"), "iconv"),
        ("a", lzma.compress(b"1\n"), "xz -dc"),
        ("a", bz2.compress(b"1\n"), "bzip2 -dc"),
        ("a", files.npz({"sheet.xml": b"<a/>"}), "ZIP"),
        ("a.gz", gzip.compress(gzip.compress(b"1\n")), "twice"),
        ("a.gz", b"1,2\n3,4\n5,6\n7,8\n", "not gzip"),
        ("a.npy", b"1,2\n", "not a .npy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_named(arrstat, name, content, naming):
    assert naming in arrstat.error("colsum", arrstat.write(name, content))


@pytest.mark.parametrize(
    ("dtype", "version"), [("bool", 1), (">i2", 2), ("<u8", 3), (">f2", 1), ("<c8", 1), (">c16", 2)]
)
def test_npy_versions_and_orders(arrstat, dtype, version):
    array = random_array(dtype, (5, 4, 3))
    plain = np.stack([array.real, array.imag], -1) if array.dtype.kind == "c" else array
    arrstat.write("a.npy", files.npy(np.asfortranarray(array), (version, 0)))
    assert_reads_as(arrstat, "a.npy", plain.astype(plain.dtype.newbyteorder("=")))


def test_npy_header_of_another_writer(arrstat):
    header = """{ "shape":(2L , 1L), u'fortran_order':False,'descr':'=u1'}\n"""
    assert_reads_as(arrstat, arrstat.write("a.npy", files.npy_with_header(header, b"\7\11")), np.array([[7], [9]]))


def test_structured_npy_is_a_table(arrstat):
    inner = np.dtype([("a", "u1"), ("b", ">f8")], align=True)
    dtype = np.dtype(
        [(("title", "é'\""), "<i2"), ("tag", "S3"), ("v", "<f4", (2,)), ("in", inner), ("z", "<c8")], align=True
    )
    records = np.array([(1, b"ab", (2, 3), (4, 5), 6 + 7j)] * 3, dtype)
    result = arrstat.result("colsum", arrstat.write("a.npy", records))
    assert (result["dtype"], result["shape"], result["text_columns"]) == ("table", [3, 8], ["tag"])
    names = ["é'\"", "v[0]", "v[1]", "in.a", "in.b", "z.real", "z.imag"]
    assert [(c["name"], c["sum"]) for c in result["columns"]] == list(zip(names, range(3, 22, 3), strict=True))
    records = random_records([("λ", "i1"), ("x", ">f4"), ("y", "f8")], 1000)
    assert_reads_as(arrstat, arrstat.write("b.npy", files.npy(records, (3, 0))), records)
    assert column_names(arrstat, "b.npy") == ["λ", "x", "y"]


def test_text_fields_compare_by_spelling(arrstat):
    rows = [("Bå", "x", 1), ("𝄞𝄞𝄞", "yz", 2)]
    arrstat.write("a.npy", np.array(rows, [("site", ">U3"), ("tag", "<U9"), ("n", "i4")]))
    arrstat.run("compare", "a.npy", arrstat.write("a.csv", "site,tag,n\nBå,x,1\n𝄞𝄞𝄞,yz,2\n"))
    arrstat.run("compare", "a.npy", arrstat.write("a.csv", "site,tag,n\nBa,x,1\n𝄞𝄞𝄞,yz,2\n"), status=1)
    times = [
        arrstat.write(f"{unit}.npy", np.array([(5, 1)], [("t", f"M8[{unit}]"), ("n", "i4")])) for unit in ("s", "ms")
    ]
    arrstat.run("compare", *times, status=1)


def test_which_files_of_a_directory_are_arrays(arrstat):
    """Arrays are equal within the tolerance; other files are compared as bytes, and differ."""
    for side, value in (("a", 1.0), ("b", 1.25)):
        text = f"{value}\n".encode()
        contents = {"npy": files.npy([value]), "t.csv.gz": gzip.compress(text), "t.txt": text, "t.dat": text}
        contents |= {"notes.txt": b"by " + side.encode(), "t.log": text, "t.parquet": text, "t.bin": np.array([value])}
        for name, content in contents.items():
            arrstat.write(f"{side}/{name}", content)
    for options, raw in (((), []), (("--dtype", "f64"), ["a/t.bin"])):
        results = arrstat.results(
            "compare", "a", "b", "--atol", 1, "--exclude", "t.dat" if raw else "-", *options, status=1
        )
        equal = {result["file"] for result in results if result["status"] == "equal"}
        assert equal == {"a/npy", "a/t.csv.gz", "a/t.txt", *(raw or ["a/t.dat"])}


@pytest.mark.parametrize(
    ("descr", "shape", "naming"),
    [
        ("'|O'", "(1,)", "pickled"),
        ("[('a', '|O')]", "(1,)", "pickled"),
        ("'<U2'", "(1,)", "strings"),
        ("'<f16'", "(1,)", "<f16"),
        ("'<f8'", "(-1,)", "malformed"),
        ("'<f8'", "(18446744073709551615,)", "malformed"),
        ("'<f8'", f"({'1,' * 65})", "malformed"),
        ("'<f8'", "(4294967296, 4294967296)", "larger"),
        ("'<f4'", "(1,)", "left over"),
        ("[]", "(1,)", "no fields"),
        ("[('a', '<f8', (1000000000,))]", "(0,)", "fields"),
        ("[('a', " * 40 + "'<f8'" + ")]" * 40, "(1,)", "nest"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_npy_headers(arrstat, descr, shape, naming):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}"
    assert naming in arrstat.error("colsum", arrstat.write("a.npy", files.npy_with_header(header, bytes(8))))


@pytest.mark.parametrize(("suffix", "pack"), [(".npy", bytes), (".gz", gzip.compress), (".zst", files.zstd_frame)])
def test_every_cut_is_refused(arrstat, suffix, pack):
    assert_cuts_are_refused(arrstat, suffix, pack(files.npy(MATRIX[:2])))


@pytest.mark.parametrize("pack", [lambda data: gzip.compress(data, 1), files.zstd_frame], ids=["gzip", "zstd"])
def test_every_member_is_unpacked(arrstat, pack):
    array = random_array("int16", (300_000, 3))
    content = files.npy(array)
    cuts = [0, 3, 200, *range(1000, len(content), 77_777), len(content)]
    packed = b"".join(pack(content[start:end]) for start, end in zip(cuts, cuts[1:], strict=False))
    assert_reads_as(arrstat, arrstat.write("a", packed), array)
    assert_reads_as(arrstat, arrstat.write("b", pack(array.tobytes())), array, "--dtype", "i16", "--shape", "-1,3")
    arrstat.error("colsum", arrstat.write("a", packed + b"more bytes than a header"))


def test_gzip_headers_padding_and_checksums(arrstat):
    text = b"x,y\n1,2\n3,4\n"
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + struct.pack("<H", 60_000) + bytes(60_000) + b"name\0comment\0"
    member = header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + gzip.compress(b"5,6\n")[10:]
    arrstat.write("a.CSV.GZ", gzip.compress(text) + gzip.compress(b"") + member * 20 + bytes(700))
    assert arrstat.text("colsum", "a.CSV.GZ", "-p", "sum").split() == ["104", "126"]
    for content in (text, files.npy(np.zeros(400_000))):
        packed = bytearray(gzip.compress(content))
        packed[-6] ^= 1
        assert "checksum" in arrstat.error("colsum", arrstat.write("b.gz", bytes(packed)))


@pytest.mark.skipif(not shutil.which("zstd"), reason="needs the zstd command")
def test_zstd_long_windows_skippable_frames_and_checksums(arrstat):
    packed = subprocess.run(["zstd", "--long=28"], input=files.npy(MATRIX), capture_output=True, check=True).stdout
    assert_reads_as(arrstat, arrstat.write("a", b"\x5d\x2a\x4d\x18\2\0\0\0hi" + packed), MATRIX)
    assert "checksum" in arrstat.error("colsum", arrstat.write("a", packed[:-1] + bytes([packed[-1] ^ 1])))


def test_the_name_under_the_compression_counts(arrstat):
    arrstat.write("a.xyz.gz", gzip.compress(b"1 2 3 9\n3 4 5 9\n"))
    assert arrstat.result("mean3", "a.xyz.gz")["mean"] == [2, 3, 4]
    assert "banner" in arrstat.error("colsum", arrstat.write("a.mtx.zst", files.zstd_frame(b"1 1 1\n1 1 1\n")))


@pytest.mark.parametrize("pack", [lambda data: gzip.compress(data, 0), files.zstd_frame], ids=["gzip", "zstd"])
@pytest.mark.parametrize("threads", [1, 3])
def test_data_long_enough_for_a_thread_to_unpack(arrstat, pack, threads):
    array = random_array("int64", (6 << 17,)) >> 30
    line = "colsum", "--dtype", "i64", "-p", "sum", "--threads", threads
    for count in (len(array), len(array) - 1):
        packed = pack(array[:count].tobytes())
        assert int(arrstat.text(*line, arrstat.write("a", packed))) == array[:count].sum()
        assert int(arrstat.text(*line, stdin=packed)) == array[:count].sum()
    assert "truncated" in arrstat.error(*line, arrstat.write("a", packed[:-500_000]))
    text = b"1.5,2\n" * 500_000
    bad_cell_then_cut = arrstat.write("b", pack(text + b"1,x\n" + text)[:-99])
    assert "b:500001: 'x'" in arrstat.error("colsum", bad_cell_then_cut, "--threads", threads)
