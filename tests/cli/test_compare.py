"""compare on one pair of arrays: what passes, and what the report says."""

import math
import re
from fractions import Fraction

import numpy as np
import pytest

NAN, INF = math.nan, math.inf
TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()
f16, f32 = np.float16, np.float32


def pair(arrstat, actual, expected):
    return arrstat.write("a.npy", np.asarray(actual)), arrstat.write("b.npy", np.asarray(expected))


def compared(arrstat, actual, expected, *options, status=1):
    return arrstat.result("compare", *pair(arrstat, actual, expected), *options, status=status)


def tables(arrstat, actual, expected, *options, status=1):
    files = arrstat.write("a.csv", actual), arrstat.write("b.csv", expected)
    return arrstat.result("compare", *files, *options, status=status)


@pytest.mark.parametrize(
    ("actual", "expected", "options"),
    [
        (1, 7.0, ""),
        (INF, -INF, "--rtol=10"),
        (1.0, INF, "--rtol=10"),
        (1e-20, 2e-20, "--rtol=0.1"),
        (NAN, 1.0, "--atol=1e300"),
        (NAN, 1.0, "--allow=100%"),
        (2**53 + 1, 2**53, ""),
        (2**53 + 1, 2.0**53, ""),
        (-1, 2**64 - 1, ""),
        (np.int8(-128), np.int8(127), "--atol=254"),
        (1e308, -1e308, "--rtol=1.9"),
        (1.0, 1 + 2**-51, "--ulp=1"),
        (1.7976931348623157e308, INF, "--ulp=1"),
        (1e10, f16(65504), "--ulp=1000"),
        (0.1, f32(0.1), ""),
        (0.0, -0.0, "--bitwise"),
        (NAN, -NAN, "--bitwise"),
        (1.0, f32(1), "--bitwise"),
        (2.0, 1.0, "--rtol=0.9"),
    ],
)
def test_what_must_not_pass(arrstat, actual, expected, options):
    assert compared(arrstat, [actual], [expected], *options.split())["status"] == "differs"


@pytest.mark.parametrize(
    ("actual", "expected", "options"),
    [
        (7, 7.0, ""),
        (True, 1, ""),
        (0.0, -0.0, ""),
        (NAN, -NAN, ""),
        (NAN, NAN, "--bitwise"),
        (INF, f16(INF), ""),
        (2**63, 2.0**63, ""),
        (1.0, 2.0, "--rtol=0.5"),
        (1.75, 1.0, "--atol=0.5 --rtol=0.25"),
        (5e-324, -5e-324, "--ulp=2"),
        (0.1, f32(0.1), "--ulp=0"),
        (2**24 + 1, f32(2**24), "--ulp=0"),
    ],
)
def test_what_must_pass(arrstat, actual, expected, options):
    assert compared(arrstat, [actual], [expected], *options.split(), status=0)["status"] == "equal"


def test_every_field(arrstat):
    files = pair(arrstat, f32([[1, 1.5], [NAN, 4]]), f32([[1, 1], [3, 5]]))
    half = '"index":[0,1],"actual":1.5,"expected":1.0'
    one = '"index":[1,1],"actual":4.0,"expected":5.0'
    assert arrstat.text("compare", *files, "--json", "--first=2", status=1) == (
        '{"command":"compare","file":"a.npy","dtype":"float32","shape":[2,2],"expected_file":"b.npy",'
        '"expected_dtype":"float32","expected_shape":[2,2],"status":"differs","count":4,"matches":1,"mismatches":3,'
        f'"missing":1,"expected_missing":0,"max_abs":{{"error":1.0,{one}}},"max_rel":{{"error":0.5,{half}}},'
        f'"max_ulp":{{"error":4194304,{half}}},"first":[{{{half}}},{{"index":[1,0],"actual":"nan","expected":3.0}}]}}\n'
    )
    assert arrstat.text("compare", *files, "-p", "mismatches,max_abs.error,max_abs.index", status=1) == "3\t1.0\t1,1\n"


def extremes_of(dtype):
    if dtype == "bool":
        return [False, True]
    if "int" in dtype:
        return [np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max - 1, 0, 3]
    return [np.finfo(dtype).max / -4, np.finfo(dtype).smallest_subnormal, 0.1, 3]


@pytest.mark.parametrize("actual_type", TYPES)
def test_errors_agree_with_fractions(arrstat, actual_type):
    for expected_type in TYPES:
        actual, expected = np.meshgrid(
            np.array(extremes_of(actual_type), actual_type), np.array(extremes_of(expected_type), expected_type)
        )
        values = list(zip(actual.ravel().tolist(), expected.ravel().tolist(), strict=True))
        are_integers = "float" not in actual_type + expected_type
        errors = [(int if are_integers else float)(abs(Fraction(a) - Fraction(e))) for a, e in values]
        got = compared(arrstat, actual.ravel(), expected.ravel())
        assert got["mismatches"] == np.count_nonzero(errors)
        assert repr(got["max_abs"]["error"]) == repr(max(errors))
        assert got["max_abs"]["index"] == [errors.index(max(errors))]
        assert (got["max_ulp"] is None) == are_integers


@pytest.mark.parametrize(("allowance", "status"), [("2", 1), ("3", 0), ("0.29%", 1), ("0.3%", 0)])
def test_allowance(arrstat, allowance, status):
    got = compared(arrstat, np.arange(1000) < 3, np.zeros(1000), "--allow", allowance, status=status)
    assert got["mismatches"] == 3


@pytest.mark.parametrize("shapes", [((2, 3), (3, 2)), ((6,), (6, 1)), ((2, 6), (2, 2, 3)), ((), (1,)), ((0,), (1,))])
def test_other_shapes_are_not_compared(arrstat, shapes):
    got = compared(arrstat, *map(np.zeros, shapes), "--allow=100%")
    assert (got["status"], got["count"], got["mismatches"]) == ("shape-differs", 0, None)


def test_rows_of_a_pipe_are_counted_to_the_end(arrstat):
    arrstat.write("b.npy", np.arange(300_000))
    for rows in (299_999, 300_001):
        text = "\n".join(map(str, range(rows))).encode()
        got = arrstat.result("compare", "-", "b.npy", stdin=text, status=1)
        assert (got["status"], got["shape"]) == ("shape-differs", [rows, 1])


def test_refusals(arrstat):
    assert "nothing to compare" in arrstat.error("compare", *pair(arrstat, np.zeros((0, 3)), np.zeros((0, 3))))
    assert "--ulp" in arrstat.error("compare", *pair(arrstat, [1], [1]), "--ulp=1")
    assert "b.npy" in arrstat.error("compare", *pair(arrstat, [1.0], [NAN]), "--forbid-nan")
    assert "two arguments" in arrstat.error("compare", "a.npy")
    assert "standard input" in arrstat.error("compare", "-", "-", stdin=b"1\n")
    assert "absent.npy" in arrstat.error("compare", "a.npy", "absent.npy")
    assert "directory" in arrstat.error("compare", ".", "a.npy")


def test_raw_data_takes_the_other_shape(arrstat):
    array = np.arange(24.0).reshape(2, 3, 4)
    arrstat.write("a.bin", array), arrstat.write("f.bin", array.T.copy()), arrstat.write("b.npy", array)
    assert arrstat.result("compare", "a.bin", "b.npy", "--dtype=f64")["shape"] == [2, 3, 4]
    arrstat.run("compare", "b.npy", "-", "--dtype=f64", stdin=array.tobytes())
    arrstat.run("compare", "f.bin", "b.npy", "--dtype=f64", "--order=F")
    arrstat.run("compare", "a.bin", arrstat.write("c.bin", f32(array)), "--dtype=f64", "--expected-dtype=f32")
    for count in (12, 13):
        got = arrstat.result("compare", arrstat.write("a.bin", np.zeros(count)), "b.npy", "--dtype=f64", status=1)
        assert (got["status"], got["shape"]) == ("shape-differs", [count])


def test_options_apply_to_the_sides_that_they_fit(arrstat):
    points = f32(np.arange(16).reshape(4, 4))
    arrstat.write("a.bin", points), arrstat.write("b.npy", points[:, :3].copy())
    arrstat.run("compare", "a.bin", "b.npy", "--dtype=f32", "--shape=-1,4", "-c", "0-2")
    arrstat.write("a.csv", "y,note,x\n2,a,1\n4,b,3\n"), arrstat.write("b.npy", np.array([[1, 2], [3, 5]]))
    assert arrstat.result("compare", "a.csv", "b.npy", "-c", "x,y", status=1)["max_abs"]["index"] == [1, 0]
    arrstat.run("compare", "a.csv", arrstat.write("c.npy", np.arange(4)), "--shape=2,2", status=1)
    assert "b.csv" in arrstat.error("compare", "a.csv", arrstat.write("b.csv", "u,v\n1,2\n3,4\n"), "-c", "x,y")
    arrstat.run("compare", arrstat.write("c.csv", "x\n0\n1\n2\n3\n"), "c.npy")


def test_text_cells_match_by_spelling(arrstat):
    assert tables(arrstat, 'id,v\n"a""b",1.5\n', 'id;v\r\n"a""b";1,50\r\n', status=0)["count"] == 2
    got = tables(arrstat, "id,v\nab,1\ncd,2\n007,3\n", "id,v\nab,1\nce,2\n7,3\n", "--allow=9", "--atol=9")
    assert got["first"] == [
        {"index": [1, 0], "actual": "cd", "expected": "ce"},
        {"index": [2, 0], "actual": "007", "expected": "7"},
    ]
    assert (got["missing"], got["max_abs"]) == (0, None)
    assert tables(arrstat, f"n\n{10**30}\n", f"n\n{10**30 + 1}\n", "--rtol=1")["mismatches"] == 1
    assert tables(arrstat, "id,v\nab,1\n", "id,w\nab,1\n")["status"] == "names-differ"
    arrstat.run("compare", arrstat.write("i.csv", ",v\n0,1.5\n"), arrstat.write("i.npy", np.array([[0, 1.5]])))


def test_ulps_follow_each_column(arrstat):
    stamp = 1_700_000_000_000_000_000
    got = tables(arrstat, f"t,v\n{stamp},0.1\n", f"t,v\n{stamp + 1},0.10000000000000002\n", "--ulp=1")
    assert (got["mismatches"], got["max_abs"]["error"], got["max_ulp"]["index"]) == (1, 1, [0, 1])
    layout = [("x", "f4"), ("y", "f8")]
    got = compared(arrstat, np.array([(1 + 2**-23,) * 2], layout), np.array([(1, 1)], layout), "--ulp=1")
    assert [mismatch["index"] for mismatch in got["first"]] == [[0, 1]]


def test_output_does_not_depend_on_the_cut(arrstat):
    # The fraction at the end turns the first column's integers into floats.
    rows = [f"{i},n{i % 7},{i % 5}\n" for i in range(120_000)] + ["0.5,z,1\n"]
    arrstat.write("b.csv", "".join(rows))
    rows[3], rows[70_000], rows[110_000] = "4,n3,3\n", "70000,x,9\n", "110000,n2,9\n"
    text = "".join(rows)
    line = "compare", arrstat.write("a.csv", text), "b.csv", "--map"
    whole = arrstat.text(*line, "--threads=1", status=1)
    assert re.search(r"first +3,0 +4\.0 +3\.0\n", whole) and re.search(r"max_abs +9 +70000,2 +9 +0\n", whole)
    assert arrstat.text(*line, "--threads=5", env={"ARRSTAT_CHUNK_BYTES": "30000"}, status=1) == whole
    assert arrstat.text("compare", "-", "b.csv", "--map", stdin=text.encode(), status=1) == whole.replace("a.csv", "-")
    partials = "".join(arrstat.text(*line, f"--shard={i}/3") for i in (2, 0, 1))
    assert arrstat.text("merge", stdin=partials.encode(), status=1) == whole


@pytest.mark.parametrize("expected", ["1,2\n3,4\n5,7\n", "1,2\n3,4\n", "1\n3\n5\n"])
def test_shards_agree_on_the_verdict(arrstat, expected):
    line = "compare", arrstat.write("a.csv", "1,2\n3,4\n5,6\n"), arrstat.write("b.csv", expected), "--allow=1"
    status = int("7" not in expected)
    partials = [arrstat.text(*line, f"--shard={i}/2") for i in (0, 1)]
    merged = arrstat.result("merge", stdin="".join(partials).encode(), status=status)
    assert merged == arrstat.result(*line, status=status)
    foreign = partials[0] + arrstat.text(*line, "--atol=1", "--shard=1/2")
    assert arrstat.error("merge", stdin=foreign.encode())


def test_report(arrstat):
    files = pair(arrstat, [[1, 1.5], [NAN, 4]], f32([[1, 1], [3, 5]]))
    assert arrstat.text("compare", *files, status=1) == (
        "differs: 3 of 4 values (75%) mismatch\n"
        "  actual    a.npy, float64 of shape 2,2, 1 NaN or missing\n"
        "  expected  b.npy, float32 of shape 2,2, 0 NaN or missing\n"
        "           error    index  actual  expected\n"
        "  max_abs  1        1,1    4.0     5.0\n"
        "  max_rel  0.5      0,1    1.5     1.0\n"
        "  max_ulp  4194304  0,1    1.5     1.0\n"
        "  first             0,1    1.5     1.0\n"
        "                    1,0    nan     3.0\n"
        "                    1,1    4.0     5.0\n"
        "  no tolerance would pass 1 mismatch of NaN, infinity or text, at 1,0\n"
        "  the rest would pass with --atol 1.0, or with --rtol 0.51\n"
    )
    assert arrstat.text("compare", "a.npy", "a.npy") == "equal: all 4 values match\n"


@pytest.mark.parametrize("scale", [5e-324, 1e-310, 1e-7, 1.0, 3e17, 1e300])
def test_the_tolerances_that_the_report_names_pass(arrstat, scale):
    rng = np.random.default_rng(5)
    for _ in range(4):
        files = pair(arrstat, *rng.integers(1, 50, (2, 3)) * scale)
        advice = re.findall(r"(--.tol) ([^\s,]+)", arrstat.text("compare", *files, status=1))
        assert len(advice) == 2
        for option, value in advice:
            arrstat.run("compare", *files, option, value)
            arrstat.run("compare", *files, option, float(value) / 2, status=1)


def test_the_report_says_when_no_tolerance_would_do(arrstat):
    assert "no --rtol would do" in arrstat.text("compare", *pair(arrstat, [1.0], [0.0]), status=1)
    assert "overflows" in arrstat.text("compare", *pair(arrstat, [1e308], [-1e308]), status=1)
    assert "without --bitwise" in arrstat.text("compare", *pair(arrstat, [0.0], [-0.0]), "--bitwise", status=1)


def drawn(arrstat, damage):
    text = arrstat.text("compare", *pair(arrstat, damage, np.zeros_like(damage)), "--map", status=1)
    return re.findall(r"(?m)^ +\d+ ([.+xX#]+)$", text)


def test_map(arrstat):
    damage = np.zeros((64, 256), bool)
    damage[4:8], damage[:, 255], damage[63, 0], damage[60:63, 4:8] = 1, 1, 1, 1
    lines = ["." * 63 + "x", "#" * 64, *["." * 63 + "x"] * 13, "+X" + "." * 61 + "x"]
    assert drawn(arrstat, damage) == drawn(arrstat, np.asfortranarray(damage)) == lines
    assert drawn(arrstat, np.arange(70) % 65 == 1) == [".#" + "." * 62, "..#..."]


def test_colour_is_for_terminals_only(arrstat, terminal):
    pair(arrstat, [1], [2])
    terminal.type("arrstat compare a.npy b.npy; NO_COLOR=1 arrstat compare a.npy a.npy\n")
    terminal.wait_for("equal: all")
    screen = terminal.tmux("capture-pane", "-p", "-e")
    assert "\x1b[31mdiffers" in screen and "\nequal" in screen


def test_shape_applies_to_a_table_too(arrstat):
    arrstat.write("a.csv", "0.5\n1\n2\n3\n4\n5\n"), arrstat.write("b.csv", "0.5,1\n2,3\n4,6\n")
    array = np.array([[0.5, 1, 2], [3, 4, 5]])
    arrstat.run("compare", "a.csv", arrstat.write("a.npy", array), "--shape=2,3")
    arrstat.run("compare", arrstat.write("a.bin", array), "a.csv", "--shape=2,3", "--dtype=f64")
    got = arrstat.result("compare", "a.csv", "b.csv", "--shape=-1,3", status=1)
    assert [mismatch["index"] for mismatch in got["first"]] == [[1, 2]]
    assert "do not fit" in arrstat.error("compare", "a.csv", "b.csv", "--shape=4,4")
    arrstat.write("a.csv", f"{10**30}\n"), arrstat.write("b.csv", f"{10**30 + 1}\n")
    assert "past 64 bits" in arrstat.error("compare", "a.csv", "b.csv", "--shape=-1")


def test_tables_in_other_units_are_not_equal(arrstat):
    arrstat.write("a.csv", "t,x\ns,m\n1,2\n"), arrstat.write("b.csv", "t;x\ns;km\n1;2\n")
    assert "column 1 has another unit" in arrstat.error("compare", "a.csv", "b.csv", "-q")
    arrstat.run("compare", "a.csv", "b.csv", "--columns=t")
