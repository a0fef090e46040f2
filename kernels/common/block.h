// What the sum and minmax kernels read. A kernel goes along each line, or down each offset, and leaves its
// partial results in numbered slots.
#pragma once

#include "common/dtype.h"

#define SLOTS_PER_PAGE 4096

enum statistic_kind { STATISTIC_SUM, STATISTIC_EXTREMES };

struct block {
    enum dtype dtype;
    const void *data;
    const int16_t *residues; // or nullptr
    size_t stride, lines, width;

    // Short lines may be laid side by side to fill the vectors: `period` is then their own width, else
    // `width`.
    size_t period;
    // Give the row-major index of an element, from its own line and offset.
    uint64_t first_index, line_step, offset_step;
};

// A part of a block whose lines are its own.
PORTABLE struct block block_crop(const struct block *block, size_t line, size_t offset, size_t lines,
                                 size_t width)
{
    size_t at = line * block->stride + offset;
    struct block part = *block;
    part.data = (const char *)block->data + at * dtype_size(block->dtype);
    part.residues = block->residues ? block->residues + at : nullptr;
    part.lines = lines;
    part.period = part.width = width;
    part.first_index += line * block->line_step + offset * block->offset_step;
    return part;
}
