#include "cuda/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace
{

constexpr int OLDEST_CAPABILITY = 75;

gpu card;
error start_error;
bool usable;

// Each hardware queue adds about 15 ms to starting CUDA, and the default is 8. Set before there are threads.
__attribute__((constructor)) void ask_for_few_queues()
{
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "4", false);
}

bool start(error *error)
{
    int cards = 0;
    cudaError_t status = cudaGetDeviceCount(&cards);
    if (status != cudaSuccess || !cards)
        return fail(error, "no usable GPU (%s); use --device cpu", cudaGetErrorString(status));
    cudaDeviceProp properties;
    CUDA_TRY(cudaGetDeviceProperties(&properties, 0), error);
    snprintf(card.name, sizeof card.name, "%s", properties.name);
    card.capability = properties.major * 10 + properties.minor;
    card.multiprocessors = properties.multiProcessorCount;
    if (card.capability < OLDEST_CAPABILITY)
        return fail(error, "the GPU (%s) is older than Turing; use --device cpu", card.name);
    CUDA_TRY(cudaSetDevice(0), error);
    return true;
}

} // namespace

const gpu *gpu_start(error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { usable = start(&start_error); });
    if (!usable)
        *error = start_error;
    return usable ? &card : nullptr;
}

bool cuda_succeeded(cudaError_t status, const char *call, error *error)
{
    if (status == cudaSuccess)
        return true;
    cudaGetLastError(); // or a later launch would report this failure as its own
    error_set(error, 0, "the GPU failed in %.*s (%s); use --device cpu", static_cast<int>(strcspn(call, "(")),
              call, cudaGetErrorString(status));
    error->is_gpu_fault = true;
    return false;
}

bool card_buffer_reserve(card_buffer *buffer, size_t size, error *error)
{
    if (size <= buffer->capacity)
        return true;
    // Freeing stalls every stream, so it must be rare.
    if (buffer->data)
        size += size / 4;
    card_buffer_free(buffer);
    CUDA_TRY(cudaMalloc(&buffer->data, size), error);
    buffer->capacity = size;
    return true;
}

void card_buffer_free(card_buffer *buffer)
{
    // It fails only after a fault of the card, which the next checked call reports.
    if (buffer->data)
        cudaFree(buffer->data);
    *buffer = {};
}
