// Factors a whole panel in one launch, strip by strip, so that it holds on to its multiprocessors while the
// update of the block before fills the others.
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
    // The pivot rows of the last strip: within it, and to its right.
    alignas(16) double lower[Shape::WIDTH][Shape::WIDTH];
    alignas(16) double upper[Shape::WIDTH][WIDEST_PANEL + 4];
};

template <typename Shape>
class panel
{
    static constexpr int DEPTH = Shape::DEPTH, WIDTH = Shape::WIDTH;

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
        load_first_strip();
        memory.exchange.start(job.scratch);
        for (int first = 0;; first += WIDTH) {
            unsigned open = open_rows();
            strip<Shape>::factor(memory, first, positions);
            __syncwarp();
            store_strip(first, open);
            if (first > 0)
                store_upper(first - WIDTH);
            Shape::exchange::synchronise();
            if (first + WIDTH == job.width)
                break;
            solve_upper(first);
            update_rest(first + WIDTH);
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

    // Calls visit(row of the block, column of the strip) for each pair of neighbours in this warp's open
    // rows.
    template <typename Visit>
    __device__ __forceinline__ static void for_each_pair(unsigned open, Visit visit)
    {
        constexpr int ACROSS = WIDTH < 8 ? WIDTH / 2 : 4, DOWN = WARP / ACROSS;
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            unsigned lanes = __ballot_sync(ALL_LANES, open >> d & 1);
#pragma unroll
            for (int down = 0; down < WARP; down += DOWN) {
                int i = down + lane_index() / ACROSS;
#pragma unroll
                for (int across = 0; across < WIDTH; across += 2 * ACROSS)
                    visit(lanes >> i & 1, Shape::row(d) - lane_index() + i,
                          across + lane_index() % ACROSS * 2);
            }
        }
    }

    __device__ __forceinline__ void put_in_strip(int row, int j, double2 pair) const
    {
        memory.columns[j][row] = pair.x;
        memory.columns[j + 1][row] = pair.y;
    }

    __device__ __forceinline__ void load_first_strip() const
    {
        for_each_pair(open_rows(), [&](bool open, int row, int j) {
            put_in_strip(row, j, open ? __ldcg(&pair_at(job.panel.at(top + row, j))) : double2{});
        });
    }

    __device__ __forceinline__ void store_strip(int first, unsigned rows) const
    {
        for_each_pair(rows, [&](bool open, int row, int j) {
            double2 pair = {without_negative_zero(memory.columns[j][row]),
                            without_negative_zero(memory.columns[j + 1][row])};
            if (open)
                __stcg(&pair_at(job.panel.at(top + row, first + j)), pair);
        });
    }

    // Every block solves for all of the strip's rows of U, which is quicker than sharing them out.
    __device__ __forceinline__ void solve_upper(int first) const
    {
        const int *rows = &memory.pivot_rows[first];
        for (int at = 2 * threadIdx.x; at < WIDTH * WIDTH; at += 2 * Shape::THREADS)
            __pipeline_memcpy_async(&memory.lower[at / WIDTH][at % WIDTH],
                                    job.panel.at(rows[at / WIDTH], first + at % WIDTH), sizeof(double2));
        for (int i = warp_index(); i < WIDTH; i += Shape::WARPS)
            for (int j = first + WIDTH + 2 * lane_index(); j < job.width; j += 2 * WARP)
                __pipeline_memcpy_async(&memory.upper[i][j], job.panel.at(rows[i], j), sizeof(double2));
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
#pragma unroll 1
        for (int j = first + WIDTH + threadIdx.x; j < job.width; j += Shape::THREADS) {
            double column[WIDTH];
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                column[i] = memory.upper[i][j];
            substitute(column, [&](int i, int k) { return pair_at(&memory.lower[i][k]); });
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                memory.upper[i][j] = column[i];
        }
        __syncthreads();
    }

    // A strip late, when no block can still be reading what this overwrites.
    __device__ __forceinline__ void store_upper(int first) const
    {
        for (int i = blockIdx.x * Shape::WARPS + warp_index(); i < WIDTH; i += gridDim.x * Shape::WARPS)
            for (int j = first + WIDTH + lane_index(); j < job.width; j += WARP)
                *job.panel.at(memory.pivot_rows[first + i], j) = without_negative_zero(memory.upper[i][j]);
    }

    // Updates the columns from `next` on. The next strip comes last, as it takes the place of the
    // multipliers.
    __device__ __forceinline__ void update_rest(int next) const
    {
        unsigned open = open_rows();
#pragma unroll 1
        for (int d = 0; d < DEPTH; d++) {
            unsigned lanes = __ballot_sync(ALL_LANES, open >> d & 1);
#pragma unroll 1
            for (int left = job.width - GRAIN; lanes && left + GRAIN > next; left -= GRAIN)
                update_square(Shape::row(d) - lane_index(), lanes, left, next - left);
        }
        __syncwarp();
    }

    // `next` counts from `left` here.
    __device__ __forceinline__ void update_square(int row, unsigned lanes, int left, int next) const
    {
        view square = job.panel.from(top + row, left);
        auto wanted = [&](int i, int j) { return lanes >> i & 1 && (WIDTH == GRAIN || j >= next); };
        warp_tile<WARP, GRAIN> tile;
        tile.load([&](int i, int j) { return wanted(i, j) ? __ldcg(&pair_at(square.at(i, j))) : double2{}; });
        tile.template subtract_product<WIDTH>(
            job.tensor_cores, [&](int i, int k) -> double & { return memory.columns[k][row + i]; },
            [&](int k, int j) -> double & { return memory.upper[k][left + j]; });
        __syncwarp();
        tile.store([&](int i, int j, double2 pair) {
            if (wanted(i, j) && j >= next + WIDTH)
                __stcg(&pair_at(square.at(i, j)), pair);
            else if (wanted(i, j))
                put_in_strip(row + i, j - next, pair);
        });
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

struct variant {
    void (*kernel)(panel_job);
    bool in_cluster;
    int threads, rows, most_blocks;
    size_t shared_bytes;
};

template <template <int> typename Exchange, int THREADS, int DEPTH, int WIDTH>
variant make_variant()
{
    using Shape = strip_shape<Exchange, THREADS, DEPTH, WIDTH>;
    return {panel_kernel<Shape>, Shape::exchange::IN_CLUSTER,  THREADS,
            Shape::ROWS,         Shape::exchange::MOST_BLOCKS, sizeof(panel_memory<Shape>)};
}

// Fastest first. The last fits in the shared memory of any card.
const variant VARIANTS[] = {
    make_variant<cluster_exchange, 128, 1, 32>(), make_variant<cluster_exchange, 256, 1, 32>(),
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
    // Any variant but the first takes a whole multiprocessor a block.
    const variant &variant = VARIANTS[1];
    cudaFuncAttributes attributes;
    CUDA_TRY(cudaFuncGetAttributes(&attributes, variant.kernel), error);
    *blocks = 0;
    if (attributes.ptxVersion < 90 || variant.shared_bytes > shared_bytes)
        return true;
    TRY(prepare(variant, error));
    cudaLaunchConfig_t config = {
        dim3(variant.most_blocks), dim3(variant.threads), variant.shared_bytes, nullptr, nullptr, 0};
    return CUDA_OK(cudaOccupancyMaxPotentialClusterSize(blocks, variant.kernel, &config), error);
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

    unsigned blocks = larger(divide_up(job.height, variant->rows), 2); // a cluster of one has no mailboxes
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
