"""The kernels on data that is already on the card, beside CUB and PyTorch."""

from harness import GIB

TORCH_CODE = {
    "minmax all float32": "a.argmin(), a.argmax()",
    "colsum column float32": "a.view(-1, 2048).sum(0, dtype=torch.float64)",
    "compare equal float32": "(a[:half] != b).count_nonzero()",
    "compare tolerance float32": "(~torch.isclose(a[:half], b)).count_nonzero()",
}


def time_torch(bench, size):
    if not bench.has_module("torch"):
        return {}
    import torch

    a = torch.randn(size // 4, device="cuda")
    half = len(a) // 2
    names = {"torch": torch, "a": a, "half": half, "b": a[:half].clone()}

    def finish(code):
        eval(code, names)
        torch.cuda.synchronize()

    return {name: bench.time_call(lambda code=code: finish(code), runs=7) for name, code in TORCH_CODE.items()}


def run(bench):
    if not bench.has_gpu():
        return
    size = int(4 * GIB * bench.scale)
    lines = bench.execute([bench.program("programs/kernels"), str(size)]).stdout.decode().splitlines()
    times = {name: float(seconds) for name, seconds in (line.split("\t") for line in lines)}
    torch_times = time_torch(bench, size)
    for name, seconds in times.items():
        if not name.startswith("CUB"):
            peers = {"CUB sum": times["CUB sum"], "PyTorch": torch_times.get(name)}
            peers["CUB argmin + argmax"] = times["CUB argmin + argmax"] if name == "minmax all float32" else None
            bench.row(name, seconds, peers, size)
