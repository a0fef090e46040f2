// What the files of this folder share.
#pragma once

#include <cuda_runtime.h>

#include "base/integers.h"
#include "cuda/device.h"
#include "cuda/lu/plan.h"
#include "cuda/warp.cuh"

namespace lu
{

constexpr int GRAIN = GPU_LU_GRAIN;
constexpr int PANEL = 128;     // columns that one kernel factors
constexpr int STEPS_AHEAD = 8; // how far the host runs ahead of the card

// A row-major matrix on the card, from some entry on.
struct view {
    double *data;
    size_t stride;

    __host__ __device__ double *at(size_t row, size_t column) const
    {
        return data + row * stride + column;
    }
    __host__ __device__ view from(size_t row, size_t column) const
    {
        return {at(row, column), stride};
    }
};

struct range {
    int first, end;

    __host__ __device__ int size() const
    {
        return end - first;
    }
};

// A panel's swaps, for each of its diagonal rows: the pivot, and the same swaps as one gather and one
// scatter.
struct row_moves {
    int *pivots;
    int *sources;      // the row that ends up here
    int *destinations; // where this row ends up; -1 if it is among the sources
};

} // namespace lu

struct gpu_lu {
    size_t n;
    int order; // n, padded
    gpu_lu_plan plan;
    int multiprocessors;
    bool factored;

    void *memory; // one allocation holds all below
    lu::view matrix, original;
    lu::row_moves moves;
    double *sides, *unknowns, *unpadded; // `order` rows of `side_columns`
    size_t side_columns;
    void *scratch; // SCRATCH_BYTES, for one kernel at a time

    cudaStream_t urgent, bulk; // for the next block, and for the other columns
    cudaEvent_t block_factored[lu::STEPS_AHEAD], next_updated, rest_updated;
};

namespace lu
{

constexpr size_t SCRATCH_BYTES = 256 * KIB;

// entries.cu. Converts a tile on the card into its place in `matrix`.
bool put_tile(const tile &from, view matrix, cudaStream_t stream, error *error);

// panel.cu. Factors `columns` from the diagonal down, but leaves the rows where they are.
bool factor_panel(const gpu_lu &lu, range columns, cudaStream_t stream, error *error);
bool largest_cluster(size_t shared_bytes, int *blocks, error *error);
bool panel_fits(const gpu_lu &lu, int height);

// rows.cu. Applies to `columns` the swaps of `panels`.
bool swap_rows(const gpu_lu &lu, range panels, range columns, cudaStream_t stream, error *error);
// Turns these rows and columns into entries of U.
bool substitute_rows(const gpu_lu &lu, range rows, range columns, cudaStream_t stream, error *error);

// C -= A B. Every size is a multiple of GRAIN.
struct product {
    view c, a, b;
    int rows, columns, depth;
    bool descending; // the order of k
};

// update.cu
bool subtract(const gpu_lu &lu, const product &job, cudaStream_t stream, error *error);
// Takes the terms k in `depth` off the entries in `rows` and `columns`.
bool update(const gpu_lu &lu, range rows, range columns, range depth, cudaStream_t stream, error *error);

template <typename... Parameters, typename... Arguments>
bool launch(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, size_t shared_bytes,
            cudaStream_t stream, error *error, Arguments... arguments)
{
    if (shared_bytes > 48 * KIB)
        CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
                 error);
    cudaLaunchConfig_t config = {blocks, threads, shared_bytes, stream, nullptr, 0};
    return CUDA_OK(cudaLaunchKernelEx(&config, kernel, arguments...), error);
}

// Waits for the urgent stream, on which all work ends.
template <typename Element>
bool download(const gpu_lu &lu, Element *to, const Element *from, size_t count, error *error)
{
    CUDA_TRY(cudaMemcpyAsync(to, from, count * sizeof(Element), cudaMemcpyDeviceToHost, lu.urgent), error);
    return CUDA_OK(cudaStreamSynchronize(lu.urgent), error);
}

template <typename Layout>
__device__ Layout &shared_memory()
{
    extern __shared__ __align__(128) char shared_bytes[];
    return *reinterpret_cast<Layout *>(shared_bytes);
}

__device__ inline int lane_index()
{
    return threadIdx.x % WARP;
}

__device__ inline int warp_index()
{
    return threadIdx.x / WARP;
}

__device__ inline double2 &pair_at(double *first)
{
    return *reinterpret_cast<double2 *>(first);
}

__device__ inline const double2 &pair_at(const double *first)
{
    return *reinterpret_cast<const double2 *>(first);
}

} // namespace lu
