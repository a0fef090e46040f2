"""minmax, colsum and mean3: exact output, and what they refuse."""

import math
from fractions import Fraction

import numpy as np
import pytest

NAN, INF = math.nan, math.inf
GRID = np.array([[3, -1.5, 7], [7, NAN, -1.5]], "float32")


def test_minmax_prints_exactly(arrstat):
    arrstat.write("a.npy", GRID)
    assert arrstat.text("minmax", "a.npy", "--json") == (
        '{"command":"minmax","file":"a.npy","dtype":"float32","shape":[2,3],'
        '"count":5,"missing":1,"min":-1.5,"argmin":[0,1],"max":7.0,"argmax":[0,2]}\n'
    )
    assert arrstat.text("minmax", "a.npy") == "count\tmissing\tmin\targmin\tmax\targmax\n5\t1\t-1.5\t0,1\t7.0\t0,2\n"
    assert arrstat.text("minmax", "a.npy", "--by", "row", "-p", "argmin,argmax") == "1\t2\n2\t0\n"
    assert arrstat.text("minmax", "a.npy", "--by", "column", "-c", "2,0", "-p", "column,argmax") == "2\t0\n0\t1\n"


def test_ties_go_to_the_first_in_row_major_order(arrstat):
    arrstat.write("f.npy", np.asfortranarray(GRID))
    assert arrstat.text("minmax", "f.npy", "-p", "argmin,argmax") == "0,1\t0,2\n"
    assert arrstat.text("minmax", arrstat.write("z.npy", np.array([-0.0, 0.0])), "-p", "min,max") == "-0.0\t-0.0\n"


def test_colsum_prints_exactly(arrstat):
    assert arrstat.text("colsum", arrstat.write("a.npy", GRID), "-c", "1", "--json") == (
        '{"command":"colsum","file":"a.npy","dtype":"float32","shape":[2,3],'
        '"columns":[{"column":1,"count":1,"missing":1,"sum":-1.5,"mean":-1.5}]}\n'
    )


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        ([1e100, 1, -1e100], "1.0\t0.3333333333333333"),
        ([1, 2**-53], "1.0\t0.5"),
        ([1, 2**-53, 5e-324], "1.0000000000000002\t0.33333333333333337"),
        ([1.7e308, 1.7e308], "inf\t1.7e+308"),
        ([INF, 1, -INF], "nan\tnan"),
        ([-5e-324, 0, 0], "-5e-324\t0.0"),
        ([-0.0], "0.0\t0.0"),
        ([NAN], "0.0\tNA"),
        (np.full(4, 2**64 - 1, "uint64"), "73786976294838206460\t1.8446744073709552e+19"),
        (np.array([True, False]), "1\t0.5"),
    ],
)
def test_sums_are_rounded_once(arrstat, values, printed):
    assert arrstat.text("colsum", arrstat.write("a.npy", np.array(values)), "-p", "sum,mean") == printed + "\n"


def test_arrays_without_axes_or_elements(arrstat):
    got = arrstat.result("minmax", arrstat.write("a.npy", np.array(5)))
    assert (got["shape"], got["min"], got["argmin"]) == ([], 5, [])
    got = arrstat.result("minmax", arrstat.write("a.npy", np.zeros((0, 2))))
    assert (got["count"], got["min"], got["argmax"]) == (0, None, None)
    assert arrstat.text("colsum", "a.npy", "-p", "count,sum,mean") == "0\t0.0\tNA\n" * 2
    assert (
        arrstat.text("colsum", arrstat.write("a.npy", np.zeros((2, 0), "int8")), "--by", "row", "-p", "sum") == "0\n0\n"
    )


def test_mixed_table_keeps_each_cell_exact(arrstat):
    arrstat.write("a.csv", "id,site,v\n9007199254740993,a,0.5\n9007199254740992,b,-1\n")
    done = arrstat.run("minmax", "a.csv", "-p", "min,argmin,max,argmax")
    assert done.stdout == b"-1.0\t1,2\t9007199254740993\t0,0\n"
    assert done.stderr == b"arrstat: a.csv: left out 1 text column: site\n"
    assert arrstat.result("colsum", "a.csv", "--by", "all")["sum"] == float(Fraction(2**54 + 1) - Fraction(1, 2))
    assert "holds text" in arrstat.error("colsum", "a.csv", "-c", "site")


def test_missing_values_in_binary_input(arrstat):
    arrstat.write("a.npy", np.array([65535, 2, 3], "uint16"))
    assert arrstat.text("colsum", "a.npy", "--na", "-999,65535", "-p", "missing,sum") == "1\t5\n"
    arrstat.write("a.npy", np.array([-999.9, 2], "float32"))
    assert arrstat.text("minmax", "a.npy", "--na", "-999.9", "-p", "min") == "2.0\n"
    arrstat.write("a.npy", np.array([2**63 - 1, 2**63 - 2]))
    assert arrstat.text("minmax", "a.npy", "--na", 2**63 - 1, "-p", "max") == f"{2**63 - 2}\n"


@pytest.mark.parametrize("dtype", ["i1", "u2", ">i4", "i8", "u8", "f2", "f4", ">f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_missing_values_in_some_tiles_only(arrstat, dtype, order):
    array = np.random.default_rng(3).integers(0, 100, (300, 700)).astype(dtype, order)
    array[[5, 150, 151, 299], [0, 333, 333, 699]] = [120, 120, 121, 121]
    masked = np.ma.masked_greater(array.astype("f8"), 100)
    # No element is 0.5 or 2^64 + 3, though casts could make it seem so.
    line = arrstat.write("a.npy", array), "--na", f"120,0.5,121,{2**64 + 3},-253", "--threads", 3
    small = {"ARRSTAT_CHUNK_BYTES": "20000"}
    for by, axis in (("row", 1), ("column", 0)):
        found = np.loadtxt(arrstat.text("colsum", *line, "--by", by, "-p", "sum,count", env=small).splitlines())
        assert (found == np.stack([masked.sum(axis), masked.count(axis)], 1)).all()
    result = arrstat.result("minmax", *line, env=small)
    assert (result["max"], result["missing"]) == (99, 4)
    arrstat.run("compare", arrstat.write("b.npy", masked.filled(NAN)), *line, env=small)


def test_forbid_nan_names_the_first(arrstat):
    arrstat.write("a.npy", np.asfortranarray([[1, 2, NAN], [NAN, 5, 6]]))
    assert "index 0,2 " in arrstat.error("colsum", "a.npy", "--forbid-nan", env={"ARRSTAT_CHUNK_BYTES": "8"})


def test_reshaping_is_in_row_major_order(arrstat):
    arrstat.write("f.npy", np.asfortranarray(np.arange(6).reshape(2, 3)))
    arrstat.write("a.csv", "9007199254740993\nNA\n3\n4\n")
    assert arrstat.text("colsum", "f.npy", "--shape", "-1,2", "-p", "sum") == "6\n9\n"
    assert arrstat.text("colsum", "a.csv", "--shape", "2,-1", "-p", "sum,missing") == "9007199254740996\t0\n4\t1\n"
    assert "6 elements do not fit the shape -1,4" in arrstat.error("colsum", "f.npy", "--shape", "-1,4")
    assert "exactly" in arrstat.error("colsum", arrstat.write("b.csv", "9007199254740993\n0.5\n"), "--shape", "1,2")


@pytest.mark.parametrize("shape", ["-1", "-1,2", "2,-1", "3", "1,1"])
def test_raw_sizes_must_fit_in_a_file_or_a_pipe(arrstat, shape):
    content = bytes(10)
    options = "--dtype", "f32", "--shape", shape
    from_file = arrstat.error("minmax", arrstat.write("a.bin", content), *options)
    assert "10" in from_file
    assert arrstat.error("minmax", *options, stdin=content) == from_file.replace("a.bin", "-")


POINTS = np.array([[1, 2, 3], [0, -0.0, 0], [INF, 0, 0], [3, 2, 0], [8, 8, 8]], "float32")


def test_mean3_prints_exactly(arrstat):
    pair = np.array([[1, 1, 1], [NAN, 1, 1], [0, 0, 0], [2, 2, 2], [0, 0, 0]])
    done = arrstat.run("mean3", arrstat.write("a.npy", POINTS), "--pair", arrstat.write("b.npy", pair), "--json")
    assert done.stdout.decode() == (
        '{"command":"mean3","file":"a.npy","dtype":"float32","shape":[5,3],"points":5,"count":2,"zero":1,"missing":2,'
        '"mean":[2.0,2.0,1.5],"pair_file":"b.npy","pair_mean":[1.5,1.5,1.5]}\n'
    )
    assert b"1 point at (0,0,0)" in done.stderr
    assert arrstat.text("mean3", "a.npy", "--keep-zeros", "-p", "count,mean") == "4\t3.0\t3.0\t2.75\n"
    assert arrstat.text("mean3", arrstat.write("z.npy", np.zeros((2, 3))), "-p", "mean") == "NA\tNA\tNA\n"


def test_mean3_finds_the_points(arrstat):
    assert arrstat.text("mean3", arrstat.write("a.csv", "Z,i,x,Y\n3,9,1,2\n"), "-p", "mean") == "1.0\t2.0\t3.0\n"
    assert arrstat.text("mean3", arrstat.write("a.XYZ", "1 2 3.5 9 9\n"), "-p", "mean") == "1.0\t2.0\t3.5\n"
    image = np.arange(1, 17, dtype="float32").reshape(2, 2, 4)
    got = arrstat.result("mean3", arrstat.write("a.npy", image), "-c", "0-2")
    assert (got["shape"], got["points"], got["mean"]) == ([2, 2, 4], 4, [7, 8, 9])
    got = arrstat.result("mean3", "--dtype", "f32", "--shape", "-1,2,4", "-c", "1-3", stdin=image.tobytes())
    assert (got["shape"], got["mean"]) == ([2, 2, 4], [8, 9, 10])


def test_mean3_refuses_to_guess(arrstat):
    arrstat.write("a.npy", POINTS)
    assert "--columns" in arrstat.error("mean3", arrstat.write("four.npy", np.ones((3, 4))))
    assert "--shape" in arrstat.error("mean3", arrstat.write("a.bin", POINTS), "--dtype", "f32")
    assert "needs 3" in arrstat.error("mean3", "a.npy", "-c", "0,1")
    assert "has 5 points, but b.csv has 1" in arrstat.error(
        "mean3", "a.npy", "--pair", arrstat.write("b.csv", "1.5,2,3\n")
    )


@pytest.mark.parametrize("command", ["minmax", "mean3"])
def test_complex_input_is_refused(arrstat, command):
    assert "complex" in arrstat.error(command, arrstat.write("a.npy", np.ones((2, 3), "complex64")))


@pytest.mark.parametrize("order", "CF")
def test_colsum_reads_complex_input_as_pairs(arrstat, order):
    arrstat.write("a.npy", np.array([[1 + 2j, 3 + 4j], [10 + 20j, 30 + 40j]], order=order))
    assert arrstat.text("colsum", "a.npy", "-p", "sum") == "11.0\n22.0\n33.0\n44.0\n"


def test_no_gpu_is_an_error_only_when_asked_for(arrstat):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "no usable GPU" in arrstat.error("minmax", arrstat.write("a.npy", GRID), "--device", "gpu", env=hidden)
    assert arrstat.result("minmax", "a.npy", "--device", "auto", env=hidden)["max"] == 7


def test_elements_may_start_at_any_byte(arrstat):
    values = np.arange(1.0, 601).reshape(-1, 3)
    arrstat.write("a.bin", b"#" + values.tobytes())
    arrstat.write("b.npy", values.astype("int16"))
    raw = "--dtype", "f64", "--offset", 1, "--shape", "-1,3", "--forbid-nan"
    assert arrstat.result("mean3", "a.bin", "--pair", "b.npy", *raw)["mean"] == values.mean(0).tolist()
    assert arrstat.result("minmax", "--stack", "a.bin", "b.npy", *raw)["argmax"] == [0, 199, 2]
    assert arrstat.result("colsum", "--concat", "a.bin", "b.npy", "--by", "all", *raw)["sum"] == 2 * values.sum()
