// The formats' entry points, for the table in format.c.
#pragma once

#include "input/formats/reader.h"

extern const struct reader csv_reader, mtx_reader, npy_reader, pcd_reader, ply_reader, raw_reader,
    safetensors_reader;

bool mtx_probe(struct span head);
bool pcd_probe(struct span head);
bool ply_probe(struct span head);
bool safetensors_probe(struct span head);

struct source *gzip_unpack(struct source *packed, struct error *error);
struct source *zstd_unpack(struct source *packed, struct error *error);

// A bare deflate stream, as in a ZIP archive, with the size and CRC-32 that it must unpack to.
struct source *deflate_unpack(struct span packed, uint64_t size, uint32_t crc, struct error *error);

// Reads a .npy file at array->source's position.
bool npy_open(struct input *input, const struct member *member, struct array *array, struct error *error);
