// The order of work. While one block of columns updates the rest of the matrix, the next is already being
// factored on a stream of higher priority. Nothing returns to the host on the way.
#include <algorithm>

#include "cuda/lu/state.cuh"

namespace lu
{
namespace
{

// Wide blocks make the update efficient, and narrow ones shorten the wait for the next. The update takes
// longer than the panels only while many rows are left.
range block_at(const gpu_lu &lu, int first)
{
    int rows = lu.order - first;
    int panels = rows > 20000 ? 8 : rows > 8192 ? 4 : rows > 5000 ? 2 : 1;
    panels = std::min(panels, 1 + first / PANEL); // at the start there is no update to hide behind
    return {first, first + std::min(lu.plan.block_width ? lu.plan.block_width : panels * PANEL, rows)};
}

range below(const gpu_lu &lu, range rows)
{
    return {rows.end, lu.order};
}

bool factor_block(const gpu_lu &lu, range block, error *error)
{
    for (int first = block.first; first < block.end; first += PANEL) {
        range panel = {first, std::min(first + PANEL, block.end)};
        range right = {panel.end, block.end};
        TRY(factor_panel(lu, panel, lu.urgent, error));
        TRY(swap_rows(lu, panel, block, lu.urgent, error));
        TRY(substitute_rows(lu, panel, right, lu.urgent, error));
        TRY(update(lu, below(lu, panel), right, panel, lu.urgent, error));
    }
    return true;
}

bool finish_rows(const gpu_lu &lu, range block, range columns, cudaStream_t stream, error *error)
{
    return swap_rows(lu, block, columns, stream, error) && substitute_rows(lu, block, columns, stream, error);
}

bool make_wait(cudaStream_t waiting, cudaStream_t awaited, cudaEvent_t event, error *error)
{
    CUDA_TRY(cudaEventRecord(event, awaited), error);
    return CUDA_OK(cudaStreamWaitEvent(waiting, event), error);
}

// Applies `done` to all other columns, and factors `next`.
bool take_step(const gpu_lu &lu, range done, range next, cudaEvent_t factored, error *error)
{
    range rows = below(lu, done), rest = below(lu, next), left = {0, done.first};
    TRY(make_wait(lu.urgent, lu.bulk, lu.rest_updated, error));
    TRY(make_wait(lu.bulk, lu.urgent, factored, error));
    TRY(finish_rows(lu, done, next, lu.urgent, error));
    TRY(update(lu, rows, next, done, lu.urgent, error));
    TRY(finish_rows(lu, done, rest, lu.bulk, error));
    // The large update starts a small kernel later than the panel, which therefore finds room at once.
    TRY(make_wait(lu.bulk, lu.urgent, lu.next_updated, error));
    TRY(factor_block(lu, next, error));
    return swap_rows(lu, done, left, lu.bulk, error) && update(lu, rows, rest, done, lu.bulk, error);
}

bool factor(const gpu_lu &lu, gpu_lu_progress progress, error *error)
{
    range done = block_at(lu, 0);
    TRY(factor_block(lu, done, error));
    int columns_done[STEPS_AHEAD] = {};
    for (int slot = 0; done.size(); slot = (slot + 1) % STEPS_AHEAD) {
        if (progress.report && columns_done[slot]) {
            CUDA_TRY(cudaEventSynchronize(lu.block_factored[slot]), error);
            progress.report(progress.context, columns_done[slot]);
        }
        range next = block_at(lu, done.end);
        TRY(take_step(lu, done, next, lu.block_factored[slot], error));
        columns_done[slot] = done.end;
        done = next;
    }
    return make_wait(lu.urgent, lu.bulk, lu.rest_updated, error);
}

__global__ void diagonal_kernel(view matrix, size_t n, double *diagonal)
{
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        diagonal[i] = *matrix.at(i, i);
}

} // namespace
} // namespace lu

bool gpu_lu_factor(gpu_lu *lu, gpu_lu_progress progress, int32_t *pivots, double *diagonal, error *error)
{
    size_t n = lu->n;
    if (lu->original.data)
        CUDA_TRY(cudaMemcpyAsync(lu->original.data, lu->matrix.data,
                                 lu->order * lu->matrix.stride * sizeof(double), cudaMemcpyDeviceToDevice,
                                 lu->urgent),
                 error);
    TRY(lu::factor(*lu, progress, error));
    lu->factored = true;

    TRY(lu::launch(lu::diagonal_kernel, divide_up(n, 256), 256, 0, lu->urgent, error, lu->matrix, n,
                   lu->sides));
    TRY(lu::download(*lu, diagonal, lu->sides, n, error));
    TRY(lu::download(*lu, pivots, lu->moves.pivots, n, error));
    // After an overflow, a NaN can make a pivot of the padding.
    for (size_t k = 0; k < n; k++)
        pivots[k] = smaller(pivots[k], n - 1);
    return true;
}
