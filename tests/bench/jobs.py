"""minmax, colsum, mean3 and compare as whole processes, small and large, from a file and a pipe."""

import os
import shutil

import numpy as np
from harness import GIB, MIB

# What a user would write instead; `xp` is NumPy or CuPy.
PEER_CODE = {
    "minmax": "a = load(0); print(a.argmin(), a.argmax())",
    "colsum": "a = load(0); print(a.sum(0, dtype='f8' if a.dtype.kind == 'f' else 'i8'))",
    "mean3": (
        "sets = [load(i).reshape(-1, 3) for i in range(len(files))]; keep = sets[0].any(1)\n"
        "for a in sets[1:]: keep &= a.any(1)\n"
        "print([a[keep].mean(0, dtype='f8') for a in sets])"
    ),
    "compare": "print(xp.count_nonzero(load(0) != load(1)))",
}


def peer(bench, module, command, files):
    if not bench.has_module(module):
        return None
    start = f"import numpy, {module} as xp; files = {files}\n"
    load = "def load(i): return xp.asarray(numpy.load(files[i], mmap_mode='r'))\n"
    return bench.time(bench.python(start + load + PEER_CODE[command]), runs=3)


def words(command, files):
    return [command, files[0], "--pair", files[1]] if command == "mean3" and len(files) > 1 else [command, *files]


def check(bench, command, files, block):
    """The files repeat `block` a whole number of times, so NumPy need only read that."""
    got = bench.result(*words(command, files))
    if command == "minmax":
        assert got["argmax"] == list(np.unravel_index(block.argmax(), block.shape)) and got["min"] == block.min()
    elif command == "colsum":
        assert np.allclose([column["mean"] for column in got["columns"]], block.mean(0, dtype="f8"), 1e-12, 1e-12)
    elif command == "mean3":
        points = block.reshape(-1, 3)
        assert np.allclose(got["mean"], points[points.any(1)].mean(0, dtype="f8"), 1e-12, 1e-12)
    else:
        assert got["status"] == "equal"
    if bench.has_gpu():
        assert bench.result(*words(command, files), "--device", "gpu") == got


def make(bench, command, block, rows, copies):
    files = [bench.write_npy("a.npy", block, rows)]
    if copies == 2:
        files.append(shutil.copy(bench.folder / "a.npy", bench.folder / "b.npy").name)
    check(bench, command, files, block)
    return files, sum(os.path.getsize(bench.folder / file) for file in files)


def points(bench, *shape):
    block = bench.rng.standard_normal((*shape, 3), "float32")
    block[bench.rng.random(shape) < 0.1] = 0
    return block


def small_jobs(bench):
    jobs = [
        ("minmax", "33,554,432 float32", bench.rng.standard_normal(1 << 25, "float32"), 1),
        ("minmax", "2 MiB of float32", bench.rng.standard_normal(MIB // 2, "float32"), 1),
        ("mean3", "two sets of 160x160 points", points(bench, 160, 160), 2),
        ("mean3", "2 MiB of points", points(bench, 2 * MIB // 12), 1),
        ("compare", "307,712 int32", bench.rng.integers(0, 256, 307_712, "int32"), 2),
        ("colsum", "512x2048 uint16", bench.rng.integers(0, 1 << 16, (512, 2048), "uint16"), 1),
    ]
    for command, what, block, copies in jobs:
        files, size = make(bench, command, block, len(block), copies)
        line = bench.arrstat(*words(command, files))
        bench.row(
            f"{command}, {what}", bench.time(line, runs=31), {"NumPy": peer(bench, "numpy", command, files)}, size
        )
        if bench.has_gpu() and "2 MiB" not in what:
            start = {"starting CUDA": bench.time([bench.program("programs/bare_gpu")], runs=3)}
            bench.row(f"{command}, {what}, GPU", bench.time([*line, "--device", "gpu"], runs=3), start)


def large_job(bench, command, block, copies):
    rows = max(int(4 * GIB * bench.scale) // copies // block.nbytes, 1) * len(block)
    files, size = make(bench, command, block, rows, copies)
    name = f"{command}, {size / GIB:.2g} GiB of float32"
    line = bench.arrstat(*words(command, files))
    seconds, scan = bench.time_in_turn(line, [bench.program("programs/bare_scan"), *files], runs=31)
    peers = {"bare scan": scan, "NumPy": peer(bench, "numpy", command, files)}
    if bench.has_gpu():
        peers["CuPy"] = peer(bench, "cupy", command, files)
    bench.row(name, seconds, peers, size)
    if bench.has_gpu():
        bench.row(f"{name}, GPU", bench.time([*line, "--device", "gpu"], runs=2), size=size)
        copy = float(bench.execute([bench.program("programs/bare_gpu"), *files]).stdout)
        streaming = bench.time_streaming(*line[1:], "--device", "gpu")
        bench.row(f"{name}, GPU, CUDA started", streaming, {"bare ring": copy}, size)


def pipes(bench):
    block = bench.rng.standard_normal((4096, 2048), "float32")
    bench.write_npy("a.npy", block, max(int(GIB * bench.scale) // block[0].nbytes, 1))
    size = os.path.getsize(bench.folder / "a.npy")
    cat = {"cat | cat": bench.time("cat a.npy | cat")}
    for command in ("minmax", "colsum"):
        bench.row(f"{command}, pipe", bench.time(bench.piped("a.npy", bench.arrstat(command))), cat, size)


def run(bench):
    small_jobs(bench)
    table = bench.rng.standard_normal((8192, 2048), "float32")
    large_job(bench, "minmax", table, 1)
    large_job(bench, "colsum", table, 1)
    large_job(bench, "compare", table, 2)
    (bench.folder / "b.npy").unlink()
    large_job(bench, "mean3", points(bench, 4 * MIB), 1)
    pipes(bench)
