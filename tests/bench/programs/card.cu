// CUB comes first: it includes streams, which have a fail() of their own.
#include <cub/device/device_reduce.cuh>
#include <cuda_fp16.h>

#include "card.h"

namespace
{

constexpr size_t CUB_SCRATCH_BYTES = 1 << 22;
card_buffer scratch, answer;

__device__ uint64_t mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

__global__ void fill(char *data, size_t count, dtype type, int decades)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        uint64_t bits = mix(i * 0x9e3779b97f4a7c15 + 1);
        double value = (static_cast<double>(bits) - static_cast<double>(mix(bits))) * 0x1p-64 * M_PI;
        if (decades)
            value *= exp10f(decades * (static_cast<float>(bits & 0xffff) / 0x8000 - 1));
        if (type == DTYPE_BOOL)
            bits &= 1;
        else if (type == DTYPE_F16)
            bits = __half_as_ushort(__double2half(value));
        else if (type == DTYPE_BF16 || type == DTYPE_F32)
            bits = float_bits(static_cast<float>(value)) >> (type == DTYPE_BF16 ? 16 : 0);
        else if (type == DTYPE_F64)
            bits = double_bits(value);
        for (size_t byte = 0; byte < dtype_size(type); byte++)
            data[i * dtype_size(type) + byte] = static_cast<char>(bits >> 8 * byte);
    }
}

__global__ void copy_changed(char *to, const char *from, size_t bytes, size_t element_size)
{
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += gridDim.x * blockDim.x)
        to[i] = static_cast<char>(from[i] ^ !(i & (element_size - 1)));
}

bool reserve_for_cub(error *error)
{
    return card_buffer_reserve(&scratch, CUB_SCRATCH_BYTES, error) && card_buffer_reserve(&answer, 16, error);
}

} // namespace

bool card_fill(void *data, size_t count, dtype dtype, int decades, cudaStream_t stream, error *error)
{
    fill<<<4096, 256, 0, stream>>>(static_cast<char *>(data), count, dtype, decades);
    return CUDA_OK(cudaGetLastError(), error);
}

bool card_copy_changed(void *to, const void *from, size_t count, dtype dtype, cudaStream_t stream,
                       error *error)
{
    copy_changed<<<4096, 256, 0, stream>>>(static_cast<char *>(to), static_cast<const char *>(from),
                                           count * dtype_size(dtype), dtype_size(dtype));
    return CUDA_OK(cudaGetLastError(), error);
}

bool cub_sum(const float *data, size_t count, cudaStream_t stream, error *error)
{
    size_t room = CUB_SCRATCH_BYTES;
    return reserve_for_cub(error) &&
           CUDA_OK(cub::DeviceReduce::Sum(scratch.data, room, data, static_cast<float *>(answer.data), count,
                                          stream),
                   error);
}

bool cub_argmin_argmax(const float *data, size_t count, cudaStream_t stream, error *error)
{
    TRY(reserve_for_cub(error));
    size_t room = CUB_SCRATCH_BYTES;
#if CUB_VERSION >= 200800
    auto *index = static_cast<int64_t *>(answer.data);
    auto *value = reinterpret_cast<float *>(index + 1);
    CUDA_TRY(cub::DeviceReduce::ArgMin(scratch.data, room, data, value, index, count, stream), error);
    CUDA_TRY(cub::DeviceReduce::ArgMax(scratch.data, room, data, value, index, count, stream), error);
#else
    auto *found = static_cast<cub::KeyValuePair<int, float> *>(answer.data);
    CUDA_TRY(cub::DeviceReduce::ArgMin(scratch.data, room, data, found, count, stream), error);
    CUDA_TRY(cub::DeviceReduce::ArgMax(scratch.data, room, data, found, count, stream), error);
#endif
    return true;
}
