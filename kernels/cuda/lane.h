// One worker's share of the pinned ring, for a decoder that works on the card.
#pragma once

#include "common/tile.h"
#include "cuda/device.h"

// When a decoder gets the lane, the card is done with all that it holds.
struct gpu_lane {
    cudaStream_t stream; // the reducer's kernels wait for what is queued here
    char *pinned;        // room for a chunk, and LANE_SLACK more
    size_t pinned_size;
    struct card_buffer bytes, values;

    cudaEvent_t consumed;
    struct gpu_lane *next_idle;
};

#define LANE_SLACK (64 * KIB)

// Lanes outlive a job, since pinning memory costs more than reducing a small file.
struct gpu_lane *lane_acquire(struct error *error);
void lane_release(struct gpu_lane *lane);

// Waits for the card to finish with the lane, and makes room for `size` bytes in its pinned memory.
bool lane_prepare(struct gpu_lane *lane, size_t size, struct error *error);

// Queues copies of `count` tiles of one size, and points them at the card.
bool lane_upload(struct gpu_lane *lane, struct tile *tiles, int count, struct error *error);
