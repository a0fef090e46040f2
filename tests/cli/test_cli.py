"""The command line itself, and manners on a terminal."""

import os
import re

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no command given"),
        ("mnimax a.npy", "did you mean minmax?"),
        ("sum a.npy", "did you mean colsum?"),
        ("frobnicate", "unknown command 'frobnicate'; see arrstat --help"),
        ("minmax --colums=1", "unknown option --colums; did you mean --columns?"),
        ("minmax -x", "unknown option -x"),
        ("minmax --by", "--by needs a value"),
        ("minmax --json=1", "--json takes no value"),
        ("minmax --atol 1", "minmax does not take --atol"),
        ("lu --shard 0/2", "lu does not take --shard"),
        ("minmax -p agrmax", "did you mean argmax?"),
        ("compare -p max_abs.eror", "did you mean max_abs.error?"),
        ("colsum -p sum,,mean", "no field ''"),
        ("minmax -p name,max", "add --by column"),
        ("merge -p meen", "did you mean mean?"),
        ("minmax -o out.npy", "name one with --print"),
        ("minmax -p min,max -o out.npy", "name only one"),
        ("colsum -o out.xlsx", "out.xlsx: the name gives no format"),
        ("colsum -p sum --json", "--json and --print cannot go together"),
        ("minmax --plot", "add --by column"),
        ("minmax --concat --stack", "--concat and --stack cannot go together"),
        ("minmax --header --no-header", "cannot go together"),
        ("minmax -q -v", "cannot go together"),
        ("minmax --shard 0/2 -p max", "cannot go together"),
        ("compare --bitwise --ulp 1", "cannot go together"),
        ("minmax --delimiter , --decimal ,", "are the same"),
        ("minmax -0", "add --files-from"),
        ("minmax --columns=", "--columns is empty"),
    ],
)
def test_usage_errors_say_what_to_do(arrstat, line, message):
    assert message in arrstat.error(*line.split())


@pytest.mark.parametrize(
    ("option", "values"),
    [
        ("--threads", ["0", "-1", "2x", ""]),
        ("--device", ["tpu", ""]),
        ("--shape", ["-1,-1", "2,,3", "3,", "-2", "1.5", "4294967296,4294967296", ",".join("1" * 65)]),
        ("--offset", ["-1", "1e3", "99999999999999999999"]),
        ("--order", ["K"]),
        ("--shard", ["2/2", "1", "0/0", "-1/2", "1/2/3"]),
        ("--delimiter", ["::", '"', "7", ""]),
        ("--decimal", [";"]),
        ("--atol", ["nan", "inf", "-1", "1x", ""]),
        ("--allow", ["101%", "1.5", "-1", "%"]),
    ],
)
def test_bad_values_are_refused(arrstat, option, values):
    for value in values:
        assert f"{option} cannot be '{value}'; give " in arrstat.error("compare", "a", "b", option, value)


def test_options_stand_anywhere(arrstat):
    arrstat.write("-x.npy", np.arange(4))
    assert arrstat.text("-pmax", "minmax", "./-x.npy", "--by=all", env={"POSIXLY_CORRECT": "1"}) == "3\n"
    assert arrstat.text("minmax", "-p", "file", "--", "-x.npy") == "-x.npy\n"


def test_device_from_the_environment(arrstat):
    line = "minmax", arrstat.write("a.npy", np.arange(4)), "-v"
    assert b"threads, as asked" in arrstat.run(*line, env={"ARRSTAT_DEVICE": "cpu"}).stderr
    assert "ARRSTAT_DEVICE cannot be 'fast'" in arrstat.error(*line, env={"ARRSTAT_DEVICE": "fast"})
    arrstat.run(*line, "--device", "cpu", env={"ARRSTAT_DEVICE": "gpu"})


def test_quiet_keeps_errors_and_files(arrstat):
    done = arrstat.run("colsum", "-q", arrstat.write("a.csv", "name,x\nab,1\n"), "-o", "sum.npy")
    assert (done.stdout, done.stderr, arrstat.load("sum.npy").tolist()) == (b"", b"", [1])
    arrstat.error("colsum", "-q", "absent")


def test_a_message_is_one_line_whatever_the_name(arrstat):
    assert arrstat.error("info", os.fsdecode(b"a\n\x1b\xffb")).startswith(r"arrstat: a\n\x1b\xffb: cannot open")


def test_help_and_version(arrstat):
    helps = [arrstat.text("help", command) for command in ("compare", "lu", "minmax")]
    assert helps[1] == arrstat.text("lu", "-h") and "--solve" in helps[1] and "--solve" not in helps[0]
    assert max(map(len, "".join(helps).splitlines())) < 80
    version = arrstat.text("--version", env={"ARRSTAT_ISA": "baseline"})
    assert re.fullmatch(r"arrstat \d+\.\d+\.\d+\nGPU: .+\nCPU: baseline\nHDF5: .+\n", version)


def test_info(arrstat):
    got = arrstat.result("info", stdin=b"site,n,x\nab,1,2\ncd,2,0.5\n")
    assert (got["format"], got["dtype"], got["shape"]) == ("csv", "table", [2, 3])
    assert [(c["name"], c["type"]) for c in got["columns"]] == [("site", "text"), ("n", "int64"), ("x", "float64")]
    assert arrstat.text("info", "--dtype", "u16", "--shape", "-1,2", "-p", "shape", stdin=bytes(12)) == "3,2\n"


def test_tables_align_on_a_terminal(arrstat, terminal):
    arrstat.write("a.csv", "温度,é,rather_long\n1,-2.5,1000000\n")
    arrstat.write("longer.csv", "x\n7\n")
    terminal.type("clear; arrstat colsum a.csv longer.csv; echo end''ed\n")
    assert terminal.wait_for("ended")[:5] == [
        "file        column  name         count  missing      sum       mean",
        "a.csv            0  温度             1        0        1        1.0",
        "a.csv            1  é                1        0     -2.5       -2.5",
        "a.csv            2  rather_long      1        0  1000000  1000000.0",
        "longer.csv       0  x                1        0        7        7.0",
    ]


def test_progress_leaves_nothing_behind(arrstat, terminal):
    # The input goes on until the test has seen the progress.
    source = "while [ ! -e seen ]; do head -c 2M /dev/zero; sleep 0.1; done"
    terminal.type(f"clear; {source} | arrstat minmax --dtype uint8 -p max; echo end''ed\n")
    terminal.wait_for(" MB -")
    arrstat.write("seen", "")
    assert terminal.wait_for("ended")[:2] == ["0", "ended"]

    terminal.type(f"stty -echo; rm seen; clear; {source} | arrstat minmax --dtype uint8\n")
    terminal.wait_for(" MB -")
    terminal.type("\x03")
    assert "MB" not in "".join(terminal.wait_for("$"))
