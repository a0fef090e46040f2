// How a factorisation is laid out on the card. Every plan gives the same bits; tests change it to reach the
// paths of other cards and of larger matrices.
#pragma once

#include "cuda/lu/lu.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GPU_LU_GRAIN 32 // the matrix is padded with zeros to a multiple of this, as is every width

struct gpu_lu_plan {
    bool tensor_cores;
    int cluster_blocks;       // the most in one cluster; 0 where there are no clusters
    size_t shared_bytes;      // the most for one thread block
    int least_rows_per_block; // of a panel, in one thread block
    int block_width;          // columns between updates of the whole matrix; 0 chooses by the rows left
};

struct gpu_lu_plan *gpu_lu_plan_of(struct gpu_lu *lu);

// Whether this card's tensor cores round as a chain of FMAs does, on a sample.
bool gpu_lu_check_tensor_cores(bool *agree, struct error *error);

#ifdef __cplusplus
}
#endif
