"""What the tests of every format assert."""

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured


def random_array(dtype, shape, seed=0):
    rng = np.random.default_rng(seed)
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        return rng.integers(limits.min, limits.max, shape, np.dtype(dtype).newbyteorder("="), True).astype(dtype)
    values = rng.normal(size=shape)
    return (
        values > 0 if dtype == "bool" else values + 2j * values[::-1] if np.dtype(dtype).kind == "c" else values
    ).astype(dtype)


def random_records(dtype, count):
    records = np.zeros(count, dtype)
    for seed, name in enumerate(records.dtype.names):
        records[name] = random_array(records[name].dtype, records[name].shape, seed)
    return records


def assert_reads_as(arrstat, argument, expected, *options, piped=True):
    """Element by element, and then as a reduction sees it, from the file and from a pipe."""
    if expected.dtype.names:
        expected = structured_to_unstructured(expected, np.float64)
    arrstat.run("compare", argument, arrstat.write("expected.npy", expected), *options)
    want = arrstat.text("colsum", "expected.npy", "-p", "count,mean")
    assert arrstat.text("colsum", argument, "-p", "count,mean", *options) == want
    if piped:
        file, colon, name = argument.partition(":")
        content = (arrstat.folder / file).read_bytes()
        assert arrstat.text("colsum", "-p", "count,mean", *options, "--", f"-{colon}{name}", stdin=content) == want


def column_names(arrstat, argument):
    return arrstat.text("colsum", argument, "-p", "name").split()


def assert_cuts_are_refused(arrstat, name, content, lengths=None):
    """One run for all of them: each must get its message, and none a result."""
    lengths = lengths or range(len(content))
    names = [arrstat.write(f"cut/{length}{name}", content[:length]) for length in lengths]
    done = arrstat.run("colsum", *names, status=2)
    assert not done.stdout
    assert [line.split(b":")[1].strip().decode() for line in done.stderr.splitlines()] == names
