"""compare on files of named arrays, directories and JSON, and its JUnit report."""

import gzip
import json
import os
import xml.etree.ElementTree as xml

import numpy as np
import pytest


def statuses(arrstat, *arguments, status=1):
    found = arrstat.results("compare", *arguments, status=status)
    return {":".join(filter(None, (result["file"], result.get("array")))): result["status"] for result in found}


def archive(arrstat, name, **arrays):
    (arrstat.folder / name).parent.mkdir(exist_ok=True)
    np.savez(arrstat.folder / name, **arrays)
    return name


@pytest.fixture
def folders(arrstat):
    for side, shift in (("new", 0.25), ("old", 0)):
        arrstat.write(f"{side}/same.npy", np.arange(5))
        arrstat.write(f"{side}/deep/er/table.csv", f"x\n{1 + shift}\n")
        arrstat.write(f"{side}/notes.md", "all is well\n")
        arrstat.write(f"{side}/empty", "")
        arrstat.write(f"{side}/run.json", json.dumps({"loss": 2 + shift, "steps": 7}))
        archive(arrstat, f"{side}/model.npz", bias=np.ones(2), weight=np.ones(2) + shift)
    return "new", "old"


def test_arrays_match_by_name(arrstat):
    archive(arrstat, "a.npz", extra=[1], same=[1, 2], moved=[1.0], none=[])
    archive(arrstat, "b.npz", moved=[2.0], same=[1.0, 2.0], gone=[1], none=[])
    assert statuses(arrstat, "a.npz", "b.npz") == {
        "a.npz:extra": "only-actual",
        "a.npz:gone": "only-expected",
        "a.npz:moved": "differs",
        "a.npz:none": "equal",
        "a.npz:same": "equal",
    }
    assert statuses(arrstat, "a.npz:same", "b.npz", status=0) == {"a.npz:same": "equal"}
    assert statuses(arrstat, "a.npz:extra", "b.npz:gone", status=0) == {"a.npz:extra": "equal"}
    arrstat.run("compare", arrstat.write("c.csv", "1\n2\n"), "b.npz:same")
    assert "FILE:NAME" in arrstat.error("compare", "c.csv", "b.npz")
    assert "nothing to compare" in arrstat.error("compare", "a.npz", "b.npz", "--include=none")
    assert "FILE:NAME" in arrstat.error("compare", "a.npz", "b.npz", "--shard=0/2")
    assert "--output" in arrstat.error("compare", "a.npz", "b.npz", "-p", "count", "-o", "count.npy")
    assert not (arrstat.folder / "count.npy").exists()


def test_names_match_across_formats(arrstat):
    h5py = pytest.importorskip("h5py")
    if "HDF5: yes" not in arrstat.text("--version"):
        pytest.skip("built without HDF5")
    with h5py.File(arrstat.folder / "a.h5", "w") as file:
        file["layer/w"], file["top"] = np.float32([1, 2]), [3]
    archive(arrstat, "b.npz", **{"layer/w": [1, 2], "top": [4]})
    assert statuses(arrstat, "a.h5", "b.npz") == {"a.h5:/layer/w": "equal", "a.h5:/top": "differs"}
    for option in ("--exclude=top", "--exclude=/top", "--include=w", "--include=layer", "--include=layer/*"):
        assert list(statuses(arrstat, "a.h5", "b.npz", option, status=0)) == ["a.h5:/layer/w"]


def test_an_array_that_cannot_be_compared_is_an_error(arrstat):
    archive(arrstat, "a.npz", labels=["x"], w=[1])
    done = arrstat.run("compare", "a.npz", "a.npz", status=2)
    assert b"a.npz:labels" in done.stderr and done.stdout == b"incomplete: 1 equal, 0 not, 1 could not be compared\n"
    arrstat.run("compare", "a.npz", "a.npz", "--exclude=labels")


def test_directories(arrstat, folders):
    arrstat.write("new/added.txt", "1\n"), arrstat.write("old/deep/gone", "")
    assert statuses(arrstat, "new/", "old") == {
        "new/added.txt": "only-actual",
        "new/deep/er/table.csv": "differs",
        "new/deep/gone": "only-expected",
        "new/empty": "equal",
        "new/model.npz:bias": "equal",
        "new/model.npz:weight": "differs",
        "new/notes.md": "equal",
        "new/run.json": "differs",
        "new/same.npy": "equal",
    }


def test_the_report_lists_what_differs_then_a_count(arrstat, folders):
    lines = arrstat.text("compare", *folders, status=1).splitlines()
    assert [line for line in lines if not line.startswith(" ")] == [
        "deep/er/table.csv: differs: 1 of 1 values (100%) mismatch",
        "model.npz:weight: differs: 2 of 2 values (100%) mismatch",
        "run.json: differs: 1 of 2 leaves (50%) mismatch",
        "differs: 4 equal, 3 not",
        "all would pass with --atol 0.25, or with --rtol 0.26",
    ]
    assert arrstat.text("compare", *folders, "--atol=0.25") == "equal: 7 equal, 0 not\n"
    arrstat.run("compare", *folders, "--ulp", 2**51)


def test_other_files_are_compared_as_bytes_without_tolerance(arrstat, folders):
    arrstat.write("new/notes.md", "all is welm\n")
    got = arrstat.result("compare", *folders, "--include=*.md", "--atol=9", "--allow=9", status=1)
    assert got["first"] == [{"index": [10], "actual": ord("m"), "expected": ord("l")}]
    arrstat.write("new/empty", "\n")
    assert statuses(arrstat, *folders, "--include=empty") == {"new/empty": "shape-differs"}


def test_filters_reach_files_arrays_and_leaves(arrstat, folders):
    arrstat.run("compare", *folders, "--exclude=deep", "--exclude=weight", "--exclude=loss")
    assert list(statuses(arrstat, *folders, "--include=table.*")) == ["new/deep/er/table.csv"]
    found = statuses(arrstat, *folders, "--include=bias", "--include=steps", "--include=*.npy", status=0)
    assert list(found) == ["new/model.npz:bias", "new/run.json", "new/same.npy"]
    archive(arrstat, "old/lost.npz", bias=[1])
    assert statuses(arrstat, *folders, "--include=bias")["new/lost.npz"] == "only-expected"
    assert "nothing to compare" in arrstat.error("compare", *folders, "--exclude=*")


def test_trouble_in_a_directory_stops_nothing_else(arrstat, folders):
    for side in folders:
        arrstat.write(f"{side}/cut.npy", b"\x93NUMPY\1")
        os.mkfifo(arrstat.folder / side / "fifo")
        os.symlink("nowhere", arrstat.folder / side / "dangling")
        os.symlink(".", arrstat.folder / side / "loop")
    done = arrstat.run("compare", *folders, "--atol=1", status=2)
    assert [line.split(": ")[1] for line in done.stderr.decode().splitlines()] == [
        f"new/{name}" for name in ("cut.npy", "dangling", "fifo", "loop")
    ]
    assert done.stdout == b"incomplete: 7 equal, 0 not, 4 could not be compared\n"


def test_junit_keeps_names_as_text(arrstat):
    names = ['a<&>"]]>.npy', "b\x1b\n\uffff.npy", os.fsdecode(b"c\xff.npy")]
    for name in names:
        arrstat.write(f"new/{name}", np.array([1])), arrstat.write(f"old/{name}", np.array([2]))
    for side in ("new", "old"):
        arrstat.write(f"{side}/d.npy", np.array([1])), arrstat.write(f"{side}/e<.npy", "cut")
    done = arrstat.run("compare", "new", "old", "--junit=report.xml", status=2)
    assert b"\x1b" not in done.stdout
    (suite,) = xml.parse(arrstat.folder / "report.xml").getroot()
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["5", "3", "1"]
    assert [[child.tag for child in case] for case in suite] == [["failure"]] * 3 + [[], ["error"]]
    assert suite[0].get("name") == names[0] and "max_abs" in suite[0][0].text


def test_junit_records_a_run_that_could_not_start(arrstat):
    arrstat.error("compare", "absent.npy", "b.npy", "--junit=report.xml")
    assert "absent.npy" in xml.parse(arrstat.folder / "report.xml").find(".//error").get("message")


def leaves(arrstat, actual, expected, *options, status=1):
    files = arrstat.write("a.json", actual), arrstat.write("b.json", expected)
    return arrstat.result("compare", *files, *options, status=status)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ("9007199254740993", "9007199254740992"),
        ("18446744073709551615", "18446744073709551614"),
        ("100000000000000000001", "100000000000000000000"),
        ("1e999", "2e999"),
        ("1", '"1"'),
        ("true", '"true"'),
        ("true", "1"),
        ("null", '"null"'),
        ("null", "NaN"),
        ('"nan"', "1.0"),
        (r'"a\u0000b"', r'"a\u0000c"'),
        (r'{"a\u0000b":1}', r'{"a\u0000c":1}'),
        ("[]", "{}"),
        ("[1]", '{"0":1}'),
        ("[1]", "1"),
        ("[1,2]", "[1]"),
        ("[[]]", "[]"),
        ('{"a/b":1}', '{"a":{"b":1}}'),
        ('{"a":1,"a":2}', '{"a":1}'),
        ("1\n2", "1"),
    ],
)
def test_json_that_differs(arrstat, actual, expected):
    assert leaves(arrstat, actual, expected, "--rtol=0.5")["status"] == "differs"


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ('{"b":[1,2],"a":null}', '\ufeff{\r\n  "a": null,\r\n  "b": [1.0, 2e0]\r\n}\r\n'),
        ('["é", "1\\"2"]', r'["\u00e9", "1\u00222"]'),
        ('["nan","-inf"]', "[NaN,-Infinity]"),
        ("[3, 1.0]", "[3.5, 1.25]"),
    ],
)
def test_json_that_matches(arrstat, actual, expected):
    assert leaves(arrstat, actual, expected, "--rtol=0.5", status=0)["matches"] >= 2


@pytest.mark.parametrize(
    "text", ['{"a":1', "[1,]", "[1 2]", "[0x10]", "[1e]", "[nope]", '["a', r'["\u00zz"]', "1\0", ""]
)
def test_json_that_is_not_valid(arrstat, text):
    assert "a.json:2: " in arrstat.error("compare", arrstat.write("a.json", "\n" + text), arrstat.write("b.json", "1"))


def test_json_leaves_are_named_by_path(arrstat):
    got = leaves(arrstat, '{"c":[{"m":1.5},{"m":7,"x":null}]}', '{"c":[{"m":1.0},{"m":9}]}')
    assert got["first"] == [
        {"index": "c/0/m", "actual": 1.5, "expected": 1.0},
        {"index": "c/1/m", "actual": 7, "expected": 9},
        {"index": "c/1/x", "actual": None},
    ]
    assert (got["count"], got["max_abs"]["error"], got["max_rel"]["index"]) == (3, 2, "c/0/m")
    arrstat.run("compare", "a.json", "b.json", "--exclude=c/1", "--atol=0.5")
    assert "c/1/x" in arrstat.error("compare", "a.json", "b.json", "--forbid-nan")
    assert "nothing to compare" in arrstat.error("compare", "a.json", "b.json", "--include=absent")
    assert leaves(arrstat, '{"v":1}\n{"v":2}\n', '{"v":1}\n{"v":3}\n')["first"][0]["index"] == "1/v"


def test_json_is_known_by_name_or_start_or_format(arrstat):
    arrstat.run("compare", "-", arrstat.write("b.jsonl.gz", gzip.compress(b"[1, 2]")), stdin=b"[1.0,2]")
    arrstat.run("compare", "-", arrstat.write("b.out", '{\n"a": 1}'), stdin=b'{"a":1}')
    arrstat.run("compare", "-", arrstat.write("b.out", "[1, 2]"), "--format=json", stdin=b"[1.0,2]")
    assert "a.npy" in arrstat.error("compare", arrstat.write("a.npy", np.ones(2)), "b.jsonl.gz")
