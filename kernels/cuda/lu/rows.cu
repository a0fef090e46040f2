// What a factored block does to its rows in the other columns: swaps them, and solves for U.
#include <cuda_pipeline.h>

#include "cuda/lu/arithmetic.cuh"

namespace lu
{
namespace
{

constexpr int SWAP_COLUMNS = 16; // a cache line
constexpr int SWAP_THREADS = GRAIN * SWAP_COLUMNS / 2;

__global__ void __launch_bounds__(SWAP_THREADS) swap_kernel(view strips, row_moves moves, range panels)
{
    constexpr int PASSES = PANEL / GRAIN;
    view strip = strips.from(0, blockIdx.x * SWAP_COLUMNS + threadIdx.x % (SWAP_COLUMNS / 2) * 2);
    for (int first = panels.first; first < panels.end; first += PANEL) {
        int row = first + threadIdx.x / (SWAP_COLUMNS / 2), end = min(first + PANEL, panels.end);
        int sources[PASSES], destinations[PASSES];
        double2 arriving[PASSES], leaving[PASSES];
#pragma unroll
        for (int pass = 0, i = row; pass < PASSES; pass++, i += GRAIN) {
            sources[pass] = i < end ? moves.sources[i] : i;
            destinations[pass] = i < end ? moves.destinations[i] : -1;
        }
#pragma unroll
        for (int pass = 0, i = row; pass < PASSES; pass++, i += GRAIN) {
            if (sources[pass] != i)
                arriving[pass] = pair_at(strip.at(sources[pass], 0));
            if (destinations[pass] >= 0)
                leaving[pass] = pair_at(strip.at(i, 0));
        }
        __syncthreads();
#pragma unroll
        for (int pass = 0, i = row; pass < PASSES; pass++, i += GRAIN) {
            if (sources[pass] != i)
                pair_at(strip.at(i, 0)) = arriving[pass];
            if (destinations[pass] >= 0)
                pair_at(strip.at(destinations[pass], 0)) = leaving[pass];
        }
        __syncthreads();
    }
}

constexpr int MOST_SQUARES = 4; // down the triangle that one kernel solves

struct square {
    double at[GRAIN][GRAIN + 4];
};

// The solved rows, then the squares of the triangle, row by row.
constexpr size_t substitution_bytes(int squares)
{
    return (1 + squares * (squares + 1) / 2) * sizeof(square);
}

__device__ void fetch_square(square &to, view from)
{
    int column = lane_index() % (GRAIN / 2) * 2;
#pragma unroll
    for (int i = lane_index() / (GRAIN / 2); i < GRAIN; i += 2)
        __pipeline_memcpy_async(&to.at[i][column], from.at(i, column), sizeof(double2));
}

// A thread block has GRAIN columns, and a warp GRAIN rows of them. The warps take turns to solve their rows,
// which those below then take off their own.
__global__ void __launch_bounds__(MOST_SQUARES *WARP)
    substitute_kernel(view triangle, view sides, bool tensor_cores)
{
    int warp = warp_index();
    square &solved = shared_memory<square>();
    square *lower = &solved + 1 + warp * (warp + 1) / 2;
    for (int turn = 0; turn <= warp; turn++)
        fetch_square(lower[turn], triangle.from(warp * GRAIN, turn * GRAIN));
    __pipeline_commit();
    view own = sides.from(warp * GRAIN, blockIdx.x * GRAIN);
    warp_tile<GRAIN, GRAIN> tile;
    tile.load(own);
    __pipeline_wait_prior(0);

    for (int turn = 0, warps = blockDim.x / WARP; turn < warps; turn++) {
        if (turn == warp) {
            tile.for_each_pair([&](int i, int j, double2 pair) { pair_at(&solved.at[i][j]) = pair; });
            __syncwarp();
            double column[GRAIN];
#pragma unroll
            for (int i = 0; i < GRAIN; i++)
                column[i] = solved.at[i][lane_index()];
            substitute(column, [&](int i, int k) { return pair_at(&lower[turn].at[i][k]); });
#pragma unroll
            for (int i = 0; i < GRAIN; i++)
                solved.at[i][lane_index()] = column[i];
        }
        __syncthreads();
        if (turn == warp)
            for (int i = 0; i < GRAIN; i++)
                *own.at(i, lane_index()) = without_negative_zero(solved.at[i][lane_index()]);
        if (turn < warp)
            tile.subtract_product<GRAIN>(
                tensor_cores, [&](int i, int k) -> double & { return lower[turn].at[i][k]; },
                [&](int k, int j) -> double & { return solved.at[k][j]; });
        __syncthreads();
    }
}

} // namespace

bool swap_rows(const gpu_lu &lu, range panels, range columns, cudaStream_t stream, error *error)
{
    return !columns.size() || launch(swap_kernel, columns.size() / SWAP_COLUMNS, SWAP_THREADS, 0, stream,
                                     error, lu.matrix.from(0, columns.first), lu.moves, panels);
}

bool substitute_rows(const gpu_lu &lu, range rows, range columns, cudaStream_t stream, error *error)
{
    if (!columns.size())
        return true;
    int squares = rows.size() / GRAIN;
    if (squares <= MOST_SQUARES && substitution_bytes(squares) <= lu.plan.shared_bytes)
        return launch(substitute_kernel, columns.size() / GRAIN, squares * WARP, substitution_bytes(squares),
                      stream, error, lu.matrix.from(rows.first, rows.first),
                      lu.matrix.from(rows.first, columns.first), lu.plan.tensor_cores);
    range upper = {rows.first, rows.first + squares / 2 * GRAIN}, lower = {upper.end, rows.end};
    return substitute_rows(lu, upper, columns, stream, error) &&
           update(lu, lower, columns, upper, stream, error) &&
           substitute_rows(lu, lower, columns, stream, error);
}

} // namespace lu
