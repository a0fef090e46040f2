"""--shard and merge."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from format_files import delimited

SMALL_CHUNKS = {"ARRSTAT_CHUNK_BYTES": "3000"}
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture
def inputs(arrstat):
    rng = np.random.default_rng(8)
    array = rng.normal(size=(2003, 3)) * 10.0 ** rng.uniform(-30, 30, (2003, 3))
    array[rng.random(array.shape) < 0.02] = np.nan
    array[7] = 0
    rows = [f'{i if i != 1500 else 0.5},"a\n1,2,3",{2**60 + i},{x!r}\n' for i, x in enumerate(array[:, 0].tolist())]
    text = "late,note,id,v\n" + "".join(rows)
    arrstat.write("a.npy", array)
    arrstat.write("f.npy", np.asfortranarray(array.astype("float32")))
    arrstat.write("inf.npy", np.array([np.inf, *range(1000), -np.inf]))
    arrstat.write("a.csv", text)
    arrstat.write("b.csv", text.replace("\n1900,", "\n1901,"))
    arrstat.write("a.csv.gz", gzip.compress(text.encode()))
    return arrstat


def shard(arrstat, line, count, **options):
    def one(index):
        done = arrstat.run(
            *line, "--shard", f"{index}/{count}", "--threads", 1 + index % 3, env=SMALL_CHUNKS, **options
        )
        return arrstat.write(f"part{index}", done.stdout)

    return [one(index) for index in reversed(range(count))]


@pytest.mark.parametrize("count", [1, 4, 50])
@pytest.mark.parametrize(
    ("job", "status"),
    [
        ("minmax a.npy", 0),
        ("minmax f.npy --by row", 0),
        ("minmax a.csv --by column", 0),
        ("colsum a.npy -c 2,0", 0),
        ("colsum inf.npy", 0),
        ("colsum a.csv", 0),
        ("colsum a.csv.gz --by row", 0),
        ("colsum --concat a.npy a.npy a.npy", 0),
        ("minmax --concat a.csv b.csv", 0),
        ("mean3 a.npy --pair f.npy", 0),
        ("mean3 a.csv --pair a.csv.gz", 0),
        ("compare a.npy f.npy --rtol 1e-8", 1),
        ("compare a.csv b.csv", 1),
    ],
)
def test_merge_prints_what_one_run_does(inputs, job, status, count):
    parts = shard(inputs, job.split(), count)
    for form in ([], ["--json"]):
        whole = inputs.run(*job.split(), *form, status=status)
        merged = inputs.run("merge", *parts, *form, status=status)
        assert (merged.stdout, merged.stderr) == (whole.stdout, whole.stderr)


def write_part(arrstat, name, array):
    if name.endswith(".npy"):
        return arrstat.write(name, array)
    text = delimited(array).encode()
    return arrstat.write(name, gzip.compress(text) if name.endswith(".gz") else text)


@pytest.mark.parametrize("count", [2, 5, 7])
@pytest.mark.parametrize("suffixes", ["npy npy", "csv csv.gz", "npy csv", "csv npy"])
def test_joined_files_of_unlike_sizes_and_types(arrstat, suffixes, count):
    rng = np.random.default_rng(3)
    parts = [rng.integers(-5, 5, (rows, 3)).astype("int8") for rows in (300, 1, 700, 90, 40)]
    parts[2], parts[3] = np.asfortranarray(parts[2].astype("uint16")), parts[3] * 1.5
    names = [write_part(arrstat, f"{i}.{suffixes.split()[i % 2]}", part) for i, part in enumerate(parts)]
    scopes = [f"{command} --by {by}" for command in ("minmax", "colsum") for by in ("all", "column", "row")]
    for job in [*scopes, "minmax -c 2,0", "mean3"]:
        line = [*job.split(), "--concat", *names]
        assert arrstat.text("merge", "--json", *shard(arrstat, line, count)) == arrstat.text(*line, "--json")


@pytest.mark.parametrize("shape", [(3,), (0, 3), (2, 0, 3), (0, 2, 3)])
def test_one_point_or_none(arrstat, shape):
    line = ["mean3", arrstat.write("a.npy", np.ones(shape))]
    assert arrstat.text("merge", "--json", *shard(arrstat, line, 2)) == arrstat.text(*line, "--json")


def test_joined_scans_keep_their_shape(arrstat):
    scans = np.random.default_rng(3).integers(-3, 3, (4, 6, 5, 3))
    names = [arrstat.write(f"{i}.npy", scan) for i, scan in enumerate(scans)]
    whole = arrstat.write("whole.npy", np.concatenate(scans))
    for job in (["mean3"], ["minmax"], ["mean3", "--pair", whole]):
        line = [*job, "--concat", *names]
        assert arrstat.text("merge", "--json", *shard(arrstat, line, 3)) == arrstat.text(*line, "--json")
    point = arrstat.write("point.npy", np.ones(3))
    assert "--shape" in arrstat.error("mean3", "--concat", point, point, "--shard", "0/2")


@pytest.mark.parametrize(
    ("lines", "shares"),
    [([5] * 6, [2, 2, 2]), ([100, 5, 5, 90, 90], [1, 3, 1]), ([900, 5, 5, 5], [1, 1, 2]), ([5, 5, 5, 900], [2, 1, 1])],
)
def test_a_shard_opens_only_its_own_files_and_the_first(arrstat, lines, shares):
    names = [arrstat.write(f"{i}.csv", "1\n" * count) for i, count in enumerate(lines)]
    for index, share in enumerate(shares):
        first = sum(shares[:index])
        own = {0, *range(first, first + share)}
        for i, name in enumerate(names):
            arrstat.write(name, ("1\n" if i in own else "\0\0") * lines[i])
        line = "colsum", "--concat", *names, "--shard", f"{index}/3"
        arrstat.run(*line)
        last = first + share - 1
        arrstat.write(names[last], "\0\0" * lines[last])
        assert arrstat.error(*line).startswith(f"arrstat: {names[last]}: ")


@pytest.mark.parametrize("count", [2, 3])
def test_a_change_to_a_joined_file_is_noticed(arrstat, count):
    for name in "ab":
        np.savez(arrstat.folder / name, x=np.arange(9))
    line = ["colsum", "--concat", "a.npz:x", "b.npz:x"]
    parts = shard(arrstat, line, count)
    np.savez(arrstat.folder / "b", x=np.arange(9) + 1)
    os.utime(arrstat.folder / "b.npz", (1, 1))
    arrstat.write("part1", arrstat.run(*line, "--shard", f"1/{count}", env=SMALL_CHUNKS).stdout)
    assert "another input" in arrstat.error("merge", *parts)


@pytest.mark.parametrize("names", [("-", "a.npy"), ("a.npy", "-")])
def test_a_pipe_among_joined_files_is_told_apart(inputs, names):
    content = (inputs.folder / "a.npy").read_bytes()
    line = ["colsum", "--concat", *names]
    parts = shard(inputs, line, 2, stdin=content)
    assert inputs.text("merge", *parts) == inputs.text(*line, stdin=content)
    other = inputs.run(*line, "--shard", "0/2", stdin=content[:-8] + bytes(8), env=SMALL_CHUNKS)
    inputs.write("part0", other.stdout)
    assert "another input" in inputs.error("merge", *parts)


def test_pipes_are_sharded_and_told_apart(inputs):
    text = (inputs.folder / "a.csv").read_bytes()
    parts = shard(inputs, ["colsum"], 3, stdin=text)
    joined = b"".join((inputs.folder / part).read_bytes() for part in parts)
    assert inputs.text("merge", stdin=joined) == inputs.text("colsum", stdin=text)
    other = inputs.run("colsum", "--shard", "0/3", stdin=text.replace(b"\n1900,", b"\n1901,"), env=SMALL_CHUNKS)
    inputs.write("part0", other.stdout)
    assert "another input" in inputs.error("merge", *parts)


def test_merge_refuses_what_is_not_one_whole_run(inputs):
    parts = shard(inputs, ["colsum", "a.npy"], 3)
    first = (inputs.folder / "part0").read_bytes()

    def with_first(content):
        return inputs.error("merge", "part1", "part2", inputs.write("other", content))

    def rerun(*line):
        return inputs.run(*line, env=SMALL_CHUNKS).stdout

    assert "shard 0/3 is missing" in inputs.error("merge", "part1", "part2")
    assert "shard 2/3 is missing" in inputs.error("merge", "part1", "part0")
    assert "shard 1/3 is repeated" in inputs.error("merge", *parts, "part1")
    assert "is empty" in with_first(b"")
    assert "not a whole partial" in with_first(first[:-20])
    assert "not a whole partial" in with_first(first.replace(b'"state":"0', b'"state":"1'))
    assert "not a whole partial" in with_first(rerun("colsum", "a.npy", "--json"))
    assert "another version" in with_first(first.replace(b'"partial":"', b'"partial":"9'))
    assert "number of shards" in with_first(rerun("colsum", "a.npy", "--shard", "0/4"))
    assert "another command" in with_first(rerun("minmax", "a.npy", "--shard", "0/3"))
    assert "other options" in with_first(rerun("colsum", "a.npy", "--na", "1", "--shard", "0/3"))
    assert "another input" in with_first(rerun("colsum", "f.npy", "--shard", "0/3"))
    changed = inputs.load("a.npy")
    changed[1000, 1] = 1
    os.utime(inputs.folder / inputs.write("a.npy", changed), (1, 1))
    assert "another input" in with_first(rerun("colsum", "a.npy", "--shard", "0/3"))


def test_what_cannot_be_sharded_is_refused(inputs):
    np.savez(inputs.folder / "two.npz", a=[1], b=[2])
    assert "--shard" in inputs.error("lu", "a.npy", "--shard", "0/2")
    assert "--concat" in inputs.error("colsum", "a.npy", "f.npy", "--shard", "0/2")
    assert "NAME" in inputs.error("colsum", "two.npz", "--shard", "0/2")


def test_a_shard_reports_only_its_own_bad_cell(inputs):
    inputs.write("bad.csv", "1\n" * 5000 + "x\n")
    inputs.run("colsum", "bad.csv", "--shard", "0/2", env=SMALL_CHUNKS)
    assert "bad.csv:5001:" in inputs.error("colsum", "bad.csv", "--shard", "1/2", env=SMALL_CHUNKS)


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_gnu_parallel_example(inputs):
    env = inputs.shell_environment(**SMALL_CHUNKS)
    line = [EXAMPLES / "parallel.sh", "6", "colsum", "a.csv"]
    done = subprocess.run(line, cwd=inputs.folder, env=env, capture_output=True, check=True)
    assert done.stdout == inputs.run("colsum", "a.csv", "--json").stdout
