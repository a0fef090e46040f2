// Starting CUDA, and checking its calls. Valid as C and as CUDA.
#pragma once

#include <cuda_runtime_api.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu {
    char name[256];
    int capability; // 90 for 9.0
    int multiprocessors;
};

// Starts CUDA on the first call; later calls, from any thread, give the same answer. nullptr if no card is
// usable.
const struct gpu *gpu_start(struct error *error);

// Memory on the card; all zeros is an empty buffer.
struct card_buffer {
    void *data;
    size_t capacity;
};

// Loses the contents if it grows.
bool card_buffer_reserve(struct card_buffer *buffer, size_t size, struct error *error);
void card_buffer_free(struct card_buffer *buffer);

bool cuda_succeeded(cudaError_t status, const char *call, struct error *error);

#define CUDA_OK(call, error) cuda_succeeded(call, #call, error)
#define CUDA_TRY(call, error) TRY(cuda_succeeded(call, #call, error))

#ifdef __cplusplus
}
#endif
