"""What results look like: tables, --print, JSON, array files and plots."""

import io
import json
import os

import numpy as np
import pytest
from format_files import delimited

rng = np.random.default_rng(2)


def test_default_tables(arrstat):
    arrstat.write("a.npy", np.array([[1.5, np.nan, 0], [-2, np.nan, 1e16]]))
    assert arrstat.text("minmax", "a.npy") == "count\tmissing\tmin\targmin\tmax\targmax\n4\t2\t-2.0\t1,0\t1e+16\t1,2\n"
    assert arrstat.text("colsum", "a.npy", "-c", "1") == "column\tcount\tmissing\tsum\tmean\n1\t0\t2\t0.0\tNA\n"
    assert arrstat.text("mean3", "a.npy").endswith("\tmean_x\tmean_y\tmean_z\n2\t0\t0\t2\tNA\tNA\tNA\n")


def test_file_and_array_columns_appear_where_there_are_several(arrstat):
    np.savez(arrstat.folder / "a.npz", x=np.arange(2), y=np.arange(3))

    def headings(*names):
        lines = arrstat.text("minmax", "--threads", 1, *names).splitlines()
        return [line.partition("count")[0] for line in lines if "count" in line]

    assert headings("a.npz:x") == [""]
    assert headings("a.npz") == ["array\t"]
    assert headings("a.npz", "a.npz:x") == ["file\tarray\t"]
    assert headings("a.npz", arrstat.write("b.npy", np.arange(2))) == ["file\tarray\t", "file\t"]


def test_print_reaches_inside(arrstat):
    arrstat.write("a.npy", np.array([[1.0, 2, 3], [3, 4, 5]]))
    arrstat.write("b.npy", np.array([[1.0, 2, 4], [3, 6, 5]]))
    assert arrstat.text("mean3", "a.npy", "-p", "mean,mean.1,shape.0,array") == "2.0\t3.0\t4.0\t3.0\t2\tNA\n"
    assert arrstat.text("colsum", "a.npy", "-p", "dtype") == "float64\n"
    assert arrstat.text("colsum", "a.npy", "-c", "2,0", "-p", "file,name,sum") == "a.npy\tNA\t8.0\na.npy\tNA\t4.0\n"
    fields = "max_abs.error,first.index,first.1.expected"
    assert arrstat.text("compare", "a.npy", "b.npy", "-p", fields, status=1) == "2.0\t0,2\t1,1\t6.0\n"
    assert arrstat.text("compare", "a.npy", "a.npy", "-p", fields) == "NA\tNA\tNA\n"


def test_floats_are_spelled_as_python_does_in_every_form(arrstat):
    edges = [10.0**power * factor for power in range(-7, 23) for factor in (1, 1 - 2**-53, 1 + 2**-52, -1.5)]
    values = [*edges, 5e-324, 2.0**53, 9999999999999998.0, *rng.integers(1, 0x7FF0 << 48, 40_000).view("f8").tolist()]
    line = "colsum", "--by", "row", arrstat.write("a.npy", np.array(values)), "--threads", 5
    spelled = list(map(repr, values))
    assert arrstat.text(*line, "-p", "sum").split() == spelled
    assert arrstat.text(*line, "-o", "-").split() == spelled
    assert [row.split("\t")[3] for row in arrstat.text(*line).splitlines()[1:]] == spelled
    assert [row["sum"] for row in json.loads(arrstat.text(*line, "--json"), parse_float=str)["rows"]] == spelled


def test_json_is_exact_text(arrstat):
    arrstat.write("a.csv", "id,n,x,y\nab,18446744073709551615,inf,\ncd,18446744073709551615,1,\n")
    assert arrstat.text("colsum", "a.csv", "--json") == (
        '{"command":"colsum","file":"a.csv","dtype":"table","shape":[2,4],"columns":['
        '{"column":1,"name":"n","count":2,"missing":0,"sum":36893488147419103230,"mean":1.8446744073709552e+19},'
        '{"column":2,"name":"x","count":2,"missing":0,"sum":"inf","mean":"inf"},'
        '{"column":3,"name":"y","count":0,"missing":2,"sum":0,"mean":null}],"text_columns":["id"]}\n'
    )
    assert arrstat.result("colsum", "--by", "row", arrstat.write("none.npy", np.zeros((0, 2))))["rows"] == []


def test_names_of_any_bytes_and_length(arrstat):
    name = b'q"\\\t\x1b[2J\xc2\x9b\xff\xed\xa0\x80\xe6\xb8\xa9' + b"x" * 100_000
    arrstat.write("a.csv", b'"' + name.replace(b'"', b'""') + b'",b\n1.5,2\n')
    in_json = arrstat.result("colsum", "a.csv")["columns"][0]["name"]
    assert in_json.replace("\ufffd", "") == name.decode(errors="ignore") and "\ufffd" in in_json
    in_text = arrstat.text("colsum", "a.csv", "-p", "name").splitlines()[0]
    assert in_text == r'q"\\t\x1b[2J\xc2\x9b\xff\xed\xa0\x80温' + "x" * 100_000


@pytest.mark.parametrize("dtype", ["float64", "int64"])
@pytest.mark.parametrize("suffix", [".npy", ".csv", ".TSV", ".txt", ".mtx", ".bin", ".raw"])
def test_array_files(arrstat, suffix, dtype):
    frame = (rng.normal(size=(170, 301)) * 1e9).astype(dtype)
    arrstat.run("colsum", arrstat.write("a.npy", frame[None]), "-o", "out" + suffix, "--threads", 3)
    written = (arrstat.folder / ("out" + suffix)).read_bytes()
    if suffix == ".npy":
        saved = io.BytesIO()
        np.save(saved, frame)
        assert written == saved.getvalue()
    elif suffix in (".bin", ".raw"):
        assert written == frame.tobytes()
    elif suffix == ".mtx":
        banner = f"%%MatrixMarket matrix array {'real' if dtype == 'float64' else 'integer'} general"
        assert written.decode().splitlines() == [banner, "170 301", *map(repr, frame.T.ravel().tolist())]
    else:
        delimiter = {".csv": ",", ".TSV": "\t", ".txt": " "}[suffix]
        assert written.decode() == delimited(frame, delimiter)


@pytest.mark.parametrize(
    ("line", "values", "expected"),
    [
        ("minmax -p max", [1.5, 2.5], np.array(2.5)),
        ("minmax -p argmax", [[1, 2], [9, 3]], np.array([1, 0])),
        ("minmax --by column -p argmin", [[np.nan, 1]], np.array([-1, 0])),
        ("minmax --by column -p min", [[np.nan, 1]], np.array([np.nan, 1])),
        ("colsum", [[2**62, 1], [2**62, 1]], np.array([2**63, 2], "uint64")),
        ("mean3 -p mean", [[1, 2, 3]], np.array([1.0, 2, 3])),
        ("mean3 -p mean", [[0, 0, 0]], np.full(3, np.nan)),
    ],
)
def test_type_and_shape_of_a_written_field(arrstat, line, values, expected):
    assert not arrstat.text(*line.split(), arrstat.write("a.npy", np.array(values)), "-o", "out.npy")
    got = arrstat.load("out.npy")
    assert (got.dtype, got.shape, got.tobytes()) == (expected.dtype, expected.shape, expected.tobytes())


def test_fields_that_no_array_holds(arrstat):
    for rows in ([[2**62]] * 4, [[2**62, -1]] * 2):
        assert "fits no 64-bit" in arrstat.error("colsum", arrstat.write("a.npy", np.array(rows)), "-o", "out.npy")
    assert "holds no numbers" in arrstat.error("colsum", "a.npy", "-p", "file", "-o", "out.npy")
    assert os.listdir(arrstat.folder) == ["a.npy"]


def test_a_replaced_file_keeps_its_link_and_permissions(arrstat):
    real = arrstat.folder / arrstat.write("store/real.csv", "old")
    real.chmod(0o640)
    (arrstat.folder / "link.csv").symlink_to("store/real.csv")
    arrstat.run("colsum", arrstat.write("a.npy", np.array([[4]])), "-o", "link.csv")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("4\n", 0o640)


def test_plot_shows_one_hot_column_among_many(arrstat):
    frame = np.zeros((2, 128_000), "float32")
    frame[1, 80_001], frame[0, 5] = 7, np.inf
    title, *chart, _, axis = arrstat.text("colsum", "--plot", arrstat.write("a.npy", frame)).splitlines()
    assert title == "a.npy: sum of 128000 columns (1 absent or not finite)"
    assert chart[0] == f"{7:13} ┤{' ' * 40}█" and chart[-1] == f"{0:13} ┤{'▄' * 40}█{'▄' * 23}"
    assert axis.split() == ["column", "0", "127999"]


@pytest.mark.parametrize(("values", "lines"), [([[np.nan]], 1), ([[]], 1), ([[3, 3]], 4), ([[-1.7e308, 1.7e308]], 15)])
def test_plot_of_odd_profiles(arrstat, values, lines):
    printed = arrstat.text("minmax", "--by", "column", "--plot", arrstat.write("a.npy", np.array(values)))
    assert len(printed.splitlines()) == lines
