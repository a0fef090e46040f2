#include "engine/ring.h"

#include "cuda/lane.h"

bool ring_open(struct ring *ring, const struct reducer *reducer, void *state, struct error *error)
{
    *ring = (struct ring){reducer, state, nullptr, PTHREAD_MUTEX_INITIALIZER};
    CUDA_TRY(cudaStreamCreateWithFlags(&ring->stream, cudaStreamNonBlocking), error);
    return !reducer->start_on_gpu || reducer->start_on_gpu(state, ring->stream, error);
}

bool ring_close(struct ring *ring, bool succeeded, struct error *error)
{
    if (!ring->stream)
        return false;
    if (succeeded && ring->reducer->finish_on_gpu)
        succeeded = ring->reducer->finish_on_gpu(ring->state, ring->stream, error);
    struct error later;
    succeeded &= CUDA_OK(cudaStreamSynchronize(ring->stream), succeeded ? error : &later);
    succeeded &= CUDA_OK(cudaStreamDestroy(ring->stream), succeeded ? error : &later);
    return succeeded;
}

bool ring_enter(struct gpu_lane **lane, size_t chunk_bytes, struct error *error)
{
    if (!*lane)
        TRY(*lane = lane_acquire(error));
    return lane_prepare(*lane, chunk_bytes + LANE_SLACK, error);
}

void ring_leave(struct gpu_lane *lane)
{
    lane_release(lane);
}

static bool queue_kernels(struct ring *ring, struct gpu_lane *lane, const struct tile *tiles,
                          struct error *error)
{
    TRY(ring->reducer->consume_on_gpu(ring->state, tiles, ring->stream, error));
    CUDA_TRY(cudaEventRecord(lane->consumed, ring->stream), error);
    return true;
}

bool ring_consume(struct ring *ring, struct gpu_lane *lane, struct tile *tiles, int count, bool on_card,
                  struct error *error)
{
    if (!on_card)
        TRY(lane_upload(lane, tiles, count, error));
    // Not under the lock, since a reducer may wait for its kernels there.
    CUDA_TRY(cudaStreamSynchronize(lane->stream), error);
    pthread_mutex_lock(&ring->queueing);
    bool queued = queue_kernels(ring, lane, tiles, error);
    pthread_mutex_unlock(&ring->queueing);
    return queued;
}
