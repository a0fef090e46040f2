"""The promise: nothing but the input and the options changes a byte of the output."""

import gzip
import os
import shlex
import subprocess

import numpy as np
import pytest
from format_files import delimited

JOBS = [
    *(f"{command} {name} --by {by}" for command in ("minmax", "colsum") for by in ("all", "column", "row")
      for name in ("wide.npy", "half.npy", "counts.npy", "table.csv")),
    "colsum table.csv.gz",
    "mean3 wide.npy --pair half.npy",
    "mean3 table.csv",
    "compare wide.npy table.csv",
    "compare half.npy wide.npy --rtol 1e-3 --ulp 2",
    "compare counts.npy half.npy",
    "lu matrix.npy --solve rhs.npy --factors f.npy --pivots p.csv -o x.npy",
    "lu tiny.npy --factors f.npy",
]  # fmt: skip


@pytest.fixture
def inputs(arrstat):
    rng = np.random.default_rng(5)
    wide = rng.normal(size=(20_011, 3)) * 10.0 ** rng.uniform(-40, 4, (20_011, 3))
    wide[rng.random(wide.shape) < 0.01] = np.nan
    text = delimited(wide)
    arrstat.write("wide.npy", wide)
    arrstat.write("half.npy", np.asfortranarray(wide.astype(">f2")))
    arrstat.write("counts.npy", rng.integers(-(2**63), 2**63 - 1, wide.shape))
    arrstat.write("table.csv", text)
    arrstat.write("table.csv.gz", gzip.compress(text.encode(), 1))
    arrstat.write("matrix.npy", rng.normal(size=(301, 301)))
    arrstat.write("rhs.npy", rng.normal(size=(301, 5)))
    arrstat.write("tiny.npy", rng.normal(size=(40, 40)) * 1e-310)
    return arrstat


def outcomes(arrstat, program, *options, **environment):
    found = {}
    for job in JOBS:
        line = [*program, *job.split(), "--json", *options]
        done = subprocess.run(line, cwd=arrstat.folder, env=os.environ | environment, capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        written = [path.read_bytes() for path in sorted(arrstat.folder.glob("[fpx].*"))]
        found[job] = (done.returncode, done.stdout, written if job.startswith("lu") else None)
        for path in arrstat.folder.glob("[fpx].*"):
            path.unlink()
    return found


def assert_same(arrstat, found):
    plain = outcomes(arrstat, [arrstat.binary], "--device", "cpu", "--threads", "1")
    assert [job for job in JOBS if found[job] != plain[job]] == []


@pytest.mark.parametrize(("isa", "threads", "chunk"), [("baseline", 2, 9973), ("avx2", 7, 4096), ("avx512", 3, 50_000)])
def test_instruction_sets_threads_and_chunks(inputs, isa, threads, chunk):
    options = "--device", "cpu", "--threads", str(threads)
    assert_same(inputs, outcomes(inputs, [inputs.binary], *options, ARRSTAT_ISA=isa, ARRSTAT_CHUNK_BYTES=str(chunk)))


def test_gpu(inputs):
    probe = subprocess.run([inputs.binary, "minmax", "--device", "gpu"], input=b"1\n", capture_output=True, check=False)
    if probe.returncode and "ARRSTAT_REQUIRE_GPU" not in os.environ:
        pytest.skip(probe.stderr.decode().strip())
    assert_same(inputs, outcomes(inputs, [inputs.binary], "--device", "gpu"))


@pytest.mark.skipif("ARRSTAT_OTHER" not in os.environ, reason="scripts/check-aarch64 runs this")
def test_other_build(inputs):
    assert_same(inputs, outcomes(inputs, shlex.split(os.environ["ARRSTAT_OTHER"])))
