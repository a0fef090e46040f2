"""Matrix Market."""

import itertools

import numpy as np
import pytest
from format_checks import assert_reads_as, random_array
from format_files import mtx


def with_symmetry(matrix, symmetry):
    """The matrix, and which of its elements a file stores."""
    if symmetry == "general":
        return matrix[:, :-3], np.ones_like(matrix[:, :-3], bool)
    lower = np.tril(matrix, -1)
    mirrored = {"symmetric": lower.T, "skew-symmetric": -lower.T, "hermitian": lower.T.conj()}[symmetry]
    is_skew = symmetry == "skew-symmetric"
    return lower + mirrored + np.diag(matrix.diagonal().real * (not is_skew)), np.tri(
        len(matrix), k=-is_skew, dtype=bool
    )


@pytest.mark.parametrize("storage", ["coordinate", "array"])
@pytest.mark.parametrize(
    ("field", "symmetry"),
    [("real", "general"), ("real", "symmetric"), ("integer", "skew-symmetric"), ("complex", "hermitian")],
)
def test_kinds(arrstat, storage, field, symmetry):
    dtype = {"real": "float64", "integer": "int64", "complex": "complex128"}[field]
    sparse = random_array(dtype, (250, 250)) * (random_array("float64", (250, 250), 1) > -0.5) + 0
    matrix, stored = with_symmetry(sparse, symmetry)
    if storage == "coordinate":
        stored &= matrix != 0
    columns, rows = stored.T.nonzero()
    values = matrix[rows, columns]
    words = [values.real.tolist(), values.imag.tolist()] if field == "complex" else [values.tolist()]
    sizes = matrix.shape
    if storage == "coordinate":
        sizes, words = (*sizes, len(values)), [rows + 1, columns + 1, *words]
    arrstat.write("a", mtx(f"{storage} {field} {symmetry}", sizes, zip(*words, strict=True)))
    assert_reads_as(arrstat, "a", matrix, "--threads", 3)


def test_patterns_duplicates_and_loose_spelling(arrstat):
    arrstat.write(
        "a", b"%%matrixmarket MATRIX Coordinate Pattern Symmetric\r\n\r\n 2 2 3\r\n1 2\r\n%\r\n\r\n\t1 2 \r\n2 2"
    )
    assert_reads_as(arrstat, "a", np.array([[0, 2], [2, 1]]))
    arrstat.write("a", mtx("coordinate real general", (1, 2, 3), [(1, 1, "1D+01"), (1, 2, "-.5"), (1, 1, "+2")]))
    assert_reads_as(arrstat, "a", np.array([[12, -0.5]]))
    assert arrstat.result("minmax", arrstat.write("a", mtx("coordinate real general", (2, 2, 0), [])))["count"] == 4


@pytest.mark.parametrize("dtype", ["float64", "int64", "uint64"])
def test_what_is_written_reads_back(arrstat, dtype):
    array = random_array(dtype, (1, 6, 4))
    arrstat.run("colsum", arrstat.write("a.npy", array), "-o", "a.mtx")
    assert_reads_as(arrstat, "a.mtx", array[0])


@pytest.mark.parametrize("field", ["real", "integer"])
@pytest.mark.parametrize(
    "options", [(), ("-c", "0,1,7-120"), ("-c", "7,0"), ("--na", 0), ("--shape", "-1,50")], ids=str
)
def test_a_sparse_matrix_gives_what_its_dense_twin_gives(arrstat, field, options):
    matrix = np.zeros((400, 300), "float64" if field == "real" else "int64")
    matrix[::17, 7::13] = random_array(matrix.dtype, (24, 23))
    matrix[0], matrix[:, 0], matrix[1, :5], matrix[2, 1] = 3, 5, 2, 4  # a zero comes late, or never
    if field == "real":
        matrix[5:9, 9] = np.nan, np.inf, -np.inf, 1e300
    places = np.random.default_rng(0).permutation([*np.argwhere(matrix), (9, 9), (3, 1)]).tolist()
    lines = [(row + 1, column + 1, matrix[row, column]) for row, column in places]
    arrstat.write("a.mtx", mtx(f"coordinate {field} general", (*matrix.shape, len(lines)), lines))
    arrstat.write("a.npy", matrix)
    for command, scope in itertools.product(("minmax", "colsum"), ("all", "row", "column")):
        sparse, dense = arrstat.results(command, "a.mtx", "a.npy", "--by", scope, *options)
        assert sparse | {"file": "a.npy"} == dense


def test_a_vast_sparse_matrix_takes_neither_its_dense_size_nor_its_dense_time(arrstat):
    n = 500_000_000
    arrstat.write("a.mtx", mtx("coordinate real symmetric", (n, n, 2), [(n, 5, -1.5), (3, 3, 4)]))
    result = arrstat.result("minmax", "a.mtx", "--device", "auto")
    assert (result["count"], result["argmin"], result["argmax"]) == (n**2, [4, n - 1], [2, 2])
    assert arrstat.text("colsum", "a.mtx", "-c", "2-4", "-p", "sum", "--device", "auto").split() == [
        "4.0",
        "0.0",
        "-1.5",
    ]


@pytest.mark.parametrize("options", [[], ["--atol=2"], ["--bitwise"], ["--shape=-1,6,5"]])
@pytest.mark.parametrize("field", ["real", "integer"])
def test_sparse_matrices_compare_as_their_dense_twins_do(arrstat, field, options):
    actual, expected = np.zeros((400, 300)), np.zeros((400, 300), "float64" if field == "real" else "int64")
    actual[::17, 7::13], expected[::34, 7::13], expected[-1, -1], actual[3, 3:5] = 3, 4, 9, (np.nan, np.inf)
    for name, matrix, kind in (("a", actual, "real"), ("b", expected, field)):
        lines = [(row + 1, column + 1, matrix[row, column]) for row, column in np.argwhere(matrix)]
        arrstat.write(f"{name}.mtx", mtx(f"coordinate {kind} general", (*matrix.shape, len(lines)), lines))
        arrstat.write(f"{name}.npy", matrix)
    for form in ("--json", "--map"):
        sparse, dense = (arrstat.text("compare", f"a.{x}", f"b.{x}", form, *options, status=1) for x in ("mtx", "npy"))
        assert sparse.replace(".mtx", ".npy") == dense


def test_vast_sparse_matrices_are_compared_and_checked_for_nan(arrstat):
    n = 500_000_000
    arrstat.write("a.mtx", mtx("coordinate real general", (n, n, 2), [(n, 5, -1.5), (3, 3, 4)]))
    arrstat.write("b.mtx", mtx("coordinate real general", (n, n, 1), [(3, 3, 4)]))
    got = arrstat.result("compare", "a.mtx", "b.mtx", "--device=auto", "--forbid-nan", status=1)
    assert (got["count"], got["mismatches"], got["max_abs"]["index"]) == (n**2, 1, [n - 1, 4])
    assert arrstat.result("minmax", "a.mtx", "--device=auto", "--forbid-nan")["min"] == -1.5


@pytest.mark.parametrize(
    ("kind", "sizes", "lines", "naming"),
    [
        ("coordinate real", (2, 2, 0), [], "a.mtx:1:"),
        ("array pattern general", (1, 1), [], "a.mtx:1:"),
        ("coordinate real general", (2, 2), [], "a.mtx:3:"),
        ("coordinate real general", (2**32, 2**32, 0), [], "a.mtx:3:"),
        ("coordinate real symmetric", (2, 3, 0), [], "square"),
        ("coordinate real general", (2, 2, 2**60), [(1, 1, 1)], "truncated"),
        ("array real general", (10**8, 10**8), [[1]], "truncated"),
        ("array real general", (1, 1), [[1], [2]], "there are 2"),
        ("coordinate real general", (2, 2, 2), [(1, 1, 1), (0, 1, 1)], "a.mtx:5:"),
        ("coordinate real general", (2, 2, 1), [(1, 3, 1)], "a.mtx:4:"),
        ("coordinate real general", (2, 2, 1), [(1, 1)], "missing"),
        ("coordinate real general", (2, 2, 1), [(1, 1, "1,5")], "'1,5'"),
        ("coordinate real general", (2, 2, 1), [(1, 1, 1, 1)], "too many"),
        ("coordinate integer general", (2, 2, 1), [(1, 1, 1.5)], "'1.5'"),
        ("coordinate integer general", (2, 2, 1), [(1, 1, 2**63)], "does not fit"),
        ("coordinate integer general", (2, 2, 2), [(1, 1, 2**62)] * 2, "64 bits"),
        ("coordinate real skew-symmetric", (2, 2, 1), [(1, 1, 1)], "diagonal"),
        ("coordinate real symmetric", (2, 2, 2), [(1, 2, 1), (2, 1, 1)], "both sides"),
    ],
)
def test_faults(arrstat, kind, sizes, lines, naming):
    assert naming in arrstat.error("colsum", arrstat.write("a.mtx", mtx(kind, sizes, lines)))


def test_the_first_fault_is_reported(arrstat):
    lines = ([(1, 1, 1)] * 90_000 + [(1, 1, "x")]) * 3
    arrstat.write("a.mtx", mtx("coordinate real general", (1, 1, len(lines)), lines))
    assert "a.mtx:90004:" in arrstat.error("colsum", "a.mtx", "--threads", 4)
