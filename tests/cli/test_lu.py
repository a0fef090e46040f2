"""lu: its fields, statuses, files and errors."""

import gzip
import math

import numpy as np
import pytest
from format_files import delimited


def random(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape)


def doubling(n):
    """Partial pivoting doubles its last column at every step."""
    matrix = np.eye(n) - np.tril(np.ones((n, n)), -1)
    matrix[:, -1] = 1.5 + random(n) / 2
    return matrix


def numbers(result):
    return {name: value for name, value in result.items() if name not in ("file", "dtype", "shape")}


def test_json_and_report(arrstat):
    arrstat.write("a.csv", "1,2\n4,4\n")
    assert arrstat.text("lu", "a.csv", "--json") == (
        '{"command":"lu","file":"a.csv","dtype":"table","shape":[2,2],"n":2,"status":"ok","sign":-1,'
        '"logabsdet":1.3862943611198906,"det":-4.0,"rcond":0.08333333333333333,"growth":1.0,"swaps":1,'
        '"zero_pivot":null}\n'
    )
    assert arrstat.text("lu", "a.csv").splitlines() == [
        "a.csv: ok",
        "  n           2",
        "  sign        -1",
        "  logabsdet   1.3862943611198906",
        "  det         -4.0",
        "  rcond       0.08333333333333333",
        "  growth      1.0",
        "  swaps       1",
    ]


def test_saved_factors_work_in_scipy(arrstat):
    linalg = pytest.importorskip("scipy.linalg")
    a, b = random(301, 301), random(301)
    got = arrstat.result("lu", arrstat.write("a.npy", a), "--factors", "f.npy", "--pivots", "p.npy", "--perm", "o.npy")
    factors = arrstat.load("f.npy")
    assert np.allclose(a @ linalg.lu_solve((factors, arrstat.load("p.npy")), b), b)
    assert np.allclose(a[arrstat.load("o.npy")], (np.tril(factors, -1) + np.eye(301)) @ np.triu(factors))
    assert got["growth"] == abs(np.triu(factors)).max() / abs(a).max()
    assert got["rcond"] == pytest.approx(linalg.lapack.dgecon(factors, np.linalg.norm(a, 1))[0])
    assert (got["sign"], got["logabsdet"]) == pytest.approx(tuple(np.linalg.slogdet(a)))


def test_every_way_in_gives_the_same_factors(arrstat):
    a = np.round(random(130, 130) * 100)
    want = arrstat.result("lu", arrstat.write("a.npy", a), "--factors", "want.bin", "--device", "cpu")
    wide = np.column_stack([np.full(130, np.nan), a])
    ways = [
        (arrstat.write("f.npy", np.asfortranarray(a.astype(">f4"))),),
        (arrstat.write("i.npy", a.astype("int8")),),
        (arrstat.write("a.bin", a.astype("float16")), "--dtype", "f16"),
        (arrstat.write("f.bin", a.T), "--dtype", "f64", "--order", "F"),
        (arrstat.write("w.bin", a), "--dtype", "f64", "--shape", "-1,130"),
        (arrstat.write("w.npy", wide), "--columns", "1-130"),
        (arrstat.write("a.txt", delimited(a, " ")),),
        (arrstat.write("a.gz", gzip.compress(delimited(a).encode())),),
    ]
    for name, *flags in ways:
        for file in (name, "-"):
            got = arrstat.result(
                "lu", file, *flags, "--factors", "got.bin",
                stdin=(arrstat.folder / name).read_bytes(), env={"ARRSTAT_CHUNK_BYTES": "5000"},
            )  # fmt: skip
            assert numbers(got) == numbers(want), name
            assert (arrstat.folder / "got.bin").read_bytes() == (arrstat.folder / "want.bin").read_bytes(), name


def test_same_bytes_for_any_threads_and_instructions(arrstat):
    arrstat.write("a.npy", random(600, 600)), arrstat.write("b.npy", random(600, 30))
    for flags in (("--check", "--factors", "-"), ("--solve", "b.npy", "-o", "-")):
        arguments = "lu", "a.npy", "--json", *flags
        want = arrstat.text(*arguments, "--device", "cpu", "--threads", 1, env={"ARRSTAT_ISA": "baseline"})
        assert arrstat.text(*arguments, "--threads", 5, env={"ARRSTAT_ISA": "avx2"}) == want
        assert arrstat.text(*arguments, "--threads", 3) == want


def test_large_integers_round_to_the_nearest_double(arrstat):
    assert arrstat.result("lu", arrstat.write("a.npy", np.array([[2**64 - 1]], "uint64")))["det"] == 2.0**64
    assert arrstat.result("lu", arrstat.write("a.csv", f"{2**53 + 3},0\n0,1\n"), status=1)["det"] == 2.0**53 + 4


def test_labels_are_left_out(arrstat):
    got = arrstat.result("lu", arrstat.write("a.csv", "name,x,y\nx,2,0\ny,0,3\n"))
    assert (got["n"], got["det"], got["text_columns"]) == (2, 6.0, ["name"])


@pytest.mark.parametrize("power", [-950, -1, 1, 600, 1015])
def test_scaling_leaves_rcond_and_the_check(arrstat, power):
    a = random(40, 40)
    fields = "--check", "-p", "rcond,growth,residual"
    want = arrstat.text("lu", arrstat.write("a.npy", a), *fields)
    assert arrstat.text("lu", arrstat.write("s.npy", np.ldexp(a, power)), *fields) == want


@pytest.mark.parametrize("size", [5e-324, 2.0**-1040, 1, 2.0**1023])
def test_a_multiple_of_the_identity_is_perfectly_conditioned(arrstat, size):
    got = arrstat.result("lu", arrstat.write("a.npy", np.eye(7) * size))
    assert (got["rcond"], got["det"]) == (1.0, 1.0 if size == 1 else None)
    assert got["logabsdet"] == pytest.approx(7 * math.log(size), rel=1e-15)


def test_singular(arrstat):
    arrstat.write("a.csv", "1,2,3\n2,4,6\n4,8,1\n"), arrstat.write("b.npy", np.ones(3))
    got = arrstat.result("lu", "a.csv", "--solve", "b.npy", "-o", "x.npy", "--pivots", "p.npy", status=1)
    want = dict(status="singular", sign=0, logabsdet="-inf", det=0.0, rcond=0.0, zero_pivot=1, residual=None)
    assert got.items() >= want.items()
    assert arrstat.load("p.npy").tolist() == [2, 1, 2]
    assert not (arrstat.folder / "x.npy").exists()
    done = arrstat.run("lu", "a.csv", "--solve", "b.npy", status=1)
    assert not done.stdout and b"singular" in done.stderr
    got = arrstat.result("lu", arrstat.write("z.npy", np.zeros((30, 30))), "--check", status=1)
    assert (got["growth"], got["residual"], got["zero_pivot"]) == (None, 0.0, 0)


def test_ill_conditioned(arrstat):
    hilbert = 1 / (np.arange(14) + np.arange(14)[:, None] + 1)
    assert arrstat.result("lu", arrstat.write("a.npy", hilbert), status=1)["status"] == "ill-conditioned"
    for diagonal, rcond in (([1e300, 1e-300], 0.0), ([1, 1e-320, 1], 0.0), ([2.0**500, 2.0**-500], 2.0**-1000)):
        got = arrstat.result("lu", arrstat.write("a.npy", np.diag(diagonal)), status=1)
        assert (got["status"], got["rcond"]) == ("ill-conditioned", rcond)


def test_growth_brings_a_check_even_through_a_pipe(arrstat):
    assert "residual" not in arrstat.result("lu", arrstat.write("a.npy", doubling(15)))
    assert arrstat.result("lu", arrstat.write("a.npy", doubling(23)))["residual"] < 1e-9
    assert arrstat.result("lu", stdin=delimited(doubling(60)).encode(), status=1)["status"] == "inaccurate"
    arrstat.write("a.npy", doubling(60)), arrstat.write("b.npy", random(60))
    assert arrstat.result("lu", "a.npy", "--solve", "b.npy", status=1)["status"] == "inaccurate"


@pytest.mark.parametrize("shape", [(200,), (200, 1), (200, 75)])
def test_solve(arrstat, shape):
    a, b = random(200, 200), random(*shape)
    got = arrstat.result("lu", arrstat.write("a.npy", a), "--solve", arrstat.write("b.npy", b), "-o", "x.npy")
    x = arrstat.load("x.npy")
    assert x.shape == shape and np.allclose(a @ x, b)
    errors = abs(b - a @ x).sum(0) / (np.linalg.norm(a, 1) * abs(x).sum(0) + abs(b).sum(0))
    assert got["residual"] == pytest.approx(errors.max(), rel=0.5)


def test_the_solution_is_printed_alone(arrstat):
    arrstat.write("a.csv", "0,2,9\n-4,0,9\n")
    assert arrstat.text("lu", "a.csv", "-c", "0,1", "--solve", "-", stdin=b"2,0\n2,0\n") == "-0.5\t0.0\n1.0\t0.0\n"
    arrstat.write("b.bin", np.array([2.0, 2.0])), arrstat.write("a.bin", np.array([[0.0, 2], [-4, 0]]))
    assert arrstat.text("lu", "a.bin", "--dtype", "f64", "--solve", "b.bin") == "-0.5\n1.0\n"
    assert "--solve takes one array" in arrstat.error("lu", "a.bin", "a.bin", "--dtype", "f64", "--solve", "b.bin")


def test_a_bad_entry_is_named(arrstat):
    a = random(60, 60)
    a[40, 2], a[31, 50] = np.nan, -np.inf
    assert "index 31,50 is -inf" in arrstat.error("lu", arrstat.write("a.npy", np.asfortranarray(a)))
    assert "index 1,2 is NaN or missing" in arrstat.error("lu", "-c", "0,2", stdin=b"1,2,3\n4,5,NA\n")
    arrstat.write("a.npy", np.eye(2))
    assert "b.csv: the entry at index 1,0" in arrstat.error(
        "lu", "a.npy", "--solve", arrstat.write("b.csv", "1\ninf\n")
    )


def test_overflow(arrstat):
    assert "factors overflow" in arrstat.error("lu", arrstat.write("a.npy", doubling(100) * 1e300))
    arrstat.write("a.npy", np.eye(2) * 1e-300), arrstat.write("b.npy", np.full(2, 1e300))
    assert "solution overflows" in arrstat.error("lu", "a.npy", "--solve", "b.npy")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.npy", np.ones((2, 3)), "2 by 3 matrix is not square"),
        ("a.npy", np.ones(4), "4 by 1 matrix is not square"),
        ("a.npy", np.ones((4, 2, 2)), "two axes"),
        ("a.npy", np.ones((0, 0)), "no entries"),
        ("a.npy", np.ones((2, 1), complex), "complex"),
        ("a.csv", "1.5,2\n" * 5000, "5000 by 2 matrix is not square"),
        ("a.csv", "1.5,2,7\n3,4,5\n", "2 by 3 matrix is not square"),
        ("a.csv", "1.5," * 200_000 + "1\n", "not square"),
        ("a.bin", np.ones(5), "no square matrix"),
    ],
    ids=range(9),
)
def test_what_is_no_square_matrix(arrstat, name, content, message):
    flags = ("--dtype", "f64") if name == "a.bin" else ()
    assert message in arrstat.error("lu", arrstat.write(name, content), *flags)


def test_sides_of_the_wrong_height(arrstat):
    arrstat.write("a.npy", np.eye(3))
    assert "b.npy: has 4 rows" in arrstat.error("lu", "a.npy", "--solve", arrstat.write("b.npy", np.ones(4)))
    assert "has 2 rows" in arrstat.error("lu", "a.npy", "--solve", "-", stdin=b"1\n2\n")


def test_too_large_for_memory(arrstat):
    line = arrstat.error("lu", "--dtype", "uint8", "--shape", "-1,4194304", "--device", "cpu", stdin=bytes(1 << 23))
    assert "too little memory" in line


def test_subnormal_entries_that_cost_digits_are_not_ok(arrstat):
    arrstat.write("a.npy", np.array([[7, 3], [5, 11]]) * 5e-324)
    assert arrstat.result("lu", "a.npy", status=1)["status"] == "inaccurate"
    arrstat.write("b.npy", np.array([1, 9]) * 5e-324)
    got = arrstat.result("lu", "a.npy", "--solve", "b.npy", "-o", "x.npy", status=1)
    x = arrstat.load("x.npy")
    assert got["residual"] == pytest.approx(
        abs([1, 9] - np.array([[7, 3], [5, 11]]) @ x).sum() / (14 * abs(x).sum() + 10)
    )


@pytest.mark.parametrize("power", [-1000, 1020])
def test_the_residual_keeps_its_value_at_the_ends_of_the_range(arrstat, power):
    a, b = np.array([[0.1, 7.0], [7.0, 0.3]]), np.array([3.0, 1.1])
    line = "lu", "a.npy", "--solve", "b.npy", "-p", "status,residual"
    arrstat.write("a.npy", a), arrstat.write("b.npy", b)
    unscaled = arrstat.text(*line)
    arrstat.write("a.npy", np.ldexp(a, power)), arrstat.write("b.npy", np.ldexp(b, power))
    assert arrstat.text(*line) == unscaled != "ok\t0.0\n"
