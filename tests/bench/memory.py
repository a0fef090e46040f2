"""Peak memory, from a pipe so that no mapped page counts, and time at ten times the size."""

import subprocess

import numpy as np
from harness import GIB
from text import PLAIN


def on_card(bench, command):
    """The most MiB in use on the card while the command runs, sampled every 10 ms."""
    query = "nvidia-smi --id=0 --query-gpu=memory.used --format=csv,noheader,nounits --loop-ms=10"
    with subprocess.Popen(query.split(), stdout=subprocess.PIPE) as sampler:
        samples = [sampler.stdout.readline()]
        bench.execute(command)
        sampler.terminate()
        return max(map(int, samples + sampler.stdout.read().split()))


def report(bench, what, name, *arguments):
    for device in ["cpu", *["gpu"] * bench.has_gpu()]:
        command = bench.arrstat(*arguments, "--device", device)
        card = f", {on_card(bench, [*command, name])} MiB on the card" if device == "gpu" else ""
        print(f"{what}, {device}: {bench.peak_mib(command, name)} MiB{card}", flush=True)


def run(bench):
    if not bench.has_program("time"):
        return
    if bench.has_gpu():
        bare = [bench.program("programs/bare_gpu")]
        print(f"only starting CUDA: {bench.peak_mib(bare)} MiB, {on_card(bench, bare)} MiB on the card")
    block = bench.rng.standard_normal((4096, 2048), "float32")
    bench.write_npy("a.npy", block, max(int(GIB * bench.scale) // block[0].nbytes, 1))
    report(bench, f"colsum of {bench.scale:g} GiB", "a.npy", "colsum")
    for size in np.array([0.3e9, 3e9]) * bench.scale:
        path = PLAIN.write(bench, size)
        what = f"colsum of {size / 1e9:g} GB of text"
        bench.row(what, bench.time(bench.arrstat("colsum", path, "--device", "cpu")), size=size)
        if bench.has_gpu():
            bench.row(f"{what}, GPU, CUDA started", bench.time_streaming("colsum", path, "--device", "gpu"), size=size)
        report(bench, what, path, "colsum")
