"""Failed writes, reads, allocations and GPUs, and signals: one line, status 2, no result, and no stray file."""

import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import skip_under_sanitizer

HERE = Path(__file__).parent
# Each writes over 200 bytes to the name that follows it.
WRITERS = [
    ("colsum", "a.npy", "-o"),
    ("minmax", "a.npy", "--by", "row", "-p", "max", "-o"),
    ("lu", "a.npy", "--solve", "b.npy", "-o"),
    ("lu", "a.npy", "--factors"),
    ("lu", "a.npy", "--pivots"),
    ("lu", "a.npy", "--perm"),
    ("compare", "a.npy", "b.npy", "--junit"),
]
each_writer = pytest.mark.parametrize("writer", WRITERS, ids=" ".join)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def matrices(arrstat):
    rng = np.random.default_rng(9)
    arrstat.write("a.npy", rng.random((150, 150)))
    arrstat.write("b.npy", rng.random((150, 150)))


def small_file_limit():
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))


@each_writer
@pytest.mark.parametrize("name", ["out.npy", "out.csv"])
def test_limit_on_file_size_leaves_the_old_file(arrstat, matrices, writer, name):
    arrstat.write(name, "precious")
    before = files_in(arrstat.folder)
    message = arrstat.error(*writer, name, "--device", "cpu", preexec_fn=small_file_limit)
    assert message.startswith(f"arrstat: {name}: cannot write: File too large")
    assert files_in(arrstat.folder) == before


@each_writer
def test_full_disk(arrstat, matrices, writer):
    (arrstat.folder / "full.npy").symlink_to("/dev/full")
    assert "full.npy: cannot write: No space left" in arrstat.error(*writer, "full.npy")


@each_writer
def test_output_that_is_an_input_under_any_name(arrstat, matrices, writer):
    (arrstat.folder / "soft.npy").symlink_to("a.npy")
    os.link(arrstat.folder / "a.npy", arrstat.folder / "hard.npy")
    before = files_in(arrstat.folder)
    for name in ["./a.npy", "soft.npy", "hard.npy", *(["b.npy"] if "b.npy" in writer else [])]:
        assert "would replace an input" in arrstat.error(*writer, name)
    assert files_in(arrstat.folder) == before


def test_every_kind_of_input_is_protected(arrstat, matrices):
    arrstat.write("list.txt", "a.npy\n")
    arrstat.write("old/a.npy", np.arange(3))
    np.savez(arrstat.folder / "c.npz", x=np.arange(3))
    for line in [
        ("colsum", "--files-from", "list.txt", "-o", "list.txt"),
        ("colsum", "--files-from", "list.txt", "-o", "a.npy"),
        ("mean3", "a.npy", "--pair", "b.npy", "-p", "mean", "-o", "b.npy"),
        ("compare", "c.npz:x", "a.npy", "--junit", "c.npz"),
        ("compare", "old", "old", "--junit", "old/a.npy"),
    ]:
        assert "would replace an input" in arrstat.error(*line)
    with open(arrstat.folder / "a.npy", "rb") as redirected:
        done = subprocess.run([arrstat.binary, "colsum", "-o", "a.npy"], stdin=redirected, cwd=arrstat.folder)
    assert done.returncode == 2


def test_two_outputs_of_one_name(arrstat, matrices):
    (arrstat.folder / "link.npy").symlink_to("new.npy")
    for name in ("./new.npy", "link.npy"):
        assert "both --factors and --perm" in arrstat.error("lu", "a.npy", "--factors", "new.npy", "--perm", name)
    assert not (arrstat.folder / "new.npy").exists()


@each_writer
def test_unwritable_output_is_refused_before_the_input_is_read(arrstat, writer):
    (arrstat.folder / "folder.npy").mkdir()
    (arrstat.folder / "loop.npy").symlink_to("loop.npy")
    for name in ("absent/out.npy", "folder.npy", "loop.npy"):
        assert f"{name}: cannot write" in arrstat.error(*writer, name)


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "minmax a.npy",
        "minmax a.npy b.npy a.npy --json",
        "colsum a.npy --shape -1 --by row",
        "colsum a.npy -o -",
        "colsum a.npy --plot",
        "colsum a.npy --shard 0/2",
        "compare a.npy b.npy",
        "lu a.npy",
        "lu a.npy --solve b.npy",
    ],
)
def test_failed_standard_output(arrstat, matrices, line):
    with open("/dev/full", "wb") as full:
        assert "standard output: cannot write: No space left" in arrstat.error(*line.split(), stdout=full)
    assert "standard output" in arrstat.error(*line.split(), "--device", "cpu", preexec_fn=lambda: os.close(1))


def test_a_report_for_ci_records_a_result_that_could_not_be_printed(arrstat, matrices):
    with open("/dev/full", "wb") as full:
        arrstat.error("compare", "a.npy", "a.npy", "--junit", "out.xml", stdout=full)
    assert 'tests="1" failures="0" errors="1"' in (arrstat.folder / "out.xml").read_text()


@pytest.mark.parametrize("restore_signals", [True, False])
def test_closed_pipe_is_quiet(arrstat, restore_signals):
    line = [arrstat.binary, "colsum", "--by", "row", arrstat.write("a.npy", np.zeros(200_000))]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, cwd=arrstat.folder, restore_signals=restore_signals, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_no_temporary_file(arrstat, number):
    arrstat.write("a.npy", np.zeros(3_000_000, "int8"))
    line = [arrstat.binary, "colsum", "--by", "row", "-p", "mean", "a.npy", "-o", "out.csv", "--threads", "3"]

    def is_writing():
        return any(name.startswith(".arrstat-") for name in os.listdir(arrstat.folder))

    # It is looked at only while it is stopped, so that the signal is known to come in mid-write.
    with subprocess.Popen(
        line, cwd=arrstat.folder, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        while True:
            os.kill(process.pid, signal.SIGSTOP)
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            if is_writing():
                break
            os.kill(process.pid, signal.SIGCONT)
            time.sleep(0.001)
        os.kill(process.pid, number)
        os.kill(process.pid, signal.SIGCONT)
        assert process.wait() == -number
    assert os.listdir(arrstat.folder) == ["a.npy"]


def test_threads_fit_under_a_limit_on_addresses(arrstat):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    skip_under_sanitizer()
    arrstat.write("a.csv", "1.5,2\n" * 4_000_000)
    got = arrstat.text("colsum", "a.csv", "--threads=16", "--device=cpu", "-p", "sum", preexec_fn=limit)
    assert got.split() == ["6000000.0", "8000000"]


@pytest.fixture
def samples(arrstat):
    shutil.copytree(HERE.parents[1] / "data", arrstat.folder, dirs_exist_ok=True)
    arrstat.write("list", "frame0.npy\nframe1.npy\n")
    arrstat.write("wild.npy", np.array([[1e300, 1], [1e-300, 2], [1, 3]]))
    arrstat.write("weather.csv.gz", gzip.compress((arrstat.folder / "weather.csv").read_bytes()))
    arrstat.write("frame.npy.gz", gzip.compress((arrstat.folder / "frame0.npy").read_bytes()))
    # A frame of one stored block.
    arrstat.write("a.csv.zst", b"\x28\xb5\x2f\xfd\x20\x04\x21\x00\x00" + b"1,2\n")
    np.savez_compressed(arrstat.folder / "a.npz", records=np.ones(3, [("x", "f4"), ("y", "i2")]))
    header = json.dumps({"w": {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]}}).encode()
    arrstat.write("a.safetensors", len(header).to_bytes(8, "little") + header + b"\1\2")
    arrstat.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 1.5\n2 1 3\n")
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    arrstat.write("a.ply", f"ply\nformat ascii 1.0\nelement vertex 1\n{properties}end_header\n1 2 3\n")
    fields = "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 1\nHEIGHT 1\nPOINTS 1\n"
    arrstat.write("a.pcd", fields.encode() + b"DATA binary\n" + np.ones(3, "f4").tobytes())
    for side, value in (("new", 1.5), ("old", 2.5)):
        arrstat.write(f"{side}/a.json", json.dumps({"list": [value, "text"]}))
    arrstat.write("partials", "".join(arrstat.text("colsum", "wild.npy", "--shard", f"{i}/2") for i in range(2)))


@pytest.mark.parametrize(
    "line",
    [
        "info weather.csv",
        "minmax weather.csv.gz --by row --json",
        "minmax a.csv.zst",
        "minmax signal.bin --dtype f32 --na 5",
        "minmax a.npz",
        "minmax a.safetensors",
        "colsum wild.npy -o out.csv",
        "colsum frame0.npy --plot",
        "colsum wild.npy --shard 1/2",
        "colsum --stack --files-from list -o out.npy",
        "colsum --stack weather.csv weather.csv.gz",
        "colsum --concat frame0.npy frame.npy.gz -c 3,1",
        "colsum --concat weather.csv weather.csv.gz",
        "merge partials",
        "mean3 a.ply --pair a.pcd",
        "lu a.mtx --factors out.npy",
        "lu matrix.csv --solve rhs.csv",
        "compare actual.npy expected.npy --map",
        "compare actual.npy expected.npy --junit out.xml",
        "compare weather.csv weather.csv.gz --json",
        "compare new/a.json old/a.json",
        "compare new old --json",
    ],
)
def test_any_allocation_may_fail(arrstat, samples, failing_allocator, line):
    inputs = set(os.listdir(arrstat.folder))

    def run(doomed):
        done = failing_allocator(doomed, *line.split(), "--threads", "2")
        written = {}
        for name in set(os.listdir(arrstat.folder)) - inputs:
            written[name] = (arrstat.folder / name).read_bytes()
            (arrstat.folder / name).unlink()
        return (done.returncode, done.stdout, written), done.stderr.splitlines()

    right, (*notes, count) = run(0)
    assert right[0] in (0, 1)
    refusals = 0
    for doomed in range(1, int(count) + 1):
        outcome, messages = run(doomed)
        if outcome == right:
            continue
        refusals += 1
        errors = [message for message in messages if message not in notes]
        status, printed, written = outcome
        assert (status, printed, len(errors)) == (2, b"", 1), (doomed, messages)
        # A report for CI records the error; any other file is whole, if the failure came after it.
        assert all(right[2].get(name) == content or name == "out.xml" for name, content in written.items()), doomed
        assert errors[0].startswith(b"arrstat: ")
    assert refusals


@pytest.mark.parametrize("line", [("mean3", "--pair"), ("lu", "-p", "status", "--solve")])
def test_a_piped_second_input_serves_one_array(arrstat, line):
    name = arrstat.write("a.npy", np.eye(3))
    piped = (arrstat.folder / name).read_bytes()
    arrstat.run(*line, "-", name, stdin=piped)
    assert "from a pipe takes one array, not 2" in arrstat.error(*line, "-", name, name, stdin=piped)


def test_the_limit_on_json_depth_is_named(arrstat):
    deepest, deeper = (arrstat.write(f"{depth}.json", "[" * depth + "1" + "]" * depth) for depth in (1000, 1001))
    arrstat.run("compare", deepest, deepest)
    assert "nest over 1000 deep" in arrstat.error("compare", deepest, deeper)


@pytest.mark.parametrize("name", ["a.npy", "a.csv"])
@pytest.mark.parametrize("is_cut", [True, False])
def test_input_that_changes_while_mapped(arrstat, name, is_cut):
    rows = 400_000
    path = arrstat.folder / arrstat.write(name, np.ones((rows, 3)) if name == "a.npy" else "1,2,3\n" * rows)
    os.utime(path, (1, 1))
    # The pair's pipe holds the program back, once it has mapped the file.
    line = [arrstat.binary, "mean3", name, "--pair", "-"]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, cwd=arrstat.folder, **streams) as running:
        deadline = time.monotonic() + 60
        while str(path) not in Path(f"/proc/{running.pid}/maps").read_text() and time.monotonic() < deadline:
            time.sleep(0.01)
        with open(path, "r+b") as file:
            file.seek(2_000_000)
            file.truncate() if is_cut else file.write(b"7")
        printed, message = running.communicate(b"4,5,6\n" * rows)
    assert (running.returncode, printed) == (2, b"")
    assert message == f"arrstat: {name}: changed while being read; run again once nothing writes to it\n".encode()


@pytest.mark.parametrize("command", ["colsum", "minmax", "lu"])
@pytest.mark.parametrize("shape", [(2**40, 2**40), (2**20, 2**20), (2, 2**33)])
def test_absurd_sizes_are_refused_under_a_memory_cap(arrstat, command, shape):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    skip_under_sanitizer()
    with open(arrstat.folder / "a.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
        file.write(bytes(64))
    assert "a.npy" in arrstat.error(command, "a.npy", "--device", "cpu", preexec_fn=limit)
    arrstat.error(command, "--device", "cpu", stdin=(arrstat.folder / "a.npy").read_bytes(), preexec_fn=limit)


@pytest.mark.parametrize(
    ("fault", "cause"), [("old", "older than Turing"), ("full", "out of memory"), ("failing", "the GPU failed")]
)
@pytest.mark.parametrize("command", ["colsum", "lu"])
def test_a_bad_gpu_means_the_cpu_or_an_error(arrstat, command, fault, cause):
    faulty = Path(arrstat.binary).parent / "tests" / "arrstat-faulty-gpu"
    if not faulty.exists():
        pytest.skip("built without CUDA")
    # Enough work for one slow thread that the GPU is chosen.
    matrix = np.random.default_rng(1).random((1100, 1100))
    name = arrstat.write("a.npy", matrix) if command == "lu" else arrstat.write("a.csv", "1234.5678,2\n" * 7_000_000)
    right = arrstat.run(command, name, "--device", "cpu").stdout
    arrstat.binary = faulty
    env = {"FAULTY_GPU": fault, "CUDA_VISIBLE_DEVICES": "", "ARRSTAT_ISA": "baseline"}
    done = arrstat.run(command, name, "--device", "auto", "--threads", 1, "--verbose", env=env)
    assert done.stdout == right and cause.encode() in done.stderr
    assert cause in arrstat.error(command, name, "--device", "gpu", env=env)
