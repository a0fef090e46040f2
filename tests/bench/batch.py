"""many files in one run, and results of millions of rows"""

import numpy as np
from harness import KIB, MIB

EACH_FILE = """
import numpy as np
for name in open("list").read().split():
    array = np.load(name)
    low, high = array.argmin(), array.argmax()
    print(name, array[low], low, array[high], high)
"""
MEAN_FRAME = """
import numpy as np
names = open("list").read().split()
total = np.zeros(np.load(names[0]).shape, "uint32")
for name in names:
    total += np.load(name)
np.save("peer.npy", total / len(names))
"""


def write_files(bench, arrays, count):
    names = [f"{number}.npy" for number in range(count)]
    for number, name in enumerate(names):
        np.save(bench.folder / name, arrays[number % len(arrays)])
    (bench.folder / "list").write_text("\n".join(names))


def small_files(bench):
    count = max(int(10_000 * bench.scale), 1)
    write_files(bench, bench.rng.random((64, 16 * KIB), "float32"), count)
    command = bench.arrstat("minmax", "--files-from", "list")
    found = bench.execute([*command, "-p", "argmax"]).stdout.split()
    assert found == bench.execute(bench.python(EACH_FILE)).stdout.split()[4::5]
    peers = {"NumPy": bench.time(bench.python(EACH_FILE))}
    bench.row(f"minmax of each of {count} files of 64 KiB", bench.time(command), peers, count * 64 * KIB)
    bench.row("the same files under --concat", bench.time([*command, "--concat"]), size=count * 64 * KIB)


def mean_frame(bench):
    count = max(int(2000 * bench.scale), 1)
    write_files(bench, bench.rng.integers(0, 4096, (7, 512, 2048), "uint16"), count)
    options = "colsum", "--stack", "-p", "mean", "-o", "dark.npy"
    command = bench.arrstat(*options, "--files-from", "list")
    seconds, peers = bench.time(command), {"NumPy": bench.time(bench.python(MEAN_FRAME))}
    assert np.array_equal(np.load(bench.folder / "dark.npy"), np.load(bench.folder / "peer.npy"))
    bench.row(f"mean of {count} frames of 512x2048 uint16", seconds, peers, count * 2 * MIB)
    if bench.has_program("time"):
        one = bench.peak_mib(bench.arrstat(*options, "0.npy"))
        print(f"peak memory, mapped input included: {bench.peak_mib(command)} MiB; for one frame, {one} MiB")


def long_results(bench):
    rows = max(int(4_000_000 * bench.scale), 1)
    name = bench.write_npy("tall.npy", bench.rng.normal(size=(100_000, 4)), rows)
    for form in ((), ("--json",), ("-o", "sums.csv"), ("-o", "sums.npy")):
        command = bench.arrstat("colsum", "--by", "row", name, *form)
        bench.row(f"sums of {rows} rows, {' '.join(form) or 'as a table'}", bench.time(command, runs=3))


def run(bench):
    small_files(bench)
    mean_frame(bench)
    long_results(bench)
