// The GPU's side of the streaming loop: workers fill their lanes, and one stream runs the reducer's kernels.
#pragma once

#include <pthread.h>

#include "engine/reducer.h"

struct gpu_lane;

struct ring {
    const struct reducer *reducer;
    void *state;
    struct CUstream_st *stream;
    pthread_mutex_t queueing;
};

// ring_close() follows ring_open() whatever it returned. It merges the card's results if the job succeeded.
bool ring_open(struct ring *ring, const struct reducer *reducer, void *state, struct error *error);
bool ring_close(struct ring *ring, bool succeeded, struct error *error);

// Gets a worker a lane, in `*lane`, that is ready for a chunk; ring_leave() gives it back.
bool ring_enter(struct gpu_lane **lane, size_t chunk_bytes, struct error *error);
void ring_leave(struct gpu_lane *lane);

// Queues the reducer's kernels on the tiles, after copying them unless they are `on_card`.
bool ring_consume(struct ring *ring, struct gpu_lane *lane, struct tile *tiles, int count, bool on_card,
                  struct error *error);
