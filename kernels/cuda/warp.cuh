#pragma once

#include "base/portable.h"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0U;

// The value of the lane `distance` further on, for a type of any size. The whole warp must call it.
template <typename T>
__device__ T shuffle_down(const T &value, unsigned distance)
{
    uint32_t words[sizeof value / 4];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (uint32_t &word : words)
        word = __shfl_down_sync(ALL_LANES, word, distance);
    T other;
    memcpy(&other, words, sizeof other);
    return other;
}
