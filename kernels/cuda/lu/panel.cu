// Factors a whole panel in one launch, strip by strip, so that it holds on to its multiprocessors while the
// update of the block before fills the others.
#include <cooperative_groups.h> // first, since the fail() macro would break the <ios> that it includes
#include <cuda_pipeline.h>

#include "cuda/lu/strip.cuh"

namespace lu
{
namespace
{

struct panel_job {
    view panel; // from its diagonal entry
    int first, height, width;
    row_moves moves;
    void *scratch;
    bool tensor_cores;
};

template <typename Shape>
struct panel_memory : strip_memory<Shape> {
    static constexpr int SKIPPED = Shape::WIDTH / GRAIN * GRAIN; // columns that no update reaches

    // The pivot rows of the last strip: within it, and to its right.
    alignas(16) double lower[Shape::WIDTH][Shape::WIDTH];
    alignas(16) double shifted_upper[Shape::WIDTH][PANEL - SKIPPED + 4];

    __device__ double &upper(int i, int j)
    {
        return shifted_upper[i][j - SKIPPED];
    }
};

template <typename Shape>
class panel
{
    static constexpr int DEPTH = Shape::DEPTH, WIDTH = Shape::WIDTH;
    using strip_tile = warp_tile<WARP, (WIDTH + 7) / 8 * 8>;

  public:
    __device__ __forceinline__ explicit panel(const panel_job &job)
        : job(job), memory(shared_memory<panel_memory<Shape>>()), top(blockIdx.x * Shape::ROWS)
    {
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            positions[d] = top + Shape::row(d) < job.height ? top + Shape::row(d) : NOWHERE;
    }

    __device__ __forceinline__ void factor()
    {
        if (threadIdx.x < WIDTH)
            memory.zeros.entries[threadIdx.x] = 0;
        memory.exchange.start(job.scratch);
        load_first_strip();
        for (int first = 0;; first += WIDTH) {
            unsigned open = open_rows();
            strip<Shape>::factor(memory, first, positions);
            store_strip(first, open);
            if (first > 0)
                store_upper(first - WIDTH);
            Shape::exchange::synchronise();
            if (first + WIDTH == job.width)
                break;
            update_rest(first);
        }
        store_moves();
    }

  private:
    const panel_job &job;
    panel_memory<Shape> &memory;
    int top;
    int positions[DEPTH];

    // A bit for each of this thread's rows that has not been a pivot row.
    __device__ __forceinline__ unsigned open_rows() const
    {
        unsigned open = 0;
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            open |= (positions[d] != NOWHERE) << d;
        return open;
    }

    // The first of the rows that this warp has at `depth`.
    __device__ static int warp_row(int depth)
    {
        return Shape::row(depth) - lane_index();
    }

    // Rows past the end are read as the first, which spares the loads their conditions.
    __device__ __forceinline__ view square_at(int depth, int left) const
    {
        int row = top + warp_row(depth);
        return job.panel.from(row < job.height ? row : 0, left);
    }

    // Copies the strip that starts at the tile's column `first`.
    template <typename Tile>
    __device__ __forceinline__ void put_in_strip(Tile &tile, int depth, int first) const
    {
        tile.for_each_pair([&](int i, int j, double2 pair) {
            if (WIDTH == GRAIN || (j >= first && j < first + WIDTH)) {
                memory.columns[j - first][warp_row(depth) + i] = pair.x;
                memory.columns[j - first + 1][warp_row(depth) + i] = pair.y;
            }
        });
    }

    __device__ __forceinline__ void load_first_strip() const
    {
        strip_tile tiles[DEPTH];
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            tiles[d].load(square_at(d, 0));
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            put_in_strip(tiles[d], d, 0);
        __syncwarp();
    }

    __device__ __forceinline__ void store_strip(int first, unsigned open) const
    {
#pragma unroll 1
        for (int d = 0; d < DEPTH; d++) {
            unsigned lanes = __ballot_sync(ALL_LANES, open >> d & 1);
            strip_tile tile;
            tile.for_each_pair([&](int i, int j, double2 &pair) {
                pair = {without_negative_zero(memory.columns[j % WIDTH][warp_row(d) + i]),
                        without_negative_zero(memory.columns[j % WIDTH + 1][warp_row(d) + i])};
            });
            tile.store(square_at(d, first), [&](int i, int j) { return lanes >> i & 1 && j < WIDTH; });
        }
    }

    __device__ __forceinline__ void fetch_pivot_rows(int first) const
    {
        const int *rows = &memory.pivot_rows[first];
        for (int at = 2 * threadIdx.x; at < WIDTH * WIDTH; at += 2 * Shape::THREADS)
            __pipeline_memcpy_async(&memory.lower[at / WIDTH][at % WIDTH],
                                    job.panel.at(rows[at / WIDTH], first + at % WIDTH), sizeof(double2));
        for (int i = warp_index(); i < WIDTH; i += Shape::WARPS)
            for (int j = first + WIDTH + 2 * lane_index(); j < job.width; j += 2 * WARP)
                __pipeline_memcpy_async(&memory.upper(i, j), job.panel.at(rows[i], j), sizeof(double2));
        __pipeline_commit();
    }

    // Every block solves for all of the strip's rows of U, which is quicker than sharing them out.
    __device__ __forceinline__ void solve_upper(int first) const
    {
        __pipeline_wait_prior(0);
        __syncthreads();
        static_assert(Shape::THREADS >= PANEL);
        if (int j = first + WIDTH + threadIdx.x; j < job.width) {
            double column[WIDTH];
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                column[i] = memory.upper(i, j);
            substitute(column, [&](int i, int k) { return pair_at(&memory.lower[i][k]); });
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                memory.upper(i, j) = column[i];
        }
        __syncthreads();
    }

    // A strip late, when no block can still be reading what this overwrites.
    __device__ __forceinline__ void store_upper(int first) const
    {
        for (int i = blockIdx.x * Shape::WARPS + warp_index(); i < WIDTH; i += gridDim.x * Shape::WARPS)
            for (int j = first + WIDTH + lane_index(); j < job.width; j += WARP)
                *job.panel.at(memory.pivot_rows[first + i], j) = without_negative_zero(memory.upper(i, j));
    }

    // Applies the strip to the columns on its right, a square at a time while the following one loads. The
    // next strip comes last, as it takes the place of the multipliers.
    __device__ __forceinline__ void update_rest(int first) const
    {
        int next = first + WIDTH, last = job.width - GRAIN;
        unsigned open = open_rows();
        warp_tile<WARP, GRAIN> tile, following;
        fetch_pivot_rows(first);
        following.load(square_at(0, last));
        solve_upper(first);
#pragma unroll 1
        for (int d = 0, left = last; d < DEPTH;) {
            bool holds_next = left <= next;
            int following_d = d + holds_next, following_left = holds_next ? last : left - GRAIN;
            tile = following;
            if (following_d < DEPTH)
                following.load(square_at(following_d, following_left));
            tile.template subtract_product<WIDTH>(
                job.tensor_cores,
                [&](int i, int k) -> double & { return memory.columns[k][warp_row(d) + i]; },
                [&](int k, int j) -> double & { return memory.upper(k, left + j); });
            unsigned lanes = __ballot_sync(ALL_LANES, open >> d & 1);
            if (WIDTH < GRAIN || !holds_next)
                tile.store(square_at(d, left), [&](int i, int j) {
                    return lanes >> i & 1 && (WIDTH == GRAIN || left + j >= next + WIDTH);
                });
            __syncwarp();
            if (holds_next)
                put_in_strip(tile, d, WIDTH == GRAIN ? 0 : next - left);
            d = following_d;
            left = following_left;
        }
        __syncwarp();
    }

    __device__ __forceinline__ void store_moves() const
    {
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            int row = top + Shape::row(d);
            if (row < job.width) {
                job.moves.pivots[job.first + row] = job.first + memory.pivot_positions[row];
                job.moves.sources[job.first + row] = job.first + memory.pivot_rows[row];
                job.moves.destinations[job.first + row] =
                    positions[d] == NOWHERE ? -1 : job.first + positions[d];
            }
        }
    }
};

#if __CUDA_ARCH__ >= 900
constexpr bool HAS_CLUSTERS = true;
#else
constexpr bool HAS_CLUSTERS = false;
#endif

template <typename Shape>
__global__ void __launch_bounds__(Shape::THREADS, 1) panel_kernel(const __grid_constant__ panel_job job)
{
    if constexpr (HAS_CLUSTERS || !Shape::exchange::IN_CLUSTER)
        panel<Shape>(job).factor();
}

constexpr int FEWEST_BLOCKS = 2; // remote stores are only defined within a real cluster

struct variant {
    void (*kernel)(panel_job);
    bool in_cluster;
    int threads, rows, most_blocks;
    size_t shared_bytes;
};

template <template <int> typename Exchange, int THREADS, int DEPTH, int WIDTH>
constexpr variant make_variant() noexcept
{
    using Shape = strip_shape<Exchange, THREADS, DEPTH, WIDTH>;
    return {panel_kernel<Shape>, Shape::exchange::IN_CLUSTER,  THREADS,
            Shape::ROWS,         Shape::exchange::MOST_BLOCKS, sizeof(panel_memory<Shape>)};
}

// Fastest first. The last fits in the shared memory of any card.
const variant VARIANTS[] = {
    make_variant<cluster_exchange, 128, 1, 32>(), make_variant<cluster_exchange, 128, 2, 32>(),
    make_variant<cluster_exchange, 256, 2, 32>(), make_variant<cluster_exchange, 256, 4, 16>(),
    make_variant<cluster_exchange, 256, 8, 8>(),  make_variant<grid_exchange, 256, 1, 32>(),
    make_variant<grid_exchange, 256, 4, 8>(),     make_variant<grid_exchange, 256, 6, 4>(),
};

const variant *choose_variant(const gpu_lu &lu, int height)
{
    for (const variant &variant : VARIANTS) {
        int blocks =
            smaller(variant.most_blocks, variant.in_cluster ? lu.plan.cluster_blocks : lu.multiprocessors);
        if (height <= blocks * variant.rows && variant.rows >= lu.plan.least_rows_per_block &&
            variant.shared_bytes <= lu.plan.shared_bytes)
            return &variant;
    }
    return nullptr;
}

bool prepare(const variant &variant, error *error)
{
    if (variant.in_cluster)
        CUDA_TRY(cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
                 error);
    return CUDA_OK(cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        variant.shared_bytes),
                   error);
}

} // namespace

bool largest_cluster(size_t shared_bytes, int *blocks, error *error)
{
    const variant &variant = VARIANTS[2]; // needs the most of a multiprocessor
    cudaFuncAttributes attributes;
    CUDA_TRY(cudaFuncGetAttributes(&attributes, variant.kernel), error);
    *blocks = 0;
    if (attributes.ptxVersion < 90 || variant.shared_bytes > shared_bytes)
        return true;
    TRY(prepare(variant, error));
    cudaLaunchConfig_t config = {
        dim3(variant.most_blocks), dim3(variant.threads), variant.shared_bytes, nullptr, nullptr, 0};
    CUDA_TRY(cudaOccupancyMaxPotentialClusterSize(blocks, variant.kernel, &config), error);
    if (*blocks < FEWEST_BLOCKS)
        *blocks = 0;
    return true;
}

bool panel_fits(const gpu_lu &lu, int height)
{
    return choose_variant(lu, height);
}

bool factor_panel(const gpu_lu &lu, range columns, cudaStream_t stream, error *error)
{
    panel_job job = {lu.matrix.from(columns.first, columns.first),
                     columns.first,
                     lu.order - columns.first,
                     columns.size(),
                     lu.moves,
                     lu.scratch,
                     lu.plan.tensor_cores};
    const variant *variant = choose_variant(lu, job.height);
    if (!variant)
        return fail(error, "the GPU has too few multiprocessors for this matrix; use --device cpu");
    TRY(prepare(*variant, error));

    unsigned blocks = larger(divide_up(job.height, variant->rows), FEWEST_BLOCKS);
    cudaLaunchAttribute together = {};
    if (variant->in_cluster) {
        together.id = cudaLaunchAttributeClusterDimension;
        together.val.clusterDim = {blocks, 1, 1};
    } else {
        together.id = cudaLaunchAttributeCooperative;
        together.val.cooperative = 1;
    }
    cudaLaunchConfig_t config = {blocks, dim3(variant->threads), variant->shared_bytes, stream, &together, 1};
    return CUDA_OK(cudaLaunchKernelEx(&config, variant->kernel, job), error);
}

} // namespace lu
