// Tries the tensor cores against a chain of FMAs.
#include "common/lu_order.h"
#include "cuda/lu/arithmetic.cuh"

namespace lu
{
namespace
{

constexpr int SAMPLES = 64;

__device__ bool sample_differs;

// Odd samples lie among the subnormals.
__device__ double sample_entry(int matrix, int row, int column)
{
    double scale = blockIdx.x % 2 ? 0x1p-513 : 1;
    return lu_probe(((blockIdx.x * 3 + matrix) * GRAIN + row) * GRAIN + column) * scale *
           (matrix == 2 ? scale : 1);
}

__global__ void sample_kernel()
{
    __shared__ alignas(16) double left[GRAIN][GRAIN], right[GRAIN][GRAIN];
    for (int i = 0; i < GRAIN; i++) {
        left[i][lane_index()] = sample_entry(0, i, lane_index());
        right[i][lane_index()] = sample_entry(1, i, lane_index());
    }
    __syncwarp();
    auto chain = [&](int i, int j) {
        double entry = sample_entry(2, i, j);
        for (int k = 0; k < GRAIN; k++)
            entry = fma(-left[i][k], right[k][j], entry);
        return entry;
    };
    warp_tile<16, 8> tile;
    tile.for_each_pair(
        [](int i, int j, double2 &pair) { pair = {sample_entry(2, i, j), sample_entry(2, i, j + 1)}; });
    tile.subtract_product<GRAIN>(
        true, [&](int i, int k) -> double & { return left[i][k]; },
        [&](int k, int j) -> double & { return right[k][j]; });
    tile.for_each_pair([&](int i, int j, double2 pair) {
        if (pair.x != chain(i, j) || pair.y != chain(i, j + 1))
            sample_differs = true;
    });
}

} // namespace
} // namespace lu

bool gpu_lu_check_tensor_cores(bool *agree, error *error)
{
    bool differs;
    TRY(lu::launch(lu::sample_kernel, lu::SAMPLES, WARP, 0, nullptr, error));
    CUDA_TRY(cudaMemcpyFromSymbol(&differs, lu::sample_differs, sizeof differs), error);
    *agree = !differs;
    return true;
}
