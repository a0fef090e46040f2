// Linked into a copy of the program, in place of CUDA's own calls: a card of the capability that FAULTY_GPU
// gives, which starts and then fails, since CUDA_VISIBLE_DEVICES hides any real one.
#include <cuda_runtime_api.h>
#include <stdlib.h>

cudaError_t __wrap_cudaGetDeviceCount(int *count)
{
    *count = 1;
    return cudaSuccess;
}

cudaError_t __wrap_cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    (void)device;
    const char *given = getenv("FAULTY_GPU");
    int capability = given ? (int)strtol(given, NULL, 10) : 0;
    *properties = (struct cudaDeviceProp){
        .name = "Faulty", .major = capability / 10, .minor = capability % 10, .multiProcessorCount = 1};
    return cudaSuccess;
}

cudaError_t __wrap_cudaSetDevice(int device)
{
    (void)device;
    return cudaSuccess;
}

// CUDA 12 gives that call another name.
cudaError_t __wrap_cudaGetDeviceProperties_v2(struct cudaDeviceProp *properties, int device)
{
    return __wrap_cudaGetDeviceProperties(properties, device);
}
