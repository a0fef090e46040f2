"""Every type, order, scope and width as whole processes, beside NumPy's rate on an 8 MiB piece without start-up."""

import os

import numpy as np
from harness import GIB, MIB

TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 bfloat16 float32 float64".split()
BLOCK_BYTES = 8 * MIB
LARGE_RESULT = 100_000
MOST_RESULTS = 4_000_000


class Sweep:
    """A raw file that repeats one block, read under any shape and order."""

    def __init__(self, bench, dtype, block, name=None):
        self.bench, self.dtype, self.block, self.name = bench, dtype, block, name or dtype
        self.repeats = max(int(GIB * bench.scale) // block.nbytes, 1)
        self.write(lambda _: block)

    def write(self, block_at):
        with open(self.bench.folder / "a.bin", "wb") as file:
            for i in range(self.repeats):
                file.write(block_at(i).data)

    def numpy_rate(self, command, by, shape, order):
        # NumPy has no bfloat16, and stops at the first True and False without counting.
        if self.dtype == "bfloat16" or (self.dtype, command) == ("bool", "minmax"):
            return None
        long_axis = int(shape[1] > shape[0])
        piece = list(shape)
        piece[long_axis] = min(self.block.size // shape[1 - long_axis], shape[long_axis])
        array = self.block[: piece[0] * piece[1]].reshape(piece, order=order)
        axis = {"all": None, "column": 0, "row": 1}[by]
        argmin, argmax = (np.nanargmin, np.nanargmax) if "NaN" in self.name else (np.argmin, np.argmax)
        actions = {
            "minmax": lambda: (argmin(array, axis), argmax(array, axis)),
            "colsum": lambda: array.sum(axis, "f8" if array.dtype.kind == "f" else "i8"),
            "mean3": lambda: array[array.any(1)].mean(0, "f8"),
        }
        return array.nbytes / self.bench.time_call(actions[command], runs=1)

    def numpy_process(self, command, by, shape, order):
        """For a large result, whose time goes as much to writing it."""
        axis = int(by == "row")
        wide = "f8" if self.block.dtype.kind == "f" else "i8"
        result = f"a.max({axis}).astype('{wide}')" if command == "minmax" else f"a.sum({axis}, '{wide}')"
        load = f"a = numpy.memmap('a.bin', '{self.dtype}', 'r', 0, {shape}, '{order}')"
        return self.bench.time(self.bench.python(f"import numpy; {load}; numpy.save('peer.npy', {result})"), runs=1)

    def row(self, command, by="all", columns=2048, order="C", threads=None, is_cold=False):
        bench = self.bench
        count = self.block.size * self.repeats
        columns = columns or count
        rows = min(count // columns, MOST_RESULTS if by == "row" else count)
        if by == "column" and columns > MOST_RESULTS:
            columns = MOST_RESULTS
        size = rows * columns * self.block.itemsize
        line = [command, "a.bin", "--dtype", self.dtype, "--shape", f"{rows},{columns}", "--order", order]
        line += ["--offset", count * self.block.itemsize - size, *(["--threads", threads] if threads else [])]
        if command != "mean3":
            line += ["--by", by]
        results = {"all": 1, "column": columns, "row": rows}[by]
        if results > LARGE_RESULT:
            line += ["-p", "max" if command == "minmax" else "sum", "-o", "out.npy"]
        if is_cold:
            self.evict()
        seconds = bench.time(bench.arrstat(*line), runs=1 if is_cold else 3)
        name = f"{command} {by} {self.name} {rows}x{columns} {order}" + (f" {threads} threads" if threads else "")
        if results > LARGE_RESULT:
            peers = {"NumPy process": self.numpy_process(command, by, (rows, columns), order)}
        else:
            rate = self.numpy_rate(command, by, (rows, columns), order)
            peers = {"NumPy": rate and size / rate}
        if is_cold:
            self.evict()
            name, peers = name + " cold", {"cat": bench.time(["cat", "a.bin"], runs=1)}
        bench.row(name, seconds, peers, size)

    def evict(self):
        with open(self.bench.folder / "a.bin", "rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def main_rows(self, threads=None):
        self.row("minmax", threads=threads)
        self.row("minmax", "column", threads=threads)
        self.row("colsum", threads=threads)
        self.row("colsum", "column", threads=threads)
        self.row("mean3", columns=3, threads=threads)

    def shape_rows(self):
        for columns in (1, 3, 7, 2048, 1_000_000, None):
            for order in "CF" if columns not in (1, None) else "C":
                for by in ("all", "column", "row"):
                    self.row("minmax", by, columns, order)
                    self.row("colsum", by, columns, order)
        self.row("mean3", columns=3, order="F")

    def check(self):
        got = self.bench.result("minmax", "a.bin", "--dtype", self.dtype)
        if self.dtype != "bfloat16":
            assert got["argmax"] == [np.nanargmax(self.block)] and got["argmin"] == [np.nanargmin(self.block)]


def draw(rng, dtype):
    if dtype == "bfloat16":
        return (rng.standard_normal(BLOCK_BYTES // 2, "float32").view("uint32") >> 16).astype("uint16")
    count = BLOCK_BYTES // np.dtype(dtype).itemsize
    if dtype.startswith("float"):
        return rng.standard_normal(count, "float64" if dtype == "float64" else "float32").astype(dtype)
    return rng.integers(0, 2 if dtype == "bool" else 256, BLOCK_BYTES, "uint8").view(dtype)


def special_data(bench, dtype):
    block = draw(bench.rng, dtype)
    holes = np.where(bench.rng.random(block.size) < 0.01, np.nan, block).astype(dtype)
    Sweep(bench, dtype, holes, f"{dtype} 1% NaN").main_rows()
    wide = (block * 10.0 ** bench.rng.uniform(-30, 30, block.size)).astype(dtype)
    Sweep(bench, dtype, wide, f"{dtype} 60 decades").main_rows()
    steps = np.arange(block.size, dtype=f"u{block.itemsize}") + np.array(1, dtype).view(f"u{block.itemsize}")
    rising = Sweep(bench, dtype, steps.view(dtype), f"{dtype} sorted")
    rising.write(lambda i: steps + i * block.size)
    rising.main_rows()


def run(bench):
    for dtype in TYPES:
        sweep = Sweep(bench, dtype, draw(bench.rng, dtype))
        sweep.check()
        sweep.main_rows()
        if dtype in ("uint8", "float32"):
            sweep.shape_rows()
        if dtype == "float16":
            sweep.main_rows(threads=1)
        if dtype == "float32":
            sweep.main_rows(threads=1)
            sweep.main_rows(threads=2)
            sweep.row("minmax", is_cold=True)
    special_data(bench, "float32")
    special_data(bench, "float64")
