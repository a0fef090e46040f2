"""What the parts of the benchmark share. A part is a module with a docstring and a function run(bench)."""

import functools
import importlib.util
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time

import numpy as np

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30
# A command is not repeated once its runs have taken this long.
SECONDS_A_COMMAND = 1.0


def median_seconds(action, runs):
    times = []
    while len(times) < runs and sum(times) < SECONDS_A_COMMAND:
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median_low(times)


@functools.cache
def finds_gpu(binary):
    line = [binary, "minmax", "--device", "gpu", "--dtype", "uint8"]
    return subprocess.run(line, input=b"\1", capture_output=True, check=False).returncode == 0


class Bench:
    """A command is a list of words, or a line for the shell. Commands run in the part's own temporary folder."""

    def __init__(self, part, options, folder):
        self.part = part
        self.build = options.build.resolve()
        self.binary = str(self.build / "arrstat")
        self.folder = folder
        self.scale = options.scale
        self.runs = options.runs
        self.save = options.save
        self.cpus = len(os.sched_getaffinity(0))
        self.rng = np.random.default_rng(1)
        self.skipped = set()

    def arrstat(self, *arguments):
        return [self.binary, *map(str, arguments)]

    def python(self, code):
        return [sys.executable, "-c", code]

    def program(self, name):
        """One of the benchmark's own programs, by its path under tests/bench; None if it was not built."""
        path = self.build / "tests" / "bench" / name
        return str(path) if path.exists() else self.skip(name, "not built")

    def piped(self, name, command):
        return f"cat {name} | {shlex.join(command)}"

    def skip(self, what, why):
        if what not in self.skipped:
            print(f"skipped {what}: {why}", flush=True)
        self.skipped.add(what)

    def has_module(self, name):
        return bool(importlib.util.find_spec(name) or self.skip(name, "not installed"))

    def has_program(self, name):
        return bool(shutil.which(name) or self.skip(name, "not installed"))

    def has_gpu(self):
        return bool(finds_gpu(self.binary) or self.skip("the GPU engine", "no usable GPU"))

    def execute(self, command, status=0, stdout=subprocess.PIPE):
        """Returns the finished process. `status` is the one expected, or a tuple of them."""
        done = subprocess.run(
            command, shell=isinstance(command, str), cwd=self.folder, stdout=stdout, stderr=subprocess.PIPE, check=False
        )
        assert done.returncode in np.atleast_1d(status), f"{command}: status {done.returncode}: {done.stderr[-500:]}"
        return done

    def result(self, *arguments, status=0):
        return json.loads(self.execute(self.arrstat(*arguments, "--json"), status).stdout)

    def time(self, command, status=0, runs=None):
        """The median seconds of the whole process, with its output discarded."""
        return median_seconds(lambda: self.execute(command, status, subprocess.DEVNULL), runs or self.runs)

    def time_in_turn(self, *commands, runs):
        """The median seconds of each, taking turns, so that a drift of the machine does not pass for a difference."""
        rounds = [[self.time(command, runs=1) for command in commands] for _ in range(runs)]
        return [statistics.median_low(times) for times in zip(*rounds, strict=True)]

    def time_call(self, action, runs=None):
        """The median seconds of a call in this process, which leaves a peer's start-up out."""
        return median_seconds(action, runs or self.runs)

    def time_streaming(self, *arguments, status=0):
        """The seconds of arrstat's streaming loop as --verbose gives them, which leaves out starting CUDA."""
        notes = self.execute(self.arrstat(*arguments, "--verbose"), status, subprocess.DEVNULL).stderr
        return float(re.search(rb"reduced \d+ bytes in ([\d.]+) ms", notes)[1]) / 1000

    def peak_mib(self, command, piped_file=None):
        """Needs GNU time."""
        line = ["time", "-f", "%M", *command]
        return int(self.execute(self.piped(piped_file, line) if piped_file else line).stderr.split()[-1]) // KIB

    def write_npy(self, name, block, rows):
        """Repeats the rows of `block` until there are `rows`, which is quicker than drawing them all."""
        header = {"descr": block.dtype.str, "fortran_order": False, "shape": (rows, *block.shape[1:])}
        with open(self.folder / name, "wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            for done in range(0, rows, len(block)):
                file.write(block[: rows - done].data)
        return name

    def row(self, name, seconds, peers=None, size=None):
        """Prints arrstat's time, its rate over `size` bytes, and how many times as long each peer took."""
        peers = {peer: taken for peer, taken in (peers or {}).items() if taken is not None}
        rate = f"{size / seconds / 1e9:8.2f} GB/s" if size else " " * 13
        ratios = "".join(f"  {peer} {taken * 1e3:.4g} ms ({taken / seconds:.3g}x)" for peer, taken in peers.items())
        print(f"{name:<52}{seconds * 1e3:10.3f} ms{rate}{ratios}", flush=True)
        if self.save:
            with open(self.save, "a") as file:
                row = {"part": self.part, "name": name, "seconds": seconds, "bytes": size, "peers": peers}
                print(json.dumps(row), file=file)
