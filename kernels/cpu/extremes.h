// The smallest and largest elements on the CPU. These kernels do not read residues.
#pragma once

#include "common/block.h"
#include "common/extremes.h"
#include "cpu/isa.h"

struct extremes_kernels {
    // Element i has the index first_index + i * index_step.
    void (*along)(const void *data, size_t count, uint64_t first_index, uint64_t index_step,
                  struct extremes *slot);
    void (*down)(const struct block *block, struct extremes *slots);
};
DECLARE_TYPED_KERNELS(extremes_kernels)
