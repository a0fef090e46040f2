"""Each format beside .npy, its decompressor alone, or the tool that a user would pick."""

import sys
import zipfile
from pathlib import Path

import numpy as np
from harness import GIB, MIB

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "cli"))
import format_files as files  # noqa: E402

XYZ = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4")])
PLYFILE = (
    "import numpy, plyfile; v = plyfile.PlyData.read('{}')['vertex']; p = numpy.stack([v[c] for c in 'xyz'], 1)\n"
    "print(p[p.any(1)].mean(0, dtype='f8'))"
)


def repeated(bench, block, size):
    return np.concatenate([block] * max(int(size * bench.scale) // block.nbytes, 1))


def store(bench, name, *pieces):
    with open(bench.folder / name, "wb") as file:
        file.writelines(pieces)
    return name


def remove(bench, *names):
    for name in names:
        (bench.folder / name).unlink()


def write_hdf5(bench, name, array, attributes=(), **storage):
    import h5py

    with h5py.File(bench.folder / name, "w") as file:
        file.create_dataset("a", data=array, **storage).attrs.update(attributes)
    return name


def with_count(content, count):
    """The header of a PLY or PCD file of one point, changed to declare `count`."""
    for words in (b"vertex", b"WIDTH", b"POINTS"):
        content = content.replace(words + b" 1\n", words + b" %d\n" % count)
    return content


def uncompressed(bench):
    points = repeated(bench, bench.rng.standard_normal((MIB, 3), "float32"), GIB)
    one = points[0].view(XYZ)
    line = "mean3", "-p", "mean"
    want = bench.execute(bench.arrstat(*line, bench.write_npy("a.npy", points, len(points)))).stdout
    tensors = {"a": {"dtype": "F32", "shape": points.shape, "data_offsets": [0, points.nbytes]}}
    writers = {
        "a.npz": lambda name: np.savez(bench.folder / name, a=points),
        "a.safetensors": lambda name: store(bench, name, files.safetensors_with_header(tensors, b""), points),
        "a.ply": lambda name: store(
            bench, name, with_count(files.ply(one, "binary_little_endian")[:-12], len(points)), points
        ),
        "a.pcd": lambda name: store(bench, name, with_count(files.pcd(one, "binary")[:-12], len(points)), points),
    }
    if bench.has_module("h5py"):
        writers["a.h5"] = lambda name: write_hdf5(bench, name, points)
    for name, write in writers.items():
        write(name)
        assert bench.execute(bench.arrstat(*line, name)).stdout == want
        seconds, plain = bench.time_in_turn(bench.arrstat(*line, name), bench.arrstat(*line, "a.npy"), runs=31)
        peers = {".npy": plain}
        if name == "a.ply" and bench.has_module("plyfile"):
            peers["plyfile"] = bench.time(bench.python(PLYFILE.format(name)), runs=1)
        bench.row(f"mean3, {points.nbytes / GIB:.2g} GiB as {Path(name).suffix}", seconds, peers, points.nbytes)
        remove(bench, name)
    # The system then caches it in small pages, which cost more to map.
    bench.execute(["dd", "if=a.npy", "of=b.npy", "bs=4K"])
    seconds, plain = bench.time_in_turn(bench.arrstat(*line, "b.npy"), bench.arrstat(*line, "a.npy"), runs=15)
    bench.row("mean3, the .npy written 4 KiB at a time", seconds, {".npy": plain}, points.nbytes)
    remove(bench, "a.npy", "b.npy")


def chunked(bench):
    """True lets h5py choose, as it does for a dataset that can grow."""
    frames = repeated(bench, bench.rng.integers(0, 4096, (8, 512, 2048), "uint16"), GIB)
    points = repeated(bench, bench.rng.standard_normal((MIB, 3), "float32"), GIB)
    table = points.reshape(-1, 4096)
    for what, array, commands, layouts in [
        ("table", table, ["colsum", "minmax"], [(64, 4096), True]),
        ("frames", frames, ["colsum", "minmax"], [(1, 512, 2048), True]),
        ("points", points, ["mean3"], [True]),
    ]:
        bench.write_npy("a.npy", array, len(array))
        for chunks in layouts:
            write_hdf5(bench, "a.h5", array, chunks=chunks)
            for command in commands:
                chunks_give, plain_gives = (bench.execute(bench.arrstat(command, name)) for name in ("a.h5", "a.npy"))
                assert chunks_give.stdout == plain_gives.stdout
                lines = (bench.arrstat(command, "-q", name) for name in ("a.h5", "a.npy"))
                seconds, plain = bench.time_in_turn(*lines, runs=9)
                name = f"{command}, {what} in HDF5 chunks of {'h5py' if chunks is True else chunks}"
                bench.row(name, seconds, {".npy": plain}, array.nbytes)
        remove(bench, "a.h5", "a.npy")


def filled(bench):
    """NetCDF's conventions, beside a .npy of the stored values."""
    block = bench.rng.integers(0, 30_000, (512, 4096))
    for what, dtype, share, scaling in [
        ("float32, none missing", "f4", 0, {}),
        ("float32, 10% missing", "f4", 0.1, {}),
        ("int16, none missing", "i2", 0, {}),
        ("scaled int16, 10% missing", "i2", 0.1, {"scale_factor": 0.25}),
    ]:
        is_missing = bench.rng.random(block.shape) < share
        array = repeated(bench, np.where(is_missing, -999, block).astype(dtype), GIB)
        bench.write_npy("a.npy", array, len(array))
        write_hdf5(bench, "a.nc", array, {"_FillValue": array.dtype.type(-999)} | scaling)
        assert bench.result("minmax", "a.nc")["missing"] == is_missing.sum() * len(array) // len(block)
        for command in ("colsum", "minmax"):
            lines = (bench.arrstat(command, "-q", name) for name in ("a.nc", "a.npy"))
            seconds, plain = bench.time_in_turn(*lines, runs=9)
            bench.row(f"{command}, fill value in {what}", seconds, {".npy": plain}, array.nbytes)
        remove(bench, "a.nc", "a.npy")


def packed(bench, what, content, total, *options):
    """Members are repeated, which is quicker than compressing them all."""
    copies = max(int(8 * bench.scale), 1)
    line = "colsum", "--by", "all", *options
    for suffix, tools in {"gz": ["gzip", "igzip"], "zst": ["zstd"]}.items():
        if bench.has_program(tools[0]):
            member = bench.execute([tools[0], "-2", "-c", store(bench, "block", content)]).stdout
            name = store(bench, f"a.{suffix}", *[member] * copies)
            assert bench.result(*line, name)["sum"] == total * copies
            testers = {f"{tool} -t": [tool, "-t", name] for tool in tools if bench.has_program(tool)}
            seconds, *peers = bench.time_in_turn(bench.arrstat(*line, name), *testers.values(), runs=bench.runs)
            size = len(content) * copies
            bench.row(
                f"colsum, {size // MIB} MiB of {what} as .{suffix}",
                seconds,
                dict(zip(testers, peers, strict=True)),
                size,
            )


def compressed(bench):
    block = bench.rng.poisson(900, (2048, 2048)).astype("uint16")
    packed(bench, "uint16", block.tobytes(), int(block.sum()), "--dtype", "u16", "--shape", "-1,2048")
    rows = bench.rng.integers(0, 10**8, (100_000, 8))
    packed(bench, "text", "".join(",".join(map(str, row)) + "\n" for row in rows.tolist()).encode(), int(rows.sum()))
    array = repeated(bench, block, 64 * MIB)
    with zipfile.ZipFile(bench.folder / "a.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.npy", files.npy(array))
    assert bench.result("colsum", "a.npz", "--by", "all")["sum"] == array.sum()
    peers = {"numpy.load alone": bench.time_call(lambda: np.load(bench.folder / "a.npz")["a"])}
    bench.row(
        f"colsum, {array.nbytes // MIB} MiB as deflated .npz",
        bench.time(bench.arrstat("colsum", "a.npz")),
        peers,
        array.nbytes,
    )


def hdf5_compare(bench, array, layout, **storage):
    changed = array.copy()
    changed[::100, 7] += 1
    for name, content in {"a.h5": array, "equal.h5": array, "differs.h5": changed}.items():
        write_hdf5(bench, name, content, **storage)
    for status, verdict in enumerate(("equal", "differs")):
        pair = "a.h5", f"{verdict}.h5"
        assert bench.result("compare", *pair, status=status)["mismatches"] == status * len(array[::100])
        peers = {"h5diff": bench.time(["h5diff", *pair], status, runs=1)} if bench.has_program("h5diff") else {}
        name = f"compare, {array.nbytes // MIB} MiB of {layout} HDF5, {verdict}"
        bench.row(name, bench.time(bench.arrstat("compare", *pair), status), peers, 2 * array.nbytes)
    remove(bench, "a.h5", "equal.h5", "differs.h5")


def hdf5(bench):
    block = bench.rng.poisson(900, (512, 4096)).astype("float32")
    hdf5_compare(bench, repeated(bench, block, GIB), "contiguous")
    hdf5_compare(bench, repeated(bench, block, 256 * MIB), "chunked", chunks=True)
    hdf5_compare(bench, repeated(bench, block, 64 * MIB), "gzip", compression=1, shuffle=True)


def ascii_ply(bench):
    block = bench.rng.standard_normal((20_000, 3), "float32").view(XYZ).ravel()
    copies = max(int(10 * bench.scale), 1)
    header = files.ply(block[:1], "ascii").removesuffix(files.text_rows(block[:1]))
    text = files.text_rows(block)
    store(bench, "a.ply", with_count(header, len(block) * copies), *[text] * copies)
    assert np.allclose(bench.result("mean3", "a.ply")["mean"], [block[axis].mean(dtype="f8") for axis in "xyz"], 1e-12)
    peers = {"plyfile": bench.time(bench.python(PLYFILE.format("a.ply")))} if bench.has_module("plyfile") else {}
    name = f"mean3, {len(block) * copies:,} points as ASCII .ply"
    bench.row(name, bench.time(bench.arrstat("mean3", "a.ply")), peers, len(text) * copies)


def matrix_market(bench):
    """`info` loads the entries and no more; mmread is timed without Python's start-up."""
    import scipy.io
    import scipy.sparse

    count = int(2_000_000 * bench.scale)
    matrices = {f"dense {int(count**0.5)}": bench.rng.random((int(count**0.5),) * 2)}
    for n in (10_000, 1_000_000):
        matrices[f"sparse {n}"] = scipy.sparse.coo_array(
            (bench.rng.random(count), bench.rng.integers(0, n, (2, count))), (n, n)
        )
    for kind, matrix in matrices.items():
        path = bench.folder / "a.mtx"
        scipy.io.mmwrite(path, matrix)
        assert np.isclose(bench.result("colsum", path, "--by", "all")["sum"], matrix.sum(), 1e-12)
        peers = {"mmread": bench.time_call(lambda path=path: scipy.io.mmread(path))}
        for command in ("info", "minmax"):
            bench.row(
                f"{command}, .mtx of {count:,} entries, {kind}",
                bench.time(bench.arrstat(command, path)),
                peers,
                path.stat().st_size,
            )


def run(bench):
    uncompressed(bench)
    compressed(bench)
    if bench.has_module("h5py"):
        chunked(bench)
        filled(bench)
        hdf5(bench)
    ascii_ply(bench)
    if bench.has_module("scipy"):
        matrix_market(bench)
