// Data on the card for the kernels' benchmark, and CUB's reductions of it. Each function only queues work.
#pragma once

#include "common/dtype.h"
#include "cuda/device.h"

#ifdef __cplusplus
extern "C" {
#endif

// Random values, the same for the same arguments. Floats are bell-shaped, times 10^±decades.
bool card_fill(void *data, size_t count, enum dtype dtype, int decades, cudaStream_t stream,
               struct error *error);

// Copies elements, with the lowest bit of each flipped.
bool card_copy_changed(void *to, const void *from, size_t count, enum dtype dtype, cudaStream_t stream,
                       struct error *error);

bool cub_sum(const float *data, size_t count, cudaStream_t stream, struct error *error);
bool cub_argmin_argmax(const float *data, size_t count, cudaStream_t stream, struct error *error);

#ifdef __cplusplus
}
#endif
