// Linked into a copy of the program, in place of CUDA's own calls: a card that FAULTY_GPU makes "old" or
// "full". Any other starts and then fails, since CUDA_VISIBLE_DEVICES hides a real one.
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

static bool card_is(const char *fault)
{
    const char *given = getenv("FAULTY_GPU");
    return given && !strcmp(given, fault);
}

cudaError_t __wrap_cudaGetDeviceCount(int *count)
{
    *count = 1;
    return cudaSuccess;
}

cudaError_t __wrap_cudaGetDeviceProperties(struct cudaDeviceProp *properties, int)
{
    *properties =
        (struct cudaDeviceProp){.name = "Faulty", .major = card_is("old") ? 7 : 9, .multiProcessorCount = 1};
    return cudaSuccess;
}

cudaError_t __wrap_cudaSetDevice(int)
{
    return card_is("full") ? cudaErrorMemoryAllocation : cudaSuccess;
}

// CUDA 12 gives that call another name.
cudaError_t __wrap_cudaGetDeviceProperties_v2(struct cudaDeviceProp *properties, int device)
{
    return __wrap_cudaGetDeviceProperties(properties, device);
}
