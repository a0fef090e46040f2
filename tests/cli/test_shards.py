"""--shard and merge."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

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
    path = f"{Path(inputs.binary).parent}:{os.environ['PATH']}"
    line = [EXAMPLES / "parallel.sh", "6", "colsum", "a.csv"]
    done = subprocess.run(
        line, cwd=inputs.folder, env=os.environ | SMALL_CHUNKS | {"PATH": path}, capture_output=True, check=True
    )
    assert done.stdout == inputs.run("colsum", "a.csv", "--json").stdout
