// Sums 3D points, one set or a pair, leaving out those that are missing or zero.
#include "common/points.h"
#include "cuda/reduce/fold.cuh"

namespace
{

struct PointSets {
    const void *data[2];
    size_t count;
    size_t point_step, axis_step;
    bool keep_zeros;
};

template <typename E, int SETS>
struct PointLanes {
    using Value = typename E::Value;
    SumLane<E> axes[SETS * POINT_AXES];
    unsigned zero = 0, missing = 0;

    __device__ void add(const Value (&point)[SETS * POINT_AXES], bool keep_zeros, const Target &target)
    {
        bool is_finite = true;
        bool is_zero = false;
#pragma unroll
        for (int x = 0; x < SETS * POINT_AXES; x += POINT_AXES) {
            if constexpr (E::is_float) {
                is_finite &= isfinite(point[x]) && isfinite(point[x + 1]) && isfinite(point[x + 2]);
                is_zero |= point[x] == 0 && point[x + 1] == 0 && point[x + 2] == 0;
            } else {
                is_zero |= !(point[x] | point[x + 1] | point[x + 2]);
            }
        }
        is_zero &= is_finite && !keep_zeros;
        missing += !is_finite;
        zero += is_zero;
        if (!is_finite || (is_zero && SETS > 1))
            return;
#pragma unroll
        for (int slot = 0; slot < SETS * POINT_AXES; slot++)
            axes[slot].add_value(point[slot], target, slot);
    }
};

template <typename E, int SETS>
__global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_PER_MULTIPROCESSOR)
    points_kernel(PointSets sets, card_sum *entries, Target target)
{
    using Stored = typename E::Stored;
    constexpr int V = E::per_vector;
    constexpr int SLOTS = SETS * POINT_AXES;
    size_t threads = gridDim.x * BLOCK_THREADS;
    PointLanes<E, SETS> lanes;
    typename E::Value point[SLOTS];

    // Three vectors hold V whole points.
    size_t groups = sets.point_step == POINT_AXES ? sets.count / V : 0;
    for (size_t group = thread_number(); group < groups; group += threads) {
        Vector<E> vectors[SETS][POINT_AXES];
#pragma unroll
        for (int i = 0; i < SLOTS; i++)
            vectors[i / POINT_AXES][i % POINT_AXES] =
                Vector<E>::load(static_cast<const Stored *>(sets.data[i / POINT_AXES]) +
                                (group * POINT_AXES + i % POINT_AXES) * V);
#pragma unroll
        for (int p = 0; p < V; p++) {
#pragma unroll
            for (int slot = 0; slot < SLOTS; slot++) {
                int at = p * POINT_AXES + slot % POINT_AXES;
                point[slot] = vectors[slot / POINT_AXES][at / V][at % V];
            }
            lanes.add(point, sets.keep_zeros, target);
        }
    }
    for (size_t p = groups * V + thread_number(); p < sets.count; p += threads) {
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            const auto *x = static_cast<const Stored *>(sets.data[slot / POINT_AXES]);
            point[slot] = E::value(x[p * sets.point_step + slot % POINT_AXES * sets.axis_step]);
        }
        lanes.add(point, sets.keep_zeros, target);
    }

#pragma unroll
    for (int slot = 0; slot < POINT_SLOTS; slot++) {
        card_sum entry = {};
        if (slot < SLOTS)
            entry = lanes.axes[slot % SLOTS].entry(0, 0);
        if (slot >= SLOT_ZERO_POINTS)
            entry.high = slot == SLOT_ZERO_POINTS ? lanes.zero : lanes.missing;
        if (slot < SLOTS || slot >= SLOT_ZERO_POINTS)
            merge_team(entry, WARP, target, slot);
        if (threadIdx.x % WARP == 0)
            entries[thread_number() / WARP * POINT_SLOTS + slot] = entry;
    }
}

} // namespace

bool cuda_sum_points(card_slots *slots, const tile *tiles, int set_count, bool keep_zeros,
                     cudaStream_t stream, error *error)
{
    const region &shape = tiles->region;
    size_t count = shape.transposed ? shape.width : shape.lines;
    PointSets sets = {{tiles[0].data, tiles[set_count - 1].data},
                      count,
                      shape.transposed ? 1 : size_t{POINT_AXES},
                      shape.transposed ? count : 1,
                      keep_zeros};
    size_t threads = smaller(divide_up(count, LEAST_VECTORS), 4 * resident_threads(*slots));
    unsigned blocks = blocks_for(larger(threads, divide_up(count, LANE_STEPS / 2)));
    size_t entries = size_t{blocks} * BLOCK_THREADS / WARP * POINT_SLOTS;
    Target target = target_of(*slots, 0, POINT_SLOTS);
    TRY(card_buffer_reserve(&slots->scratch, entries * sizeof(card_sum), error));
    TRY(with_element(tiles->dtype, [&](auto element) {
        using E = decltype(element);
        auto kernel = set_count == 1 ? points_kernel<E, 1> : points_kernel<E, 2>;
        kernel<<<blocks, BLOCK_THREADS, 0, stream>>>(sets, static_cast<card_sum *>(slots->scratch.data),
                                                     target);
        return CUDA_OK(cudaGetLastError(), error);
    }));
    return fold<card_sum>(*slots, entries, target, stream, error);
}
