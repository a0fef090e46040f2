// The update C -= A B, where nearly all the arithmetic is.
#include <cuda_pipeline.h>

#include "cuda/lu/arithmetic.cuh"

namespace lu
{
namespace
{

constexpr int BAND_ROWS = 2048; // thread blocks sweep a band this tall, so that its rows of A stay in cache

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
__device__ __forceinline__ void fetch(view source, int rows, int columns, Place place)
{
    constexpr int ROWS_A_PASS = THREADS / (WIDTH / 2);
    int row = threadIdx.x / (WIDTH / 2), column = threadIdx.x % (WIDTH / 2) * 2;
    const double *from = source.at(row, column);
#pragma unroll
    for (int down = 0; down < HEIGHT; down += ROWS_A_PASS, from += ROWS_A_PASS * source.stride)
        if (down < rows && column < columns)
            __pipeline_memcpy_async(place(row + down, column), from, sizeof(double2));
}

template <typename T, bool TENSOR_CORES, bool DESCENDING>
__global__ void __launch_bounds__(T::THREADS, T::RESIDENT) update_kernel(product job, unsigned tiles_down)
{
    constexpr int SLICE = T::SLICE, STEP = 16;
    auto &slices = shared_memory<typename T::slice[T::STAGES]>();
    int top = blockIdx.y * BAND_ROWS + blockIdx.x % tiles_down * T::ROWS,
        left = blockIdx.x / tiles_down * T::COLUMNS;
    int rows = job.rows - top, columns = job.columns - left;
    if (rows <= 0)
        return;

    view a = job.a.from(top, 0), b = job.b.from(0, left);
    auto fetch_slice = [&](int done, T::slice &slice) {
        int k = DESCENDING ? job.depth - SLICE - done : done;
        if (done < job.depth) {
            fetch<T::ROWS, SLICE, T::THREADS>(a.from(0, k), rows, SLICE,
                                              [&](int i, int j) { return &slice.a(i, j); });
            fetch<SLICE, T::COLUMNS, T::THREADS>(b.from(k, 0), SLICE, columns,
                                                 [&](int i, int j) { return &slice.b[i][j]; });
        }
        __pipeline_commit();
    };
#pragma unroll
    for (int stage = 0; stage < T::STAGES - 1; stage++)
        fetch_slice(stage * SLICE, slices[stage]);

    int down = warp_index() / T::WARPS_ACROSS * T::WARP_ROWS, across = warp_index() % T::WARPS_ACROSS * GRAIN;
    int rows_inside = across < columns ? rows - down : 0;
    auto inside = [&](int i, int) { return i / GRAIN * GRAIN < rows_inside; };
    view c = job.c.from(top + down, left + across);
    warp_tile<T::WARP_ROWS, GRAIN> tile = {};
    tile.load(c, inside);

    for (int done = 0, stage = 0, spent = T::STAGES - 1; done < job.depth; done += SLICE) {
        __pipeline_wait_prior(T::STAGES - 2);
        __syncthreads();
        auto &slice = slices[stage];
#pragma unroll
        for (int first = 0; first < SLICE; first += STEP) {
            auto k = [=](int term) { return DESCENDING ? SLICE - 1 - first - term : first + term; };
            tile.template subtract_product<STEP>(
                TENSOR_CORES, [&](int i, int term) -> double & { return slice.a(down + i, k(term)); },
                [&](int term, int j) -> double & { return slice.b[k(term)][across + j]; });
            // The copies are issued while the tensor cores are busy.
            if (first == 0)
                fetch_slice(done + (T::STAGES - 1) * SLICE, slices[spent]);
        }
        spent = stage;
        stage = stage + 1 == T::STAGES ? 0 : stage + 1;
    }
    tile.store(c, inside);
}

template <typename T, bool TENSOR_CORES = true, bool DESCENDING = false>
bool run(const product &job, cudaStream_t stream, error *error)
{
    unsigned tiles_down = divide_up(smaller(job.rows, BAND_ROWS), T::ROWS);
    dim3 blocks(tiles_down * divide_up(job.columns, T::COLUMNS), divide_up(job.rows, BAND_ROWS));
    return launch(update_kernel<T, TENSOR_CORES, DESCENDING>, blocks, T::THREADS,
                  T::STAGES * sizeof(typename T::slice), stream, error, job, tiles_down);
}

using small_tiles = tiling<64, 64, 32, 16, 3, 3>;
// Needs fewer loads, but only pays if there are enough tiles to go round.
using large_tiles = tiling<128, 64, 64, 16, 3, 2>;
// Fewer still, but no other block hides its loading of C, so it needs many terms.
using deep_tiles = tiling<128, 128, 64, 32, 2, 1>;

template <bool TENSOR_CORES>
bool run_small(const product &job, cudaStream_t stream, error *error)
{
    return job.descending ? run<small_tiles, TENSOR_CORES, true>(job, stream, error)
                          : run<small_tiles, TENSOR_CORES, false>(job, stream, error);
}

} // namespace

bool subtract(const gpu_lu &lu, const product &job, cudaStream_t stream, error *error)
{
    if (!job.rows || !job.columns)
        return true;
    if (!lu.plan.tensor_cores)
        return run_small<false>(job, stream, error);
    size_t tiles = divide_up(job.rows, large_tiles::ROWS) * divide_up(job.columns, large_tiles::COLUMNS);
    if (job.descending || tiles < 4 * static_cast<size_t>(lu.multiprocessors))
        return run_small<true>(job, stream, error);
    bool deep = job.depth >= 1024 && deep_tiles::STAGES * sizeof(deep_tiles::slice) <= lu.plan.shared_bytes;
    return deep ? run<deep_tiles>(job, stream, error) : run<large_tiles>(job, stream, error);
}

bool update(const gpu_lu &lu, range rows, range columns, range depth, cudaStream_t stream, error *error)
{
    const view &m = lu.matrix;
    return subtract(lu,
                    {m.from(rows.first, columns.first), m.from(rows.first, depth.first),
                     m.from(depth.first, columns.first), rows.size(), columns.size(), depth.size(), false},
                    stream, error);
}

} // namespace lu
