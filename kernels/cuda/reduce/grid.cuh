// The launch shapes of the reductions, tuned on an H100.
#pragma once

#include "cuda/reduce/reduce.h"

constexpr unsigned BLOCK_THREADS = 256;
constexpr unsigned WARP = 32;

// Enough 16-byte loads in flight to keep the memory busy, with registers left for sixteen lanes.
constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 3;
constexpr unsigned LOADS_IN_FLIGHT = 4;
// A thread takes at least this many vectors, to pay for its entries.
constexpr unsigned LEAST_VECTORS = 16;
constexpr size_t MOST_ENTRIES = 2 * MIB;

inline size_t resident_threads(const card_slots &slots)
{
    return size_t{BLOCK_THREADS} * BLOCKS_PER_MULTIPROCESSOR * slots.multiprocessors;
}

inline unsigned blocks_for(uint64_t threads)
{
    return static_cast<unsigned>(divide_up(threads, BLOCK_THREADS));
}

__device__ inline unsigned thread_number()
{
    return blockIdx.x * BLOCK_THREADS + threadIdx.x;
}
