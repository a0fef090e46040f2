// The update C -= A B, where nearly all the arithmetic is.
#include <cuda_pipeline.h>

#include "cuda/lu/arithmetic.cuh"

namespace lu
{
namespace
{

constexpr int BAND_ROWS = 2048; // thread blocks sweep a band this tall, so that its rows of A stay in cache

struct product {
    view c;
    const double *a, *b; // with the stride of c
    int rows, columns, depth;
};

// A thread block has ROWS by COLUMNS entries of C, and STAGES slices of A and B on their way in.
template <int ROWS_, int COLUMNS_, int WARP_ROWS_, int SLICE_, int STAGES_, int RESIDENT_>
struct tiling {
    static constexpr int ROWS = ROWS_, COLUMNS = COLUMNS_, WARP_ROWS = WARP_ROWS_, STAGES = STAGES_,
                         SLICE = SLICE_;
    static constexpr int RESIDENT = RESIDENT_; // thread blocks on a multiprocessor
    static constexpr int WARPS_ACROSS = COLUMNS / GRAIN;
    static constexpr int THREADS = ROWS / WARP_ROWS * WARPS_ACROSS * WARP;

    // The shuffle of A's columns and the padding of B's rows spread a warp's reads over all banks.
    struct slice {
        double shuffled_a[ROWS][SLICE];
        double b[SLICE][COLUMNS + 4];

        __device__ double &a(int row, int k)
        {
            return shuffled_a[row][k ^ (row & 3) * 4];
        }
    };
};

// Starts copying HEIGHT by WIDTH entries, as far as they lie within `rows` and `columns`.
template <int HEIGHT, int WIDTH, int THREADS, typename Place>
__device__ __forceinline__ void fetch(const double *from, size_t stride, int rows, int columns, Place place)
{
    constexpr int ROWS_A_PASS = THREADS / (WIDTH / 2);
    int row = threadIdx.x / (WIDTH / 2), column = threadIdx.x % (WIDTH / 2) * 2;
    from += row * stride + column;
#pragma unroll
    for (int down = 0; down < HEIGHT; down += ROWS_A_PASS, from += ROWS_A_PASS * stride)
        if (down < rows && column < columns)
            __pipeline_memcpy_async(place(row + down, column), from, sizeof(double2));
}

template <typename T, bool TENSOR_CORES>
__global__ void __launch_bounds__(T::THREADS, T::RESIDENT) update_kernel(product job)
{
    constexpr int SLICE = T::SLICE;
    auto &slices = shared_memory<typename T::slice[T::STAGES]>();
    int top = blockIdx.z * BAND_ROWS + blockIdx.x * T::ROWS, left = blockIdx.y * T::COLUMNS;
    int rows = job.rows - top, columns = job.columns - left;
    if (rows <= 0)
        return;

    size_t stride = job.c.stride;
    const double *a = job.a + top * stride, *b = job.b + left;
    auto fetch_slice = [&](int k, typename T::slice &slice) {
        if (k < job.depth) {
            fetch<T::ROWS, SLICE, T::THREADS>(a + k, stride, rows, SLICE,
                                              [&](int i, int j) { return &slice.a(i, j); });
            fetch<SLICE, T::COLUMNS, T::THREADS>(b + k * stride, stride, SLICE, columns,
                                                 [&](int i, int j) { return &slice.b[i][j]; });
        }
        __pipeline_commit();
    };
#pragma unroll
    for (int stage = 0; stage < T::STAGES - 1; stage++)
        fetch_slice(stage * SLICE, slices[stage]);

    int down = warp_index() / T::WARPS_ACROSS * T::WARP_ROWS, across = warp_index() % T::WARPS_ACROSS * GRAIN;
    view c = job.c.from(top + down, left + across);
    auto inside = [&](int i) { return down + i / GRAIN * GRAIN < rows && across < columns; };
    warp_tile<T::WARP_ROWS, GRAIN> tile;
    tile.load([&](int i, int j) { return inside(i) ? __ldcs(&pair_at(c.at(i, j))) : double2{}; });

    for (int k = 0, stage = 0, spent = T::STAGES - 1; k < job.depth; k += SLICE) {
        __pipeline_wait_prior(T::STAGES - 2);
        __syncthreads();
        auto &slice = slices[stage];
        // The copies are issued while the tensor cores are busy with the first terms.
        constexpr int FIRST = 4;
        tile.template subtract_product<FIRST>(
            TENSOR_CORES, [&](int i, int term) -> double & { return slice.a(down + i, term); },
            [&](int term, int j) -> double & { return slice.b[term][across + j]; });
        fetch_slice(k + (T::STAGES - 1) * SLICE, slices[spent]);
        tile.template subtract_product<SLICE - FIRST>(
            TENSOR_CORES, [&](int i, int term) -> double & { return slice.a(down + i, FIRST + term); },
            [&](int term, int j) -> double & { return slice.b[FIRST + term][across + j]; });
        spent = stage;
        stage = stage + 1 == T::STAGES ? 0 : stage + 1;
    }
    tile.store([&](int i, int j, double2 pair) {
        if (inside(i))
            __stcs(&pair_at(c.at(i, j)), pair);
    });
}

template <typename T, bool TENSOR_CORES = true>
bool run(const product &job, cudaStream_t stream, error *error)
{
    dim3 blocks(divide_up(smaller(job.rows, BAND_ROWS), T::ROWS), divide_up(job.columns, T::COLUMNS),
                divide_up(job.rows, BAND_ROWS));
    return launch(update_kernel<T, TENSOR_CORES>, blocks, T::THREADS, T::STAGES * sizeof(typename T::slice),
                  stream, error, job);
}

} // namespace

bool update(const gpu_lu &lu, range rows, range columns, range depth, cudaStream_t stream, error *error)
{
    if (!rows.size() || !columns.size())
        return true;
    product job = {lu.matrix.from(rows.first, columns.first),
                   lu.matrix.at(rows.first, depth.first),
                   lu.matrix.at(depth.first, columns.first),
                   rows.size(),
                   columns.size(),
                   depth.size()};
    if (!lu.plan.tensor_cores)
        return run<tiling<64, 64, 32, 16, 3, 3>, false>(job, stream, error);
    // Large tiles need the fewest loads, but only pay if there are enough to go round.
    using large = tiling<128, 64, 64, 16, 3, 2>;
    size_t tiles = divide_up(job.rows, large::ROWS) * divide_up(job.columns, large::COLUMNS);
    if (tiles >= 2 * large::RESIDENT * static_cast<size_t>(lu.multiprocessors))
        return run<large>(job, stream, error);
    return run<tiling<32, 64, 16, 32, 4, 2>>(job, stream, error);
}

} // namespace lu
