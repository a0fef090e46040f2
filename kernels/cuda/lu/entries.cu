// Puts entries into the matrix, surveys them, and takes them out.
#include "common/lu_order.h"
#include "cuda/lu/state.cuh"

namespace lu
{
namespace
{

constexpr int THREADS = 256;
constexpr int WARPS = THREADS / WARP;

// A thread block has a square of the tile, which it turns in shared memory if the lines are columns.
__global__ void put_kernel(tile from, view matrix)
{
    __shared__ double square[WARP][WARP + 1];
    const region &region = from.region;
    unsigned across = (region.width + WARP - 1) / WARP;
    size_t first_line = blockIdx.x / across * WARP, first_offset = blockIdx.x % across * WARP;
    auto inside = [&](int i, int j) {
        return first_line + i < region.lines && first_offset + j < region.width;
    };
    for (int i = warp_index(), j = lane_index(); i < WARP; i += WARPS)
        if (inside(i, j))
            square[i][j] =
                number_load(from.data, (first_line + i) * from.stride + first_offset + j, from.dtype).value;
    __syncthreads();
    for (int row = warp_index(); row < WARP; row += WARPS) {
        int i = region.transposed ? lane_index() : row, j = region.transposed ? row : lane_index();
        if (inside(i, j))
            *matrix.at(region_row(&region, first_line + i, first_offset + j),
                       region_column(&region, first_line + i, first_offset + j)) = square[i][j];
    }
}

struct findings {
    unsigned long long first_non_finite, largest_bits;
};

// A thread block has a row.
__global__ void survey_kernel(view matrix, size_t n, bool only_upper, findings *found)
{
    size_t row = blockIdx.x;
    double largest = 0;
    size_t non_finite = n;
#pragma unroll 4
    for (size_t j = threadIdx.x; j < n; j += THREADS) {
        double magnitude = fabs(*matrix.at(row, j));
        if (!isfinite(magnitude))
            non_finite = smaller(non_finite, j);
        else if (!only_upper || j >= row)
            largest = fmax(largest, magnitude);
    }
    if (non_finite < n)
        atomicMin(&found->first_non_finite, row * n + non_finite);
    for (int distance = WARP / 2; distance; distance /= 2)
        largest = fmax(largest, __shfl_xor_sync(ALL_LANES, largest, distance));
    if (lane_index() == 0)
        atomicMax(&found->largest_bits, double_bits(largest));
}

// A thread has a column. There are few of them, so each keeps many loads in flight.
__global__ void __launch_bounds__(WARP, 1)
    norms_kernel(view matrix, size_t n, double scale, double *norms, double *probes)
{
    size_t column = blockIdx.x * WARP + threadIdx.x;
    double norm = 0, probe = 0;
    for (size_t first = 0; first < n; first += GRAIN) {
        double entries[GRAIN], weight = lu_probe(first + threadIdx.x);
#pragma unroll
        for (int i = 0; i < GRAIN; i++)
            entries[i] = *matrix.at(first + i, column);
#pragma unroll
        for (int i = 0; i < GRAIN; i++) {
            norm += fabs(scale * entries[i]);
            probe = fma(__shfl_sync(ALL_LANES, weight, i), scale * entries[i], probe);
        }
    }
    if (column < n) {
        norms[column] = norm;
        probes[column] = probe;
    }
}

bool copy_and_put(gpu_lu *lu, const tile &from, void *buffer, error *error)
{
    size_t size = dtype_size(from.dtype), line_bytes = from.region.width * size;
    CUDA_TRY(cudaMemcpy2DAsync(buffer, line_bytes, from.data, larger(from.stride * size, line_bytes),
                               line_bytes, from.region.lines, cudaMemcpyHostToDevice, cudaStreamPerThread),
             error);
    tile copy = {from.region, from.dtype, from.region.width, buffer, nullptr, nullptr};
    TRY(gpu_lu_put_tile(lu, &copy, cudaStreamPerThread, error));
    return CUDA_OK(cudaStreamSynchronize(cudaStreamPerThread), error);
}

} // namespace

bool put_tile(const tile &from, view matrix, cudaStream_t stream, error *error)
{
    size_t squares = divide_up(from.region.lines, WARP) * divide_up(from.region.width, WARP);
    return launch(put_kernel, squares, THREADS, 0, stream, error, from, matrix);
}

} // namespace lu

bool gpu_lu_put_tile(gpu_lu *lu, const tile *tile, cudaStream_t stream, error *error)
{
    return lu::put_tile(*tile, lu->matrix, stream, error);
}

bool gpu_lu_put_host_tile(gpu_lu *lu, const tile *tile, error *error)
{
    void *buffer;
    CUDA_TRY(cudaMalloc(&buffer, tile->region.lines * tile->region.width * dtype_size(tile->dtype)), error);
    bool put = lu::copy_and_put(lu, *tile, buffer, error);
    cudaError_t freed = cudaFree(buffer);
    return put && cuda_succeeded(freed, "cudaFree", error);
}

bool gpu_lu_survey(gpu_lu *lu, struct gpu_lu_survey *survey, error *error)
{
    size_t n = lu->n;
    lu::findings found = {UINT64_MAX, 0}, *on_card = static_cast<lu::findings *>(lu->scratch);
    CUDA_TRY(cudaMemcpyAsync(on_card, &found, sizeof found, cudaMemcpyHostToDevice, lu->urgent), error);
    TRY(lu::launch(lu::survey_kernel, n, lu::THREADS, 0, lu->urgent, error, lu->matrix, n, lu->factored,
                   on_card));
    TRY(lu::download(*lu, &found, on_card, 1, error));
    uint64_t first = found.first_non_finite;
    *survey = {first, 0, double_from_bits(found.largest_bits)};
    return first == UINT64_MAX ||
           lu::download(*lu, &survey->non_finite, lu->matrix.at(first / n, first % n), 1, error);
}

bool gpu_lu_column_norms(gpu_lu *lu, double scale, double *norms, double *probes, error *error)
{
    TRY(lu::launch(lu::norms_kernel, lu->order / WARP, WARP, 0, lu->urgent, error, lu->matrix, lu->n, scale,
                   lu->sides, lu->unknowns));
    return lu::download(*lu, norms, lu->sides, lu->n, error) &&
           lu::download(*lu, probes, lu->unknowns, lu->n, error);
}

bool gpu_lu_get_rows(gpu_lu *lu, size_t first, size_t count, double *rows, error *error)
{
    size_t row_bytes = lu->n * sizeof(double);
    CUDA_TRY(cudaMemcpy2DAsync(rows, row_bytes, lu->matrix.at(first, 0), lu->matrix.stride * sizeof(double),
                               row_bytes, count, cudaMemcpyDeviceToHost, cudaStreamPerThread),
             error);
    return CUDA_OK(cudaStreamSynchronize(cudaStreamPerThread), error);
}
