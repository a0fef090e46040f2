// The launch shapes of the reductions, tuned on an H100.
#pragma once

#include "cuda/reduce/reduce.h"
#include "cuda/warp.cuh"

constexpr unsigned BLOCK_THREADS = 256;

// Of 16 bytes, by each thread.
constexpr unsigned LOADS_IN_FLIGHT = 4;
// A thread takes at least this many vectors, to pay for its entries.
constexpr unsigned LEAST_VECTORS = 16;
constexpr size_t MOST_ENTRIES = 2 * MIB;

inline size_t resident_threads(const card_slots &slots, unsigned blocks_at_once)
{
    return size_t{BLOCK_THREADS} * blocks_at_once * slots.multiprocessors;
}

inline unsigned blocks_for(uint64_t threads)
{
    return static_cast<unsigned>(divide_up(threads, BLOCK_THREADS));
}

__device__ inline unsigned thread_number()
{
    return blockIdx.x * BLOCK_THREADS + threadIdx.x;
}
