"""Writers for the formats that NumPy does not write. The tests, the fuzzer's seeds and the benchmark use them."""

import io
import json
import struct
import zipfile

import numpy as np

PLY_TYPES = {"i1": "char", "u1": "uchar", "i2": "short", "u2": "uint16", "i4": "int", "u4": "uint"}
PLY_TYPES |= {"f4": "float", "f8": "float64"}


def npy(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), version)
    return stream.getvalue()


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode("latin1") + data


def npz(members, method=zipfile.ZIP_STORED):
    """`members` maps the names in the archive to their bytes. Local headers are ZIP64, as NumPy's are."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(content)
    return stream.getvalue()


def safetensors_with_header(header, data):
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + data


def safetensors(arrays):
    header, start = {"__metadata__": {"format": "np"}}, 0
    for name, array in arrays.items():
        dtype = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [start, start + array.nbytes]}
        start += array.nbytes
    return safetensors_with_header(header, b"".join(array.tobytes() for array in arrays.values()))


def zstd_frame(data):
    """A frame of uncompressed blocks."""
    frame, size = b"\x28\xb5\x2f\xfd\x00\x58", 100_000
    for start in range(0, len(data), size):
        block = data[start : start + size]
        frame += (len(block) << 3 | (start + size >= len(data))).to_bytes(3, "little") + block
    return frame


def delimited(matrix, delimiter=","):
    """Numbers as Python spells them, which read back exactly."""
    return "".join(delimiter.join(map(repr, row)) + "\n" for row in matrix.tolist())


def text_rows(records):
    """Floats with the fewest digits that their own type needs."""
    columns = [records[name].reshape(len(records), -1).astype(str) for name in records.dtype.names]
    return "".join(" ".join(row) + "\n" for row in np.hstack(columns).tolist()).encode()


def ply(vertices, encoding, faces=None, faces_first=False):
    order = ">" if encoding == "binary_big_endian" else "<"
    header = f"element vertex {len(vertices)}\n"
    header += "".join(f"property {PLY_TYPES[vertices.dtype[name].str[1:]]} {name}\n" for name in vertices.dtype.names)
    is_text = encoding == "ascii"
    elements = [
        (header, text_rows(vertices) if is_text else vertices.astype(vertices.dtype.newbyteorder(order)).tobytes())
    ]
    if faces is not None:
        items = [
            " ".join(map(str, [len(face), *face])).encode() + b"\n"
            if is_text
            else struct.pack(f"{order}B{len(face)}i", len(face), *face)
            for face in faces
        ]
        header = f"element face {len(faces)}\nproperty list uchar int vertex_indices\n"
        elements.insert(0 if faces_first else 1, (header, b"".join(items)))
    headers, bodies = zip(*elements, strict=True)
    return f"ply\nformat {encoding} 1.0\ncomment a test\n{''.join(headers)}end_header\n".encode() + b"".join(bodies)


def lzf_literals(data):
    runs = (data[start : start + 32] for start in range(0, len(data), 32))
    return b"".join(bytes([len(run) - 1]) + run for run in runs)


def pcd(points, encoding):
    """Fields whose names start with _ are padding."""
    names = points.dtype.names
    types = [points.dtype[name] for name in names]
    lines = {
        "VERSION": ["0.7"],
        "FIELDS": ["_" if name.startswith("_") else name for name in names],
        "SIZE": [dtype.base.itemsize for dtype in types],
        "TYPE": [dtype.base.kind.upper() for dtype in types],
        "COUNT": [dtype.itemsize // dtype.base.itemsize for dtype in types],
        "WIDTH": [len(points)],
        "HEIGHT": [1],
        "VIEWPOINT": [0, 0, 0, 1, 0, 0, 0],
        "POINTS": [len(points)],
        "DATA": [encoding],
    }
    header = (
        "# .PCD v0.7\n" + "".join(f"{key} {' '.join(map(str, words))}\n" for key, words in lines.items())
    ).encode()
    if encoding != "binary_compressed":
        return header + (text_rows(points) if encoding == "ascii" else points.tobytes())
    planes = b"".join(points[name].tobytes() for name in names if not name.startswith("_"))
    packed = lzf_literals(planes)
    return header + struct.pack("<II", len(packed), len(planes)) + packed


def mtx(kind, sizes, lines):
    """`kind` is the banner's last three words."""
    rows = [sizes, *lines]
    return (
        f"%%MatrixMarket matrix {kind}\n% a test\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)
    ).encode()
