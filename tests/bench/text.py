"""colsum of text tables, beside DuckDB, Polars, PyArrow and GNU datamash. The libraries' start-up is left out."""

import importlib
import os
import re
from dataclasses import dataclass
from fractions import Fraction

SIZE = 10**9
BLOCK_CELLS = 100_000
# datamash takes seconds for what the others read in a blink.
DATAMASH_SHARE = 20


def fixed(rng, count):
    return [f"{x:.4f}" for x in rng.uniform(-9999, 9999, count)]


def shortest(rng, count):
    return list(map(repr, rng.normal(size=count).tolist()))


def exponents(rng, count):
    return [f"{x:.6e}" for x in rng.normal(size=count) * 10.0 ** rng.integers(-9, 9, count)]


def integers(rng, count):
    return list(map(str, rng.integers(-(10**6), 10**6, count)))


@dataclass
class Table:
    name: str
    spell: object = fixed
    columns: int = 8
    delimiter: str = ","
    line_break: str = "\n"
    labels: tuple = ()
    picked: tuple = ()
    share: float = 1  # of SIZE
    on_gpu: bool = False
    peers: tuple = ("duckdb", "polars", "pyarrow")

    def write(self, bench, size):
        """Repeats one block of rows, which is quicker than spelling them all, and checks one sum."""
        cells = self.spell(bench.rng, BLOCK_CELLS)
        rows = [cells[at : at + self.columns] for at in range(0, BLOCK_CELLS, self.columns)]
        for row in rows if self.labels else ():
            row[0] = bench.rng.choice(self.labels)
        block = "".join(self.delimiter.join(row) + self.line_break for row in rows).encode()
        path = bench.folder / "table.csv"
        with open(path, "wb") as file:
            file.write((self.delimiter.join(f"c{i}" for i in range(self.columns)) + self.line_break).encode())
            repeats = max(round(size / len(block)), 1)
            file.writelines([block] * repeats)
        last = int(self.summed[-1][1:])
        exact = sum(Fraction(float(row[last])) for row in rows) * repeats
        (got,) = bench.result("colsum", path, "--columns", last, "--device", "cpu")["columns"]
        assert got["sum"] == float(exact), f"{self.name}: the sum is wrong"
        return str(path)

    @property
    def summed(self):
        return [f"c{i}" for i in self.picked or range(bool(self.labels), self.columns)]


PLAIN = Table("8 columns of -1234.5678", on_gpu=True)
TABLES = [
    PLAIN,
    Table("17-digit floats", shortest, on_gpu=True),
    Table("exponents", exponents),
    Table("integers", integers),
    Table("blank-separated", delimiter=" "),
    Table("CRLF", line_break="\r\n"),
    Table("1 column", columns=1),
    Table(
        "5,000 columns", columns=5000, share=0.25, peers=("polars", "pyarrow")
    ),  # DuckDB takes 20 times as long as Polars
    Table("quoted text", labels=('"North, Bay"', '"the ""old"" pier"', '"South"')),
    Table("--columns, 2 of 8", picked=(1, 5)),
]


def with_duckdb(duckdb, table, path):
    sums = ", ".join(f"sum({name})" for name in table.summed)
    return duckdb.sql(f"select {sums} from read_csv('{path}', delim='{table.delimiter}', header=true)").fetchall()


def with_polars(polars, table, path):
    return polars.scan_csv(path, separator=table.delimiter).select(table.summed).sum().collect()


def with_pyarrow(pyarrow, table, path):
    csv, compute = (importlib.import_module(f"{pyarrow.__name__}.{part}") for part in ("csv", "compute"))
    options = dict(
        parse_options=csv.ParseOptions(delimiter=table.delimiter),
        convert_options=csv.ConvertOptions(include_columns=table.summed),
    )
    return [compute.sum(column) for column in csv.read_csv(path, **options).columns]


PEERS = {"duckdb": with_duckdb, "polars": with_polars, "pyarrow": with_pyarrow}


def time_peers(bench, table, path):
    modules = {name: importlib.import_module(name) for name in table.peers if bench.has_module(name)}
    return {
        name: bench.time_call(lambda name=name: PEERS[name](modules[name], table, path), runs=2) for name in modules
    }


def time_one_thread(bench):
    path = PLAIN.write(bench, SIZE * bench.scale / DATAMASH_SHARE)
    size = os.path.getsize(path)
    datamash = f"cat {path} | datamash -t, --header-in sum 1-8"
    peers = {"datamash": bench.time(datamash)} if bench.has_program("datamash") else {}
    colsum = bench.arrstat("colsum", "--device", "cpu")
    bench.row("text, one thread", bench.time([*colsum, "--threads", "1", path]), peers, size)
    bench.row("text, one thread, a pipe", bench.time(bench.piped(path, [*colsum, "--threads", "1"])), peers, size)
    bench.row("text, a pipe", bench.time(bench.piped(path, colsum)), peers, size)


def time_gpu(bench, table, path):
    """Leaves out starting CUDA. The first file also pays for pinning the ring."""
    notes = bench.execute(bench.arrstat("colsum", path, path, "--device", "gpu", "--verbose")).stderr
    times = re.findall(rb"reduced \d+ bytes in ([\d.]+) ms", notes)
    for which, taken in zip(("first", "next"), times, strict=True):
        bench.row(f"text, {table.name}, GPU, {which} file", float(taken) / 1000, size=os.path.getsize(path))


def run(bench):
    for table in TABLES:
        path = table.write(bench, SIZE * bench.scale * table.share)
        size = os.path.getsize(path)
        colsum = ["colsum", path, *(["--columns", ",".join(table.summed)] if table.picked else [])]
        seconds = bench.time(bench.arrstat(*colsum, "--device", "cpu"))
        bench.row(f"text, {table.name}", seconds, time_peers(bench, table, path), size)
        if table.on_gpu and bench.has_gpu():
            time_gpu(bench, table, path)
    time_one_thread(bench)
