#include "cuda/lane.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cpu/convert.h"

#define TILE_ALIGNMENT 256

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gpu_lane *idle_lanes;

struct gpu_lane *lane_acquire(struct error *error)
{
    pthread_mutex_lock(&idle_lock);
    struct gpu_lane *lane = idle_lanes;
    if (lane)
        idle_lanes = lane->next_idle;
    pthread_mutex_unlock(&idle_lock);
    return lane ? lane : allocate(1, sizeof *lane, error);
}

void lane_release(struct gpu_lane *lane)
{
    if (!lane)
        return;
    pthread_mutex_lock(&idle_lock);
    lane->next_idle = idle_lanes;
    idle_lanes = lane;
    pthread_mutex_unlock(&idle_lock);
}

// cudaHostAlloc() clears small pages under the driver's lock. Huge ones, cleared by each worker, pin much
// sooner.
static bool pin(struct gpu_lane *lane, size_t size, struct error *error)
{
    if (lane->pinned_size)
        CUDA_TRY(cudaHostUnregister(lane->pinned), error);
    free(lane->pinned);
    lane->pinned_size = 0;
    size_t page = size < MIB ? 64 * KIB : HUGE_PAGE;
    size = round_up(size, page);
    lane->pinned = aligned_alloc(page, size);
    if (!lane->pinned)
        return fail(error, "too little memory for the GPU's buffers; use fewer --threads");
    madvise(lane->pinned, size, MADV_HUGEPAGE);
    memset(lane->pinned, 0, size);
    CUDA_TRY(cudaHostRegister(lane->pinned, size, cudaHostRegisterDefault), error);
    lane->pinned_size = size;
    return true;
}

bool lane_prepare(struct gpu_lane *lane, size_t size, struct error *error)
{
    if (!lane->stream)
        CUDA_TRY(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking), error);
    if (!lane->consumed)
        CUDA_TRY(cudaEventCreateWithFlags(&lane->consumed, cudaEventDisableTiming), error);
    CUDA_TRY(cudaEventSynchronize(lane->consumed), error);
    if (size <= lane->pinned_size)
        return true;
    return pin(lane, lane->pinned ? size + size / 4 : size, error);
}

bool lane_upload(struct gpu_lane *lane, struct tile *tiles, int count, struct error *error)
{
    const struct region *region = &tiles->region;
    size_t size = dtype_size(tiles->dtype);
    size_t tile_bytes = round_up(region->lines * region->width * size, TILE_ALIGNMENT);
    TRY(lane_prepare(lane, count * tile_bytes, error));
    TRY(card_buffer_reserve(&lane->bytes, lane->pinned_size, error));
    for (int i = 0; i < count; i++) {
        convert_kernels(tiles[i].dtype)
            ->gather(tiles[i].data, tiles[i].stride * size, size, region->lines, region->width,
                     lane->pinned + i * tile_bytes, region->width);
        tiles[i].data = (char *)lane->bytes.data + i * tile_bytes;
        tiles[i].stride = region->width;
    }
    CUDA_TRY(cudaMemcpyAsync(lane->bytes.data, lane->pinned, count * tile_bytes, cudaMemcpyHostToDevice,
                             lane->stream),
             error);
    return true;
}
