"""HDF5 and NetCDF-4."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import skip_under_sanitizer
from format_checks import assert_cuts_are_refused, assert_reads_as, column_names, random_array, random_records

h5py = pytest.importorskip("h5py")


@pytest.fixture
def create(arrstat, monkeypatch, tmp_path_factory):
    # Keeps out the plugins that the machine happens to have.
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(tmp_path_factory.mktemp("plugins")))
    if "HDF5: yes" not in arrstat.text("--version"):
        pytest.skip("built without HDF5")
    return lambda name="a.h5", **options: h5py.File(arrstat.folder / name, "w", **options)


def test_types_and_groups(arrstat, create):
    arrays = {
        f"g/{dtype}": random_array(dtype, (5, 3)) for dtype in ("bool", "i1", ">u2", "<i8", "f2", ">f4", "f8", "c8")
    }
    arrays |= {"scalar": np.array(2.5), "none": np.zeros((0, 2))}
    with create(userblock_size=1024) as file:
        file.update(arrays)
    found = [(result["array"], result["shape"]) for result in arrstat.results("colsum", "a.h5")]
    assert found == [("/" + name, [*array.shape, *[2] * (name == "g/c8")]) for name, array in sorted(arrays.items())]
    for name, array in arrays.items():
        arrstat.run("compare", f"a.h5:{name}", arrstat.write("b.npy", array), "--bitwise", status=2 * (not array.size))
    assert len(arrstat.results("minmax", "a.h5:/g/*f?")) == 3


@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"chunks": (7, 5, 2)},
        {"chunks": (7, 33, 3)},
        {"chunks": (64, 4, 4), "maxshape": (None, None, None)},
        {"chunks": (40, 1, 3), "compression": "gzip", "shuffle": True},
        {"chunks": (16, 16, 3), "compression": "lzf", "shuffle": True},
        {"chunks": (64, 64, 3), "compression": "gzip", "maxshape": (None, None, 3)},
        {"chunks": (9, 9, 1), "compression": "gzip", "fletcher32": True},
        {"chunks": (9, 9, 3), "compression": "lzf", "shuffle": True, "fletcher32": True},
        {"chunks": (9, 9, 3), "scaleoffset": 0},
    ],
    ids=str,
)
def test_storage(arrstat, create, storage):
    array = random_array("int32", (40, 33, 3)) // 2**24
    with create() as file:
        file.create_dataset("a", data=array, **storage)
    assert_reads_as(arrstat, "a.h5:/a", array, "--threads", 3)


@pytest.mark.parametrize(
    ("shape", "chunks", "dtype"),
    [
        ((300, 2100), (128, 128), "f4"),
        ((300, 2100), (70, 1100), ">i2"),
        ((300, 2100), (64, 2100), "f8"),
        ((300, 2100), (200, 3000), "u1"),
        ((300, 700), (100, 100), "c8"),
        ((90_000, 3), (20_000, 1), "f4"),
        ((90_000, 3), (7_000, 3), "f8"),
        ((200_000,), (9_000,), "i8"),
        ((70, 900, 3), (1, 900, 3), "u2"),
        ((70, 900, 3), (66, 400, 3), "f4"),
        ((70, 90, 30), (16, 32, 8), "i4"),
    ],
    ids=str,
)
def test_chunks_read_in_place_or_gathered(arrstat, create, shape, chunks, dtype):
    array = random_array(dtype, shape)
    with create() as file:
        file.create_dataset("a", data=array, chunks=chunks, maxshape=[None] * len(shape))
    arrstat.write("a.npy", array)
    lines = ["colsum", "colsum --by row", "colsum -c 0", "colsum --na 0", "colsum --shape -1,4"]
    lines += ["minmax", "minmax --by column"] * (dtype != "c8") + ["mean3"] * (shape[-1] == 3)
    for line in lines:
        assert arrstat.text(*line.split(), "a.h5", "--threads", 3) == arrstat.text(*line.split(), "a.npy"), line
    partials = b"".join(arrstat.run("colsum", "a.h5", "--shard", f"{i}/3").stdout for i in range(3))
    assert arrstat.text("merge", stdin=partials) == arrstat.text("colsum", "a.npy")
    arrstat.write("f.npy", np.asfortranarray(array))
    for pair in [("a.h5", "a.npy"), ("a.h5", "f.npy"), ("f.npy", "a.h5"), ("-", "a.h5")]:
        arrstat.run("compare", *pair, "--bitwise", stdin=(arrstat.folder / "a.npy").read_bytes())
    joined = "colsum", "--concat", "-p", "sum"
    assert arrstat.text(*joined, "a.h5", "a.h5") == arrstat.text(*joined, "a.npy", "a.npy")


@pytest.mark.parametrize(
    ("shape", "chunks"), [((2500, 1000), (300, 300)), ((2, 2_200_000), (1, 500_000)), ((2500, 1000), None)]
)
def test_more_than_a_slab_with_parts_never_written(arrstat, create, shape, chunks):
    array = np.full(shape, 7.0)
    with create() as file:
        dataset = file.create_dataset("a", shape, "f8", chunks=chunks, fillvalue=7)
        if chunks:
            dataset[-1:, -900:] = array[-1:, -900:] = np.arange(900)
            dataset[:1, 5:9] = array[:1, 5:9] = -1
    arrstat.run("compare", "a.h5:a", arrstat.write("a.npy", array))


@pytest.mark.parametrize(
    ("shape", "chunks"), [((700, 900), (64, 100)), ((2, 600_001), (2, 70_000)), ((600_001,), (999,))]
)
def test_tiles_that_start_inside_chunks(arrstat, create, shape, chunks):
    array = random_array("int32", shape)
    with create(libver="latest", userblock_size=512) as file:
        file.create_dataset("a", data=array, chunks=chunks)
    arrstat.run("compare", "a.h5:a", arrstat.write("a.npy", array), "--threads", 3)


@pytest.mark.parametrize("fill_time", [h5py.h5d.FILL_TIME_NEVER, h5py.h5d.FILL_TIME_IFSET])
def test_what_was_never_written_or_filled_is_zero(arrstat, create, fill_time):
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk((2**18,))
    creation.set_fill_time(fill_time)
    with create() as file:
        space = h5py.h5s.create_simple((2**22,))
        h5py.Dataset(h5py.h5d.create(file.id, b"a", h5py.h5t.STD_I64LE, space, creation))[: 2**18] = 1
    assert arrstat.result("colsum", "a.h5", "--by", "all")["sum"] == 2**18


def test_filters_in_an_unusual_order(arrstat, create):
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk((100,))
    creation.set_deflate(1)
    creation.set_shuffle()
    with create() as file:
        space = h5py.h5s.create_simple((250,))
        h5py.Dataset(h5py.h5d.create(file.id, b"a", h5py.h5t.STD_I32LE, space, creation))[:] = range(250)
    assert_reads_as(arrstat, "a.h5:a", np.arange(250))


def test_compound_array_and_odd_types(arrstat, create):
    records = random_records(np.dtype([("id", "u1"), ("at", ">f4", 3), ("w", "f8")], align=True), 40)
    with create() as file:
        file["table"] = records
        file["tagged"] = np.array([(b"ab", 1.5)], [("tag", "S2"), ("v", "f4")])
        file.create_dataset("vectors", (40,), ("f4", (3,)))[:] = records["at"]
        narrow = h5py.h5t.STD_I16LE.copy()
        narrow.set_precision(12)
        narrow.set_offset(2)
        h5py.Dataset(h5py.h5d.create(file.id, b"narrow", narrow, h5py.h5s.create_simple((2,))))[:] = [-5, 2000]
    assert_reads_as(arrstat, "a.h5:table", records)
    assert column_names(arrstat, "a.h5:table") == ["id", "at[0]", "at[1]", "at[2]", "w"]
    assert arrstat.result("colsum", "a.h5:tagged")["text_columns"] == ["tag"]
    assert_reads_as(arrstat, "a.h5:vectors", records["at"], piped=False)
    assert_reads_as(arrstat, "a.h5:narrow", np.array([-5, 2000]), piped=False)


def test_netcdf_conventions(arrstat, create):
    with create("a.nc") as file:
        file.create_dataset("lat", (3,), "f4").make_scale("This is a netCDF dimension but not a netCDF variable. 3")
        for name, attributes in {
            "both": {"_FillValue": np.int16(-2), "missing_value": np.int16(-4)},
            "filled": {"_FillValue": np.int16([-2])},
            "old": {"missing_value": -2.0},
            "packed": {"_FillValue": np.int16(-2), "scale_factor": np.float32([0.5]), "add_offset": 100.0},
            "unsigned": {"_FillValue": np.int16(-2), "_Unsigned": "true"},
        }.items():
            file.create_dataset(name, data=np.int16([-2, -4, 6])).attrs.update(attributes)
    found = {r["array"]: (r["missing"], r["min"], r["max"]) for r in arrstat.results("minmax", "a.nc")}
    assert found.pop("/both") == (2, 6, 6)
    assert found == {"/filled": (1, -4, 6), "/old": (1, -4, 6), "/packed": (1, 98, 103), "/unsigned": (1, 6, 65532)}


@pytest.mark.parametrize("dtype", ["u1", "i2", "f8", "c16"])
@pytest.mark.parametrize("value", [None, 0, -1])
def test_checksum_before_the_other_filters_as_netcdf_has_it(arrstat, create, dtype, value):
    array = random_array(dtype, 3000) if value is None else np.full(3000, value).astype(dtype)
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_chunk((1025,))
    creation.set_fletcher32()
    creation.set_shuffle()
    creation.set_deflate(1)
    with create() as file:
        kind, space = h5py.h5t.py_create(array.dtype), h5py.h5s.create_simple(array.shape)
        h5py.Dataset(h5py.h5d.create(file.id, b"a", kind, space, creation))[...] = array
    arrstat.run("compare", "a.h5:a", arrstat.write("b.npy", array), "--bitwise")


def test_netcdf_default_fill_values(arrstat, create):
    fills = {"i2": -32767, "u2": 65535, "i4": 1 - 2**31, "u4": 2**32 - 1, "i8": 2 - 2**63, "u8": 2**64 - 2}
    fills |= {"f4": 9.969209968386869e36, "f8": 9.969209968386869e36, "u1": 255}
    for name in ("a.nc", "a.h5"):
        with create(name) as file:
            if name == "a.nc":
                file.attrs["_NCProperties"] = np.bytes_("version=2")
            file.update({dtype: np.array([1, fill], dtype) for dtype, fill in fills.items()})
            file.create_dataset("own", data=np.uint16([1, 65535])).attrs["_FillValue"] = np.uint16(0)
    assert [r["array"] for r in arrstat.results("minmax", "a.nc") if not r["missing"]] == ["/own", "/u1"]
    assert not any(r["missing"] for r in arrstat.results("minmax", "a.h5"))


@pytest.mark.parametrize("is_soft", [True, False])
def test_every_path_to_a_group_is_read(arrstat, create, is_soft):
    for name, latest in (("a.h5", "/run1"), ("b.h5", "/run2")):
        with create(name) as file:
            file.update({"run1/x": [1], "run2/x": [8], "run2/up": h5py.SoftLink("/")})
            file["latest"] = h5py.SoftLink(latest) if is_soft else file[latest]
    assert arrstat.text("minmax", "b.h5", "-p", "array,max") == "/latest/x\t8\n/run1/x\t1\n/run2/x\t8\n"
    assert "/latest/x: differs" in arrstat.text("compare", "a.h5", "b.h5", status=1)


def test_links_that_make_too_many_paths(arrstat, create):
    with create() as file:
        group = file
        for _ in range(40):
            group["twin"] = group.create_group("child")
            group = group["child"]
    assert "too many paths" in arrstat.error("minmax", "a.h5")
    with create() as file:
        file["g/" * 256 + "a"] = [1]
    assert arrstat.result("minmax", "a.h5")["max"] == 1
    with create() as file:
        file["g/" * 257 + "a"] = [1]
    assert "nest over 256 deep" in arrstat.error("minmax", "a.h5")


def test_missing_value_as_a_list_or_as_text(arrstat, create):
    with create() as file:
        for name, value in {"list": np.int16([6, -2]), "long": np.arange(17), "text": "none"}.items():
            file.create_dataset(name, data=np.int16([-2, -4, 6])).attrs["missing_value"] = value
        file["list"].attrs["_Unsigned"] = "true"
        kinds = h5py.enum_dtype({"land": 0, "sea": 1, "unknown": 9}, "u1")
        file.create_dataset("kinds", data=[1, 9, 1], dtype=kinds).attrs.create("missing_value", 9, dtype=kinds)
    assert arrstat.text("colsum", "a.h5:list", "-p", "missing,sum") == "2\t65532\n"
    assert arrstat.text("colsum", "a.h5:text", "-p", "missing,sum") == "0\t0\n"
    assert arrstat.text("colsum", "a.h5:kinds", "-p", "missing,sum") == "1\t2\n"
    assert "up to 16 numbers" in arrstat.error("colsum", "a.h5:long")


def test_an_attribute_that_cannot_be_read_is_not_taken_as_absent(arrstat, create):
    with create() as file:
        file.create_dataset("a", data=np.int8([-1])).attrs["_Unsigned"] = "true"
        file["b"] = [7]
    assert arrstat.text("colsum", "a.h5", "-p", "sum") == "255\n7\n"
    # The heap that holds the attribute's text.
    arrstat.write("a.h5", (arrstat.folder / "a.h5").read_bytes().replace(b"GCOL", b"GCOX"))
    done = arrstat.run("colsum", "a.h5", "-p", "sum", status=2)
    assert done.stdout == b"7\n" and b"a.h5:/a: HDF5 cannot read it" in done.stderr


def test_no_other_file_is_followed_and_nothing_is_dropped(arrstat, create):
    with create("other.h5") as file:
        file["secret"] = [1.0, 2.0]
    other = str(arrstat.folder / "other.h5")
    layout = h5py.VirtualLayout((2,), "f8")
    layout[:] = h5py.VirtualSource(other, "secret", (2,))
    with create() as file:
        file["a"] = [5]
        file["alias"] = h5py.SoftLink("/a")
        file["loop"] = file["/"]
        file["link"] = h5py.ExternalLink(other, "/secret")
        file["link_by_alias"] = h5py.SoftLink("/link")
        file.create_dataset("stored", (2,), "f8", external=[(other, 0, 16)])
        file.create_virtual_dataset("virtual", layout)
        file["x_dangling"] = h5py.SoftLink("/nothing")
        file["x_text"] = "words"
    done = arrstat.run("minmax", "a.h5", "-p", "array,max", status=2)
    assert done.stdout == b"/a\t5\n/alias\t5\n"
    messages = dict(line.split(": ", 2)[1:] for line in done.stderr.decode().splitlines())
    assert list(messages) == [
        f"a.h5:/{name}" for name in ("link", "link_by_alias", "stored", "virtual", "x_dangling", "x_text")
    ]
    assert sum("another file" in message for message in messages.values()) == 4
    arrstat.run("minmax", "a.h5:[ax]*")


@pytest.mark.parametrize("checks", [{"compression": "gzip"}, {"fletcher32": True}], ids=str)
def test_damage_is_found(arrstat, create, checks):
    with create() as file:
        chunk = file.create_dataset("a", data=random_array("f8", 1000), chunks=(500,), **checks).id.get_chunk_info(1)
    content = bytearray((arrstat.folder / "a.h5").read_bytes())
    assert_cuts_are_refused(arrstat, ".h5", bytes(content), [4, 8, 100, 2000, len(content) - 1])
    content[chunk.byte_offset + chunk.size // 2] ^= 1
    assert "damaged" in arrstat.error("minmax", arrstat.write("a.h5", bytes(content)))


def test_an_absent_filter_is_named(arrstat, create):
    with create() as file:
        dataset = file.create_dataset("a", (4,), "u1", chunks=(4,), compression=400, allow_unknown_filter=True)
        dataset.id.write_direct_chunk((0,), b"1234")
    assert "filter 400" in arrstat.error("minmax", "a.h5")


def test_many_files_side_by_side(arrstat, create):
    for i in range(12):
        with create(f"{i}.h5") as file:
            file.create_dataset("a", data=[i] * 100, compression="gzip")
    assert arrstat.text("minmax", *(f"{i}.h5" for i in range(12)), "-p", "max", "--threads", 4).split() == list(
        map(str, range(12))
    )


def test_other_formats_need_no_module(arrstat, create):
    create().close()
    arrstat.binary = shutil.copy(arrstat.binary, arrstat.folder)
    assert arrstat.result("minmax", arrstat.write("a.npy", np.arange(3)))["max"] == 2
    assert "hdf5 module" in arrstat.error("minmax", "a.h5")


@pytest.mark.parametrize("storage", [{}, {"compression": "gzip"}, {"dtype": "narrow"}], ids=str)
@pytest.mark.parametrize("size", [0, 5])
def test_a_chunk_that_the_index_makes_too_short(arrstat, create, storage, size):
    if "dtype" in storage:
        twelve_bits = h5py.h5t.STD_I16LE.copy()
        twelve_bits.set_precision(12)
        storage = {"dtype": h5py.Datatype(twelve_bits)}
    with create() as file:
        dataset = file.create_dataset("a", (4, 50), chunks=(2, 50), **{"dtype": "i2"} | storage)
        dataset[...] = 7
        stored = dataset.id.get_chunk_info(0).size
    assert arrstat.result("colsum", "a.h5", "--by", "all")["sum"] == 1400
    content = (arrstat.folder / "a.h5").read_bytes()
    at = content.index(b"TREE\1") + 24
    assert int.from_bytes(content[at : at + 4], "little") == stored
    arrstat.write("a.h5", content[:at] + size.to_bytes(4, "little") + content[at + 4 :])
    assert "damaged" in arrstat.error("colsum", "a.h5")


@pytest.mark.parametrize(
    ("finding", "cause"),
    [
        ("fill-value-outside-its-bytes", "_FillValue is not one number"),
        ("group-inside-itself", "holds no arrays"),
        ("integer-of-four-gigabytes", "type is damaged"),
        ("scalar-in-chunks", "shape is damaged"),
    ],
)
def test_damage_that_the_library_lets_through(arrstat, create, finding, cause):
    # A fuzz input's first byte picks its command.
    content = (Path(__file__).parents[1] / "fuzz/findings/hdf5" / finding).read_bytes()[1:]
    done = arrstat.run("minmax", arrstat.write("a.h5", content), status=2)
    is_caught_by_library = h5py.version.hdf5_version_tuple >= (1, 12) and b"HDF5 cannot read it" in done.stderr
    assert not done.stdout and (cause in done.stderr.decode() or is_caught_by_library)


def test_any_allocation_may_fail(arrstat, create, failing_allocator):
    with create() as file:
        packed = file.create_dataset("packed", data=np.int16([[-2, 3], [4, 5]]), chunks=(1, 2), compression="gzip")
        file["flags"] = [True, False]
        file.create_dataset("lat", (3,), "f4").make_scale("This is a netCDF dimension but not a netCDF variable. 3")
        packed.attrs.update({"missing_value": np.int16(3), "scale_factor": 0.5, "add_offset": 1.5, "_Unsigned": "true"})

    def run(doomed):
        return failing_allocator(doomed, "colsum", "a.h5", "--json", "--threads", "1")

    right = run(0)
    results = right.stdout.splitlines()
    assert len(results) == 2
    # A shared libhdf5 and the libraries that it brings cannot be kept from printing as they start.
    is_shared = b"libhdf5" in subprocess.check_output(["ldd", f"{arrstat.binary}-hdf5.so"])
    errors = set()
    for doomed in range(1, int(right.stderr) + 1):
        done = run(doomed)
        lines = done.stderr.splitlines()
        ours = [line for line in lines if line.startswith(b"arrstat: ")]
        assert is_shared or lines == ours, (doomed, lines)
        if (done.returncode, done.stdout, ours) == (0, right.stdout, []):
            continue
        assert done.returncode == 2 and set(done.stdout.splitlines()) <= set(results), doomed
        # One line for the file, or one for each dataset.
        assert 0 < len(ours) == len({line.split(b": ")[1] for line in ours}), (doomed, lines)
        errors.update(ours)
    assert any(b"too little memory for libhdf5" in line for line in errors)
    assert [line for line in errors if b"memory" not in line] == []


# Filter 40000 inverts every byte, or crashes.
PLUGIN = """
#include <stdlib.h>
static size_t undo(unsigned flags, size_t count, const unsigned *values, size_t size, size_t *room, char **bytes)
{
    for (size_t i = 0; i < size; i++)
        (*bytes)[i] ^= getenv("CRASH") ? *(volatile char *)0 : -1;
    return size;
}
static struct { int version, id, encodes, decodes; void *name, *can_apply, *set_local, *filter; } class = {
    1, 40000, 1, 1, "invert", 0, 0, undo};
int H5PLget_plugin_type(void) { return 0; }
void *H5PLget_plugin_info(void) { return &class; }
"""


@pytest.fixture
def plugin_path(arrstat, create):
    """Also writes a.h5, which needs the plugin and sums to 6."""
    with create() as file:
        dataset = file.create_dataset("a", (3,), "u1", chunks=(3,), compression=40000, allow_unknown_filter=True)
        dataset.id.write_direct_chunk((0,), bytes([254, 253, 252]))
    library = arrstat.folder / "libinvert.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=PLUGIN.encode(), check=True)
    return {"HDF5_PLUGIN_PATH": str(arrstat.folder)}


def test_filter_from_a_plugin(arrstat, plugin_path):
    assert "needs HDF5 filter 40000" in arrstat.error("colsum", "a.h5")
    assert arrstat.text("colsum", "a.h5", "-p", "sum", env=plugin_path) == "6\n"


def test_a_crash_in_the_library_is_reported(arrstat, plugin_path):
    skip_under_sanitizer()
    line = arrstat.error("colsum", "a.h5", env=plugin_path | {"CRASH": "1"})
    assert line.startswith("arrstat: a.h5: libhdf5 crashed")
