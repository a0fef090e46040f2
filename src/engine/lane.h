// One worker's share of the pinned ring, for a decoder that works on the card.
#pragma once

#include "base/memory.h"
#include "cuda/device.h"

// Memory on the card; all zeros is an empty buffer.
struct card_buffer {
    void *data;
    size_t capacity;
};

// When a decoder gets the lane, the card is done with all that it holds.
struct gpu_lane {
    cudaStream_t stream; // the reducer's kernels wait for what is queued here
    char *pinned;        // room for a chunk, and LANE_SLACK more
    size_t pinned_size;
    struct card_buffer bytes, values, scratch;
};

#define LANE_SLACK (64 * KIB)

// Loses the contents if it grows.
bool card_buffer_reserve(struct card_buffer *buffer, size_t size, struct error *error);
