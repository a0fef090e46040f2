// How the thread blocks of a panel agree on a pivot row: each sends its best row to all, and all pick alike.
#pragma once

#include <climits>
#include <cooperative_groups.h>

#include "cuda/lu/state.cuh"

namespace lu
{

constexpr int NOWHERE = INT_MAX;

struct alignas(16) candidate {
    double value; // 0 if there is no row
    int position; // where the swaps so far would have put the row; NOWHERE if there is none
    int row;      // where it is
};

// A candidate and the entries to its right. It travels as pairs of doubles, one to a lane.
template <int WIDTH>
struct offer {
    candidate head;
    double entries[WIDTH];

    __device__ double2 &pair(int index)
    {
        return reinterpret_cast<double2 *>(this)[index];
    }
};

// Compared as integers, so that even among NaNs exactly one row wins.
__device__ inline uint64_t magnitude(double value)
{
    return double_bits(value) & INT64_MAX;
}

__device__ inline bool beats(const candidate &a, const candidate &b)
{
    uint64_t left = magnitude(a.value), right = magnitude(b.value);
    return (left > right) | ((left == right) & (a.position < b.position));
}

__device__ inline unsigned warp_max(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int distance = WARP / 2; distance; distance /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return value;
#endif
}

// Calls use(index) with the index of the warp's best candidate. The leading bits nearly always settle it, so
// `use` goes ahead on those, and is called again if they did not. Lanes may share a candidate and its index.
template <typename Use>
__device__ __forceinline__ void with_best(const candidate &own, unsigned index, Use use)
{
    unsigned high = __double2hiint(own.value) & INT_MAX, low = __double2loint(own.value);
    unsigned tag = high / WARP * WARP | index, best = warp_max(tag);
    bool close = __any_sync(ALL_LANES, (tag ^ best) - 1 < WARP - 1 && own.position != NOWHERE);
    use(best % WARP);
    if (__builtin_expect(close, false)) {
        bool leads = high == warp_max(high);
        leads &= low == warp_max(leads ? low : 0);
        unsigned earliness = own.position == NOWHERE ? 0 : INT_MAX / WARP - own.position;
        best = warp_max(leads ? earliness * WARP + index : 0);
        __syncwarp();
        use(best % WARP);
    }
}

// An offer is read until its reader has sent for the next column. Another block may by then be one column
// further, but not two, so three boxes would do.
constexpr int BOXES = 4;

// Within a cluster, blocks store into each other's shared memory, and each waits only for its own to fill.
template <int WIDTH>
struct cluster_exchange {
    static constexpr bool IN_CLUSTER = true;
    static constexpr int MOST_BLOCKS = 16;
    static constexpr int ARRIVALS = MOST_BLOCKS; // offers that `receive` returns

    struct box {
        offer<WIDTH> offers[ARRIVALS];
        uint64_t filled;
    } boxes[BOXES];

#if __CUDA_ARCH__ >= 900
    __device__ static unsigned address(const void *shared)
    {
        return __cvta_generic_to_shared(shared);
    }

    __device__ static unsigned address_in(unsigned block, const void *shared)
    {
        unsigned remote;
        asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(address(shared)), "r"(block));
        return remote;
    }

    __device__ static void synchronise()
    {
        cooperative_groups::this_cluster().sync();
    }

    __device__ void start(void *)
    {
        if (threadIdx.x < BOXES * ARRIVALS)
            boxes[threadIdx.x / ARRIVALS].offers[threadIdx.x % ARRIVALS].head = {0, NOWHERE, 0};
        if (threadIdx.x < BOXES)
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address(&boxes[threadIdx.x].filled))
                         : "memory");
        synchronise();
    }

    // Every warp holds the same offer, in its first `pairs` lanes.
    template <int WARPS>
    __device__ __forceinline__ void send(unsigned column, double2 pair, int pairs, [[maybe_unused]] int warp)
    {
        uint64_t *barrier = &boxes[column % BOXES].filled;
        double2 *place = &boxes[column % BOXES].offers[blockIdx.x].pair(lane_index());
        if (lane_index() < pairs) {
#pragma unroll
            for (int first = 0; first < MOST_BLOCKS; first += WARPS) {
                unsigned block = first + warp;
                if (block < gridDim.x)
                    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], "
                                 "{%1, %2}, [%3];" ::"r"(address_in(block, place)),
                                 "d"(pair.x), "d"(pair.y), "r"(address_in(block, barrier))
                                 : "memory");
            }
        }
        if (threadIdx.x == 0)
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address(barrier)),
                         "r"(gridDim.x * pairs * unsigned{sizeof pair})
                         : "memory");
    }

    __device__ __forceinline__ offer<WIDTH> *receive(unsigned column)
    {
        for (unsigned full = false; !full;)
            asm volatile("{ .reg .pred full;"
                         "mbarrier.try_wait.parity.shared::cta.b64 full, [%1], %2;"
                         "selp.u32 %0, 1, 0, full; }"
                         : "=r"(full)
                         : "r"(address(&boxes[column % BOXES].filled)), "r"(column / BOXES % 2)
                         : "memory");
        return boxes[column % BOXES].offers;
    }
#endif
};

// Without a cluster, offers go through global memory. The launch is cooperative, so all blocks run at once.
template <int WIDTH>
struct grid_exchange {
    static constexpr bool IN_CLUSTER = false;
    static constexpr int MOST_BLOCKS = SCRATCH_BYTES / (2 * sizeof(offer<WIDTH>));
    static constexpr int ARRIVALS = 1;

    offer<WIDTH> winners[2];
    offer<WIDTH> (*boxes)[MOST_BLOCKS];

    __device__ static void synchronise()
    {
        cooperative_groups::this_grid().sync();
    }

    __device__ void start(void *scratch)
    {
        if (threadIdx.x == 0)
            boxes = static_cast<decltype(boxes)>(scratch);
        __syncthreads();
    }

    template <int WARPS>
    __device__ __forceinline__ void send(unsigned column, double2 pair, int pairs, [[maybe_unused]] int warp)
    {
        if (static_cast<int>(threadIdx.x) < pairs)
            boxes[column % 2][blockIdx.x].pair(threadIdx.x) = pair;
    }

    __device__ __forceinline__ offer<WIDTH> *receive(unsigned column)
    {
        synchronise();
        offer<WIDTH> *offers = boxes[column % 2], *winner = &winners[column % 2];
        if (warp_index() == 0) {
            candidate best = {0, NOWHERE, 0};
            for (unsigned block = lane_index(); block < gridDim.x; block += WARP) {
                candidate other = offers[block].head;
                other.row = block;
                if (beats(other, best))
                    best = other;
            }
            int block;
            with_best(best, lane_index(), [&](int lane) { block = __shfl_sync(ALL_LANES, best.row, lane); });
            if (lane_index() <= WIDTH / 2)
                winner->pair(lane_index()) = offers[block].pair(lane_index());
        }
        __syncthreads();
        return winner;
    }
};

} // namespace lu
