// What decoders produce and kernels consume.
#pragma once

#include "base/memory.h"
#include "common/number.h"

// A rectangle of an array, in the order that it is stored: a line is a row, or a column if `transposed`.
// Columns count among those selected, not among those of the file.
struct region {
    bool transposed;
    uint64_t first_line, first_offset;
    size_t lines, width;
};

// A region's elements, native-endian and, unless a reducer waives it, aligned to their type. A missing value
// is a NaN. Tables, mixed types and integers with a missing value widen to DTYPE_F64; the schema, not the
// tile, says which columns are integers.
struct tile {
    struct region region;
    enum dtype dtype;
    size_t stride; // elements from line to line, in each plane
    const void *data;
    const int16_t *residues; // see struct number; nullptr if all are zero
    // Of the cells that only compare by spelling, else {nullptr}; nullptr if there are none.
    const struct span *spellings;
};

PORTABLE uint64_t region_row(const struct region *region, size_t line, size_t offset)
{
    return region->transposed ? region->first_offset + offset : region->first_line + line;
}

PORTABLE uint64_t region_column(const struct region *region, size_t line, size_t offset)
{
    return region->transposed ? region->first_line + line : region->first_offset + offset;
}

PORTABLE const void *tile_line(const struct tile *tile, size_t line)
{
    return (const char *)tile->data + line * tile->stride * dtype_size(tile->dtype);
}

PORTABLE struct number tile_number(const struct tile *tile, size_t line, size_t offset)
{
    struct number number = number_load(tile->data, line * tile->stride + offset, tile->dtype);
    if (tile->residues)
        number.residue = tile->residues[line * tile->stride + offset];
    return number;
}

// `part` lies inside the tile's region.
PORTABLE struct tile tile_crop(const struct tile *tile, struct region part)
{
    size_t at = (part.first_line - tile->region.first_line) * tile->stride +
                (part.first_offset - tile->region.first_offset);
    struct tile cropped = *tile;
    cropped.region = part;
    cropped.data = (const char *)tile->data + at * dtype_size(tile->dtype);
    cropped.residues = tile->residues ? tile->residues + at : nullptr;
    cropped.spellings = tile->spellings ? tile->spellings + at : nullptr;
    return cropped;
}
