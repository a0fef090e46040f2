// Sets up the card for one matrix.
#include "cuda/lu/state.cuh"

#include <stdlib.h>

namespace lu
{
namespace
{

constexpr size_t MOST_SIDES = 1 << 24;
constexpr size_t LARGEST_ORDER = 1 << 24; // far past any card, and keeps indices and sizes from overflowing

// Returns the size that lu.memory needs and, once it is there, hands out its parts.
size_t lay_out(gpu_lu &lu, bool keeps_original)
{
    size_t size = 0;
    auto take = [&](auto *&part, size_t bytes) {
        if (lu.memory)
            part = reinterpret_cast<std::remove_reference_t<decltype(part)>>(static_cast<char *>(lu.memory) +
                                                                             size);
        size += round_up(bytes, 256);
    };
    lu.matrix.stride = lu.original.stride = lu.order;
    size_t matrix_bytes = lu.order * lu.matrix.stride * sizeof(double);
    take(lu.matrix.data, matrix_bytes);
    if (keeps_original)
        take(lu.original.data, matrix_bytes);
    for (int **list : {&lu.moves.pivots, &lu.moves.sources, &lu.moves.destinations})
        take(*list, lu.order * sizeof(int));
    for (double **columns : {&lu.sides, &lu.unknowns, &lu.unpadded})
        take(*columns, lu.order * lu.side_columns * sizeof(double));
    take(lu.scratch, SCRATCH_BYTES);
    return size;
}

bool make_plan(gpu_lu &lu, error *error)
{
    const gpu *card = gpu_start(error);
    TRY(card);
    lu.multiprocessors = card->multiprocessors;
    int shared_bytes;
    CUDA_TRY(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0), error);
    lu.plan.shared_bytes = shared_bytes;
    TRY(largest_cluster(lu.plan.shared_bytes, &lu.plan.cluster_blocks, error));
    // NVIDIA does not promise the order in which the tensor cores add. The tests hold Hopper to it; an A100
    // has to show it first.
    lu.plan.tensor_cores = card->capability == 90;
    return card->capability != 80 || gpu_lu_check_tensor_cores(&lu.plan.tensor_cores, error);
}

template <typename Visit>
bool for_each_event(gpu_lu &lu, Visit visit)
{
    for (cudaEvent_t &event : lu.block_factored)
        TRY(visit(event));
    return visit(lu.next_updated) && visit(lu.rest_updated);
}

bool make_streams(gpu_lu &lu, error *error)
{
    int lowest, highest;
    CUDA_TRY(cudaDeviceGetStreamPriorityRange(&lowest, &highest), error);
    CUDA_TRY(cudaStreamCreateWithPriority(&lu.urgent, cudaStreamNonBlocking, highest), error);
    CUDA_TRY(cudaStreamCreateWithPriority(&lu.bulk, cudaStreamNonBlocking, lowest), error);
    return for_each_event(lu, [&](cudaEvent_t &event) {
        return CUDA_OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), error);
    });
}

bool set_up(gpu_lu &lu, size_t n, size_t sides, error *error)
{
    TRY(make_plan(lu, error));
    lu.n = n;
    lu.order = round_up(smaller(n, LARGEST_ORDER), GRAIN);
    lu.side_columns = larger(round_up(sides, GRAIN), 1);
    cudaError_t status = cudaErrorMemoryAllocation;
    if (n <= LARGEST_ORDER && sides <= MOST_SIDES && panel_fits(lu, lu.order))
        status = cudaMalloc(&lu.memory, lay_out(lu, sides));
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        return fail(error, "the GPU has no room for a matrix of order %zu; use --device cpu", n);
    }
    TRY(cuda_succeeded(status, "cudaMalloc", error));
    lay_out(lu, sides);
    TRY(make_streams(lu, error));
    CUDA_TRY(cudaMemsetAsync(lu.matrix.data, 0, lu.order * lu.matrix.stride * sizeof(double), lu.urgent),
             error);
    return CUDA_OK(cudaStreamSynchronize(lu.urgent), error);
}

} // namespace
} // namespace lu

gpu_lu *gpu_lu_create(size_t n, size_t sides, error *error)
{

    auto *lu = static_cast<gpu_lu *>(allocate(1, sizeof(gpu_lu), error));
    if (lu && lu::set_up(*lu, n, sides, error))
        return lu;
    gpu_lu_free(lu);
    return nullptr;
}

// A failure here has nothing left to spoil.
void gpu_lu_free(gpu_lu *lu)
{
    if (!lu)
        return;
    if (lu->memory)
        cudaFree(lu->memory);
    for (cudaStream_t stream : {lu->urgent, lu->bulk})
        if (stream)
            cudaStreamDestroy(stream);
    lu::for_each_event(*lu, [](cudaEvent_t event) {
        if (event)
            cudaEventDestroy(event);
        return true;
    });
    free(lu);
}

gpu_lu_plan *gpu_lu_plan_of(gpu_lu *lu)
{
    return &lu->plan;
}
