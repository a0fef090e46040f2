"""lu as a whole process, and its factorisation alone beside OpenBLAS and cuSOLVER."""

import json
import re
import statistics

import numpy as np

# What a user would write instead. None of these estimates rcond.
PEER_CODE = {
    "numpy": "import numpy; print(numpy.linalg.slogdet(numpy.load('a.npy', mmap_mode='r')))",
    "scipy": (
        "import numpy, scipy.linalg\n"
        "lu, _ = scipy.linalg.lu_factor(numpy.load('a.npy').T, overwrite_a=True, check_finite=False)\n"
        "print(numpy.log(abs(lu.diagonal())).sum())"
    ),
    "cupy": "import numpy, cupy; print(cupy.linalg.slogdet(cupy.asarray(numpy.load('a.npy', mmap_mode='r'))))",
}
NUMPY_SOLVE = "import numpy; numpy.save('x.npy', numpy.linalg.solve(numpy.load('a.npy'), numpy.load('b.npy')))"
OPENBLAS = """
import os, statistics, time
os.environ['OPENBLAS_NUM_THREADS'] = '{threads}'
import numpy, scipy.linalg
a, times = numpy.load('a.npy'), []
for _ in range({runs}):
    copy, began = numpy.array(a, order='F'), time.perf_counter()
    scipy.linalg.lapack.dgetrf(copy, overwrite_a=True)
    times.append(time.perf_counter() - began)
print(statistics.median(times))
"""


def order(bench, n):
    """--scale multiplies the bytes."""
    return max(round(n * bench.scale**0.5), 2)


def write_matrix(bench, n, convert=np.asarray):
    matrix = bench.rng.random((n, n))
    matrix -= 0.5
    np.save(bench.folder / "a.npy", convert(matrix))
    return matrix


def factor_seconds(bench, threads):
    notes = bench.execute(bench.arrstat("lu", "a.npy", "--device", "cpu", "--threads", threads, "--verbose")).stderr
    return float(re.search(rb"factored in ([\d.]+) ms", notes)[1]) / 1000


def beside_openblas(bench, n, runs):
    for threads in sorted({min(2, bench.cpus), bench.cpus}):
        ours = statistics.median(factor_seconds(bench, threads) for _ in range(runs))
        peer = bench.python(OPENBLAS.format(threads=threads, runs=runs))
        peers = {"OpenBLAS": float(bench.execute(peer).stdout)} if bench.has_module("scipy") else {}
        bench.row(f"factorisation, n = {n}, {threads} threads", ours, peers)


def beside_cusolver(bench):
    program = bench.has_gpu() and bench.program("lu/lu-on-card")
    if not program:
        return
    orders = [str(order(bench, n)) for n in (1024, 2048, 4999, 5000, 8192, 8193, 16384, 32768)]
    for row in map(json.loads, bench.execute([program, *orders]).stdout.splitlines()):
        bench.row(f"factorisation, n = {row['n']}, on the card", row["arrstat"], {"cuSOLVER": row["cusolver"]})


def whole_process(bench, n, modules, peer_runs):
    assert bench.result("lu", "a.npy", "--check")["residual"] < 1e-11
    peers = {
        name: bench.time(bench.python(PEER_CODE[name]), runs=peer_runs) for name in modules if bench.has_module(name)
    }
    bench.row(f"lu, n = {n}", bench.time(bench.arrstat("lu", "a.npy")), peers)


def solving(bench, matrix):
    n = len(matrix)
    for sides in (1, 1000):
        b = bench.rng.random((n, sides))
        np.save(bench.folder / "b.npy", b)
        ours = bench.time(bench.arrstat("lu", "a.npy", "--solve", "b.npy", "-o", "x.npy"), runs=3)
        assert np.allclose(matrix @ np.load(bench.folder / "x.npy")[:, -1], b[:, -1], atol=1e-6)
        peers = {"numpy": bench.time(bench.python(NUMPY_SOLVE), runs=1)}
        bench.row(f"lu --solve, n = {n}, {sides} right-hand sides", ours, peers)


def neighbours(bench, n):
    for what, size, convert in (
        ("float64", n - 1, np.asarray),
        ("Fortran order", n, np.asfortranarray),
        ("float32", n, np.float32),
    ):
        write_matrix(bench, size, convert)
        bench.row(f"lu, n = {size}, {what}", bench.time(bench.arrstat("lu", "a.npy"), runs=3))


def run(bench):
    beside_cusolver(bench)
    write_matrix(bench, 1000)
    beside_openblas(bench, 1000, 9)
    if bench.has_gpu() and bench.has_module("cupy"):
        bench.execute(bench.python(PEER_CODE["cupy"]))  # its first run compiles kernels
    n = order(bench, 5000)
    matrix = write_matrix(bench, n)
    beside_openblas(bench, n, 3)
    whole_process(bench, n, ["numpy", "scipy", *["cupy"] * bench.has_gpu()], 3)
    if bench.has_gpu():
        bench.row(f"lu, n = {n}, --device gpu", bench.time(bench.arrstat("lu", "a.npy", "--device", "gpu"), runs=3))
    solving(bench, matrix)
    neighbours(bench, n)
    if bench.has_gpu():
        n = order(bench, 16384)
        write_matrix(bench, n)
        whole_process(bench, n, ["scipy", "cupy"], 1)  # NumPy is slower than either, and would take long
