// Sums up how two runs of elements differ.
#pragma once

#include "common/tolerance.h"
#include "cpu/isa.h"

struct compare_kernels {
    // Adds to `summary`. Looks only for relative errors above `*bar`, which it raises to what it finds.
    void (*survey)(const void *actual, const void *expected, size_t count, const struct pair_rules *rules,
                   double *bar, struct summary *summary);
};
DECLARE_TYPED_KERNELS(compare_kernels)
