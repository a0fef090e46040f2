"""compare on arrays that differ nowhere and everywhere, exactly and with tolerances, beside NumPy and numdiff."""

import numpy as np
from harness import GIB, MIB
from sweep import TYPES, draw

ASSERT_ALLCLOSE = "import numpy as n; n.testing.assert_allclose(n.load('a.npy'), n.load('b.npy'), rtol=1e-5)"


def nudged(block):
    """Every element moved to a neighbouring value."""
    return (block.view(f"u{block.itemsize}") ^ 1).view(block.dtype)


class Pair:
    """Raw files that repeat a block: a.bin, its copy same.bin, and b.bin, which differs everywhere."""

    def __init__(self, bench, dtype, block, name=None):
        self.bench, self.dtype, self.block, self.name = bench, dtype, block, name or dtype
        self.repeats = max(int(GIB / 2 * bench.scale) // block.nbytes, 1)
        self.write("a.bin", block)
        self.write("same.bin", block)
        self.write("b.bin", nudged(block))

    def write(self, name, block):
        with open(self.bench.folder / name, "wb") as file:
            for _ in range(self.repeats):
                file.write(block.data)

    def row(self, what, other, *options, columns=2048, exact=None):
        bench = self.bench
        count = self.block.size * self.repeats
        rows = count // (columns or count)
        used = rows * (columns or count)
        line = ["compare", "a.bin", other, "--dtype", self.dtype, "--shape", f"{rows},-1", *options]
        line += ["--offset", (count - used) * self.block.itemsize]
        size = 2 * used * self.block.itemsize
        seconds = bench.time(bench.arrstat(*line), status=(0, 1), runs=3)
        copy = self.block.copy()
        numpy = bench.time_call(lambda: np.count_nonzero(self.block != copy), runs=2) * used / self.block.size
        bench.row(f"{self.name} {what}", seconds, {"equal": exact, "NumPy's count": numpy}, size)
        return seconds

    def main_rows(self, *options):
        remark = "".join(f" {option}" for option in options)
        exact = self.row("equal" + remark, "same.bin", *options)
        self.row("different" + remark, "b.bin", *options, exact=exact)
        self.row("different, --rtol" + remark, "b.bin", "--rtol=0.02", *options, exact=exact)
        return exact

    def shape_rows(self, exact):
        for columns in (1, 3, 7, 2048, 1_000_000, None):
            for order in "CF" if columns not in (1, None) else "C":
                what = f"different, {columns or 'a row of all'} columns, {order}"
                self.row(what, "b.bin", "--order", order, columns=columns, exact=exact)
        self.row("different, --map", "b.bin", "--map", exact=exact)

    def check(self):
        got = self.bench.result("compare", "a.bin", "b.bin", "--dtype", self.dtype, status=1)
        assert got["mismatches"] + got["missing"] == self.block.size * self.repeats
        if self.bench.has_gpu() and self.name == "float32":
            assert got == self.bench.result("compare", "a.bin", "b.bin", "--dtype=f32", "--device=gpu", status=1)


def special_data(bench):
    block = draw(bench.rng, "float32")
    holes = np.where(bench.rng.random(block.size) < 0.01, np.nan, block).astype("float32")
    Pair(bench, "float32", holes, "float32 1% NaN").main_rows()
    # The error grows along the whole file, so that every piece holds a new worst one.
    rising = Pair(bench, "float32", block, "float32 sorted")
    values = np.linspace(1, 1000, block.size * rising.repeats, dtype="float32")
    values.tofile(bench.folder / "a.bin")
    (values * (1 + values * np.float32(1e-4))).tofile(bench.folder / "b.bin")
    rising.row("different", "b.bin")


def binary_files(bench):
    block = draw(bench.rng, "float32").reshape(-1, 2048)
    rows = max(int(GIB / 2 * bench.scale) // block.nbytes, 1) * len(block)
    size = 2 * rows * block[0].nbytes
    bench.write_npy("a.npy", block, rows)
    bench.write_npy("b.npy", nudged(block), rows)
    line = bench.arrstat("compare", "a.npy", "b.npy", "--rtol=1e-5")
    peers = {"assert_allclose": bench.time(bench.python(ASSERT_ALLCLOSE), runs=1)}
    bench.row("float32 .npy, --rtol", bench.time(line), peers, size)
    if bench.has_gpu():
        streaming = bench.time_streaming(*line[1:], "--device", "gpu")
        copy = float(bench.execute([bench.program("programs/bare_gpu"), "a.npy", "b.npy"]).stdout)
        bench.row("float32 .npy, --rtol, GPU, CUDA started", streaming, {"bare ring": copy}, size)
    bench.write_npy("b.npy", nudged(block).astype("float64"), rows)
    bench.row("float32 against float64, --rtol", bench.time(line), size=size * 3 // 2)
    np.save(bench.folder / "b.npy", np.asfortranarray(np.load(bench.folder / "a.npy", mmap_mode="r")[: rows // 4]))
    bench.write_npy("a.npy", block, rows // 4)
    bench.row("float32 against Fortran order", bench.time(line), size=size // 4)


def text_files(bench):
    values = bench.rng.standard_normal((max(int(MIB * bench.scale) // 32, 1), 8))
    np.savetxt(bench.folder / "a.txt", values, "%.15g")
    np.savetxt(bench.folder / "b.txt", values * (1 + 1e-10), "%.15g")
    size = 2 * (bench.folder / "a.txt").stat().st_size
    numdiff = bench.has_program("numdiff") and bench.time(["numdiff", "-r", "1e-9", "a.txt", "b.txt"], runs=1)
    seconds = bench.time(bench.arrstat("compare", "a.txt", "b.txt", "--rtol=1e-9"))
    bench.row("text, --rtol", seconds, {"numdiff": numdiff or None}, size)


def run(bench):
    for dtype in TYPES:
        pair = Pair(bench, dtype, draw(bench.rng, dtype))
        pair.check()
        exact = pair.main_rows()
        if dtype == "float32":
            pair.shape_rows(exact)
        if dtype in ("uint8", "float32"):
            pair.main_rows("--threads=1")
    special_data(bench)
    binary_files(bench)
    text_files(bench)
