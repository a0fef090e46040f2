// Changing a tile's type or orientation, and marking its missing values.
#pragma once

#include "common/tile.h"
#include "cpu/isa.h"

struct convert_kernels {
    // out[line * out_stride + offset] is the element at data + line * line_step + offset * offset_step, in
    // bytes. The elements need not be aligned. Blocked, so that transposing is quick.
    void (*gather)(const char *data, size_t line_step, size_t offset_step, size_t lines, size_t width,
                   void *out, size_t out_stride);
    void (*swap_bytes)(const void *data, size_t count, void *out);

    // To the nearest doubles. `residues` may be nullptr. True if any residue is not zero.
    bool (*widen)(const void *data, size_t count, double *values, int16_t *residues);

    // Whether any element has exactly this value. Prefetches as many bytes as it scans, from `ahead`.
    bool (*holds)(const void *data, size_t count, uintptr_t ahead, struct number number);
    // Turns those that have into NaN. For floats only.
    void (*blank)(void *data, size_t count, struct number number);
    // To value * factor + shift, unfused. For DTYPE_F64 only.
    void (*scale)(double *values, size_t count, double factor, double shift);

    // The first NaN's place, or `count`.
    size_t (*find_nan)(const void *data, size_t count);
};
DECLARE_TYPED_KERNELS(convert_kernels)
