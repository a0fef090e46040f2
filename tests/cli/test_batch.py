"""Many files in one run: lists, order, --concat and --stack."""

import gzip
import os
import resource
import subprocess

import numpy as np
import pytest
from format_files import delimited

rng = np.random.default_rng(8)
SMALL_CHUNKS = {"ARRSTAT_CHUNK_BYTES": "2048"}
REDUCTIONS = [(command, "--by", by) for command in ("minmax", "colsum") for by in ("all", "column", "row")]


def write_all(arrstat, contents, suffix=".npy"):
    return [arrstat.write(f"f{number}{suffix}", content) for number, content in enumerate(contents)]


def pack(arrstat, name):
    return arrstat.write(name + ".gz", gzip.compress((arrstat.folder / name).read_bytes(), 1))


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))


def assert_like_one_file(arrstat, joining, names, whole, *options, lines=REDUCTIONS):
    for line in lines:
        expected = {**arrstat.result(*line, whole, *options), "file": names[0]}
        assert arrstat.result(*line, joining, *names, *options, "--threads", 1) == expected
        assert arrstat.result(*line, joining, *names, *options, "--threads", 5, env=SMALL_CHUNKS) == expected


def test_list_of_files(arrstat):
    names = [arrstat.write(name, np.array([n])) for n, name in enumerate(["a b.npy", "-c.npy", "d\ne.npy"])]
    arrstat.write("list", "a b.npy\r\n\n-c.npy")
    assert arrstat.text("minmax", "--files-from", "list", "-p", "max") == "0\n1\n"
    listed = "\0".join(names).encode() + b"\0"
    assert [r["file"] for r in arrstat.results("minmax", "-0", "--files-from", "-", stdin=listed)] == names
    assert "add -0" in arrstat.error("minmax", "--files-from", "-", stdin=listed)
    assert "names no file" in arrstat.error("minmax", "--files-from", arrstat.write("empty", "\n"))
    assert "absent: cannot open" in arrstat.error("minmax", "--files-from", "absent")
    assert "put them in the list" in arrstat.error("minmax", "--files-from", "list", "other.npy")


def test_layout_holds_under_xargs(arrstat):
    names = write_all(arrstat, [np.arange(3), np.arange(4)])
    heading, *rows = arrstat.text("minmax", *names).splitlines(keepends=True)
    assert heading.startswith("file\tcount")
    assert [arrstat.text("minmax", "-H", "--no-heading", name) for name in names] == rows
    assert arrstat.text("minmax", "-H", "-p", "max", names[0]) == "f0.npy\t2\n"
    assert arrstat.text("minmax", "-H", "-p", "max,file", names[0]) == "2\tf0.npy\n"


def test_results_notes_and_errors_keep_their_order(arrstat):
    names = []
    for number in range(120):
        points = np.full((400_000 if number % 50 == 7 else 2, 3), number % 3 * number, "float64")
        names.append("absent" if number % 11 == 5 else arrstat.write(f"f{number}.npy", points))

    def transcript(*arguments):
        line = [arrstat.binary, "mean3", "-H", "--no-heading", *arguments]
        return subprocess.run(line, cwd=arrstat.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)

    together = transcript("--threads", "8", *names)
    assert together.returncode == 2
    assert together.stdout == transcript("--threads", "1", *names).stdout
    assert together.stdout.startswith(b"".join(transcript(name).stdout for name in names[:9]))


def test_long_results_keep_their_order(arrstat):
    arrays = [rng.integers(0, 99, size, "int8") for size in (3, 60_000, 5, 70_000, 50_000, 1)]
    printed = arrstat.text("colsum", "--by", "row", "-p", "sum", "--threads", 6, *write_all(arrstat, arrays))
    assert list(map(int, printed.split())) == np.concatenate(arrays).tolist()


def test_one_bad_array_leaves_the_others(arrstat):
    np.savez(arrstat.folder / "a.npz", bad=np.array([np.nan]), good=np.arange(3), words=np.array(["x"]))
    done = arrstat.run("minmax", "a.npz", "--forbid-nan", "-p", "array,max", status=2)
    assert done.stdout == b"good\t2\n"
    assert [line.split()[1] for line in done.stderr.splitlines()] == [b"a.npz:bad:", b"a.npz:words:"]
    arrstat.run("minmax", "a.npz")
    arrstat.error("minmax", "a.npz:words")


@pytest.mark.parametrize("option", [("-o", "out.npy"), ("--shard", "0/2")])
def test_options_for_one_array_refuse_several(arrstat, option):
    np.savez(arrstat.folder / "a.npz", x=np.arange(2), y=np.arange(3))
    assert "takes one array" in arrstat.error("colsum", *option, "a.npz")
    assert "takes one array" in arrstat.error("colsum", *option, "a.npz:x", "a.npz:y")
    assert not (arrstat.folder / "out.npy").exists()


@pytest.mark.parametrize("joining", [(), ("--concat",), ("--stack",)])
@pytest.mark.parametrize("suffix", [".npy", ".csv"])
def test_open_files_stay_few(arrstat, joining, suffix):
    frame = np.ones((2, 300), "int16")
    names = write_all(arrstat, [frame if suffix == ".npy" else delimited(frame)] * 150, suffix)
    line = "colsum", "--by", "all", "-p", "sum", "--threads", 32, "--device", "cpu", *joining, *names
    assert sum(map(int, arrstat.text(*line, preexec_fn=few_descriptors, env=SMALL_CHUNKS).split())) == 150 * 600


@pytest.mark.parametrize("trailing", [(), (5,), (3, 400)])
def test_concat(arrstat, trailing):
    parts = [rng.normal(size=(rows, *trailing)).astype("float32") for rows in (3, 0, 170, 1, 1, 20, 0)]
    parts[2] = np.asfortranarray(parts[2])
    parts[5] = parts[5].astype(">f4")
    whole = arrstat.write("whole.npy", np.concatenate(parts))
    names = write_all(arrstat, parts)
    assert_like_one_file(arrstat, "--concat", names, whole)
    names[2] = pack(arrstat, names[2])
    assert_like_one_file(arrstat, "--concat", names, whole, "-c", "0")


@pytest.mark.parametrize("shape", [(), (7,), (9, 130)])
def test_stack(arrstat, shape):
    frames = rng.integers(0, 4096, (70, *shape), "uint16")
    names = write_all(arrstat, [np.array(frame, order="CF"[n % 2]) for n, frame in enumerate(frames)])
    names[3] = pack(arrstat, names[3])
    assert_like_one_file(arrstat, "--stack", names, arrstat.write("whole.npy", frames))
    arrstat.run("colsum", "--stack", *names, "-p", "mean", "-o", "dark.npy")
    assert np.array_equal(arrstat.load("dark.npy"), (frames.sum(0) / 70).reshape(shape or 1))


@pytest.mark.parametrize("joining", ["--concat", "--stack"])
def test_frames_large_enough_to_be_mapped(arrstat, joining):
    frames = rng.integers(0, 4096, (5, 130, 1100), "uint16")
    stored = [frames[0], frames[1].astype(">u2"), np.asfortranarray(frames[2]), frames[3], frames[4]]
    names = write_all(arrstat, stored)
    whole = arrstat.write("whole.npy", frames if joining == "--stack" else np.concatenate(frames))
    for options in [("--by", "all"), ("--by", "row"), ("-c", "1099,3")]:
        assert_like_one_file(arrstat, joining, names, whole, *options, lines=[("minmax",), ("colsum",)])


def test_stack_of_raw_frames_with_chosen_pixels(arrstat):
    frames = rng.integers(0, 99, (5, 4, 6), "int32")
    names = write_all(arrstat, frames, ".raw")
    names[0] = pack(arrstat, names[0])
    got = arrstat.result("colsum", "--stack", *names, "--dtype", "i32", "--shape", "-1,6", "-c", "23,2")
    assert got["shape"] == [5, 4, 6]
    assert [column["sum"] for column in got["columns"]] == [frames[:, 3, 5].sum(), frames[:, 0, 2].sum()]


@pytest.mark.parametrize("joining", ["--concat", "--stack"])
def test_points_across_files(arrstat, joining):
    scans = rng.integers(-3, 3, (4, 30, 20, 3)).astype("float32")
    whole = arrstat.write("whole.npy", scans if joining == "--stack" else np.concatenate(scans))
    names = write_all(arrstat, scans)
    assert_like_one_file(arrstat, joining, names, whole, lines=[("mean3",), ("mean3", "--pair", whole)])


def test_mixed_types_stay_exact(arrstat):
    parts = [np.array([-5], "int8"), np.array([2**62 + 1, 3], "int64"), np.array([200], "uint8")]
    got = arrstat.result("colsum", "--by", "all", "--concat", *write_all(arrstat, parts))
    assert (got["dtype"], got["sum"]) == ("int64", 2**62 + 199)
    parts += [np.array([0.5], "float16"), np.array([-(2.0**62)])]
    got = arrstat.result("colsum", "--by", "all", "--concat", *write_all(arrstat, parts))
    assert (got["dtype"], got["sum"]) == ("float64", 199.5)


def test_concat_of_tables(arrstat):
    header = "site,n,x\n"
    bodies = ["".join(f"s{i},{rng.integers(99)},{i}\n" for i in range(rows)) for rows in (3, 900, 1, 40, 2000, 5)]
    bodies[4] += "late,NA,0.5\n"
    names = write_all(arrstat, [header + body for body in bodies], ".csv")
    names[1] = pack(arrstat, names[1])
    arrstat.write(names[3], bodies[3].replace(",", "\t"))
    whole = arrstat.write("whole.csv", header + "".join(bodies))
    assert_like_one_file(arrstat, "--concat", names, whole)
    assert_like_one_file(arrstat, "--concat", names, whole, "-c", "x,n", lines=REDUCTIONS[:2])


def test_concat_of_text_binary_and_a_pipe(arrstat):
    parts = [rng.normal(size=(rows, 3)) for rows in (500, 300, 200, 9)]
    names = write_all(arrstat, [parts[0], np.asfortranarray(parts[1])])
    names += [arrstat.write("text.csv", delimited(parts[2])), "-"]
    whole = arrstat.write("whole.npy", np.concatenate(parts))
    for line in [*REDUCTIONS, ("mean3", "--pair", whole)]:
        got = arrstat.result(*line, "--concat", *names, stdin=delimited(parts[3]).encode(), env=SMALL_CHUNKS)
        assert got == {**arrstat.result(*line, whole), "file": names[0]}


def test_stack_of_tables(arrstat):
    frames = rng.integers(0, 99, (6, 400, 3))
    names = write_all(arrstat, ["a,b,c\n" + delimited(frame) for frame in frames], ".csv")
    assert_like_one_file(arrstat, "--stack", names, arrstat.write("whole.npy", frames))
    arrstat.run("colsum", "--stack", *names, "-c", "c,a", "-o", "sum.npy")
    assert np.array_equal(arrstat.load("sum.npy"), frames.sum(0)[:, [2, 0]])
    for rows in (frames[0, :-1], frames[:2].reshape(-1, 3)):
        odd = arrstat.write("odd.csv", delimited(rows))
        assert "odd.csv: it has" in arrstat.error("colsum", "--stack", *names, odd, *names, env=SMALL_CHUNKS)


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "z,y,x\n3,2,1\n"), ("a.csv", "t,x,y,z\n9,1,2,3\n"), ("a.xyz", "1 2 3 9\n")]
)
def test_points_in_a_stack_of_tables(arrstat, name, text):
    assert arrstat.result("mean3", "--stack", arrstat.write(name, text), name)["mean"] == [1, 2, 3]


@pytest.mark.parametrize("joining", ["--concat", "--stack"])
def test_a_bad_file_is_named_and_nothing_is_written(arrstat, joining):
    names = write_all(arrstat, np.ones((40, 2, 3)))
    arrstat.write("wide.npy", np.ones((2, 4)))
    arrstat.write("nan.npy", np.full((2, 3), np.nan))
    arrstat.write("cut.npy", (arrstat.folder / names[0]).read_bytes()[:-1])
    np.savez(arrstat.folder / "two.npz", a=np.ones((2, 3)), b=np.ones((2, 3)))
    for bad in ("wide.npy", "nan.npy", "cut.npy", pack(arrstat, "cut.npy"), "two.npz", "absent.npy"):
        line = arrstat.error("colsum", joining, "--forbid-nan", *names[:30], bad, *names[30:], "-o", "out.npy")
        assert line.startswith(f"arrstat: {bad}: ")
    assert "out.npy" not in os.listdir(arrstat.folder)


def test_the_first_bad_table_is_named(arrstat):
    good = "x,y\n" + "1,2\n" * 3000
    names = write_all(arrstat, [good] * 6, ".csv")
    arrstat.write("cell.csv", good + "1,oops\n")
    arrstat.write("swapped.csv", "y,x\n1,2\n")
    arrstat.write("words.csv", "x,y\n1,two\n")
    for bad, naming in [("cell", ":3002: "), ("swapped", "named 'y', but 'x'"), ("words", "holds text")]:
        line = "minmax", "--concat", *names, f"{bad}.csv", "absent.csv", *names, "--threads", 6
        message = arrstat.error(*line, env=SMALL_CHUNKS)
        assert message.startswith(f"arrstat: {bad}.csv") and naming in message


def test_a_second_list_is_refused(arrstat):
    names = arrstat.write("list", arrstat.write("a.csv", "1\n"))
    assert "takes one list" in arrstat.error("minmax", "--files-from", names, "--files-from", names)
